"""Measures of a whole fit, as R's `summary.lm`, `AIC`, `BIC` and `car::Anova` define them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.outcome import f_test
from lmdiag_steps.stats.terms import Term


class Summary(NamedTuple):
    n: int
    rank: int
    df_residual: int
    sigma: float
    r_squared: float
    adj_r_squared: float
    f_statistic: float
    f_p_value: float
    aic: float
    bic: float
    rss: float
    loo_rmse: float


class TermTest(NamedTuple):
    term: str
    sum_of_squares: float
    df: int
    f_statistic: float
    p_value: float


def nested_f(extra_rss: float, extra_df: int, rss: float, df_residual: int) -> tuple[float, float]:
    """The F statistic and p-value for `extra_df` more columns that lower the residual sum of squares to `rss`."""
    if extra_df < 1 or df_residual < 1 or not rss > 0:
        return np.nan, np.nan
    statistic, _, p_value = f_test(max(extra_rss, 0), extra_df, rss, df_residual)
    return statistic, p_value


def summarize(fit: LinearFit) -> Summary:
    """R² and F compare with the mean, or with zero where there is no intercept. An offset is part of neither."""
    n, k, baseline = fit.n, fit.k, int(fit.has_intercept)
    explained = float(np.sum((fit.r @ fit.coefficients)[baseline:] ** 2))
    total = explained + fit.rss
    r_squared = explained / total if total > fit.rounding_rss else np.nan
    adjusted = 1 - (1 - r_squared) * (n - baseline) / (fit.df_residual or np.nan)
    rss = np.nan if fit.is_perfect else fit.rss
    log_weights = 0.0 if fit.weights is None else float(np.log(fit.weights).sum())
    deviance = n * (np.log(2 * np.pi * rss / n) + 1) - log_weights
    left_out = np.sum((fit.whitened_residuals / fit.one_minus_hat) ** 2)
    return Summary(
        n,
        k,
        fit.df_residual,
        fit.sigma,
        r_squared,
        adjusted,
        *nested_f(explained, k - baseline, rss, fit.df_residual),
        aic=float(deviance + 2 * (k + 1)),
        bic=float(deviance + np.log(n) * (k + 1)),
        rss=fit.rss,
        loo_rmse=float(np.sqrt(left_out / (n if fit.weights is None else fit.weights.sum()))),
    )


def type_two_anova(fit: LinearFit, terms: Sequence[Term]) -> list[TermTest]:
    """Test each term after all others, except the interactions that contain it (Langsrud, 2003)."""
    effects = fit.r @ fit.coefficients
    interactions = [term for term in terms if len(term.parts) > 1]
    tests = []
    for term in terms:
        containing = tuple(c for other in interactions if set(term.parts) < set(other.parts) for c in other.columns)
        relatives, own = fit.positions(containing), fit.positions(term.columns)
        # Rows of R's inverse span what is lost by dropping those coefficients; the relatives' share comes first.
        lost = np.linalg.qr(fit.r_inverse[np.concatenate([relatives, own])].T)[0][:, len(relatives) :]
        extra = float(np.sum((effects @ lost) ** 2))
        test = nested_f(extra, len(own), np.nan if fit.is_perfect else fit.rss, fit.df_residual)
        tests.append(TermTest(term.name, extra, len(own), *test))
    return tests
