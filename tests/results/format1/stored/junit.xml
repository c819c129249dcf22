<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="format1" tests="16" failures="1" errors="1" skipped="2">
 <testsuite name="broken" tests="1" failures="0" errors="1" skipped="0">
  <testcase classname="broken" name="runs">
   <error message="models.broken.formula: There is no column 'absent'. Choose from: x1, x2, x3, x4, y1, y2, y3, y4.">models.broken.formula: There is no column 'absent'. Choose from: x1, x2, x3, x4, y1, y2, y3, y4.</error>
  </testcase>
 </testsuite>
 <testsuite name="line" tests="14" failures="1" errors="0" skipped="2">
  <testcase classname="line" name="runs" />
  <testcase classname="line" name="n &gt;= 12">
   <failure message="The requirement is not met: n is 11.">The requirement is not met: n is 11.</failure>
  </testcase>
  <testcase classname="line" name="reset" />
  <testcase classname="line" name="curvature: x1" />
  <testcase classname="line" name="lack_of_fit">
   <skipped message="It needs rows with equal predictors and different responses, in more groups than there are coefficients.">It needs rows with equal predictors and different responses, in more groups than there are coefficients.</skipped>
  </testcase>
  <testcase classname="line" name="box_cox" />
  <testcase classname="line" name="shapiro_wilk" />
  <testcase classname="line" name="anderson_darling" />
  <testcase classname="line" name="vif: x1">
   <skipped message="A single term has nothing to be collinear with.">A single term has nothing to be collinear with.</skipped>
  </testcase>
  <testcase classname="line" name="breusch_pagan" />
  <testcase classname="line" name="ncv_score" />
  <testcase classname="line" name="white" />
  <testcase classname="line" name="bonferroni_outlier" />
  <testcase classname="line" name="single_case" />
 </testsuite>
 <testsuite name="sensitivity/grid" tests="1" failures="0" errors="0" skipped="0">
  <testcase classname="sensitivity/grid" name="runs" />
 </testsuite>
</testsuites>
