"""What each diagnostic step asks, and the names of its checks."""

from typing import NamedTuple


class Assumption(NamedTuple):
    step: str
    title: str
    question: str
    good: str
    fault: str
    """What a finding of this step amounts to, as a noun phrase."""


RESIDUALS = Assumption(
    "residuals",
    "Residuals",
    "What is left after the fit?",
    "An even, shapeless band around zero, whatever the residuals are plotted against.",
    "a pattern in the residuals",
)
JUDGED = (
    Assumption(
        "linearity",
        "Linearity",
        "Does the formula have the right shape?",
        "In each panel the smooth follows the straight line, and no added square or power improves the fit.",
        "a curved relation",
    ),
    Assumption(
        "heteroscedasticity",
        "Equal variance",
        "Do the errors have the same spread everywhere?",
        "The smooth of the residuals' size is level: a flat line fits inside its band.",
        "unequal variance",
    ),
    Assumption(
        "normality",
        "Normality",
        "Are the errors close to normal?",
        "The points of the Q-Q plot follow its line, and nearly all stay inside the envelope.",
        "non-normal errors",
    ),
    Assumption(
        "independence",
        "Independence",
        "Does one row's error say anything about the next?",
        "No runs or waves in the ordered residuals, and autocorrelations inside their limits.",
        "correlated errors",
    ),
    Assumption(
        "vif",
        "Collinearity",
        "Can the terms' effects be told apart?",
        "Every VIF is below the threshold. Overlap widens intervals, but biases nothing.",
        "collinear terms",
    ),
    Assumption(
        "outliers",
        "Outliers",
        "Is any row further from the fit than chance allows?",
        "A few rows just past the t limits, as chance has it, and none far beyond the rest.",
        "an outlier",
    ),
    Assumption(
        "leverage",
        "Leverage",
        "Which rows have unusual predictors, and so could pull the fit?",
        "No row stands far above the others. High leverage alone is no fault.",
        "a row with extreme leverage",
    ),
    Assumption(
        "influence",
        "Influence",
        "Do the results rest on a few rows?",
        "Leaving out any one row barely moves the coefficients.",
        "a slope that rests on one row",
    ),
)
BY_STEP = {assumption.step: assumption for assumption in (RESIDUALS, *JUDGED)}

_CHECK_TITLES = {
    "reset": "RESET",
    "box_cox": "Box-Cox",
    "shapiro_wilk": "Shapiro-Wilk",
    "anderson_darling": "Anderson-Darling",
    "vif": "VIF",
    "breusch_pagan": "Breusch-Pagan",
    "ncv_score": "Score test",
    "white": "White's test",
    "bonferroni_outlier": "Bonferroni test",
    "durbin_watson": "Durbin-Watson",
    "breusch_godfrey": "Breusch-Godfrey",
}


def check_title(check: str) -> str:
    return _CHECK_TITLES.get(check) or check.replace("_", " ").capitalize()
