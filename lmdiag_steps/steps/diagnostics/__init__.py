"""The steps that check a fit. A module here is a step: its rule, cache key and section of the report follow from it.

It has a `STEP = Diagnostic(...)` and a `run(context, out)`. One that can raise an alarm also has `checks(subject)`,
with which advice and sensitivity grids judge other fits.
"""
