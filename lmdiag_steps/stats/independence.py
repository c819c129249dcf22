"""Correlation between residuals that are neighbours in time, or that share a cluster."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from lmdiag_steps.stats.blocks import Floats, Ints, row_blocks
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.outcome import Outcome, chi_squared
from lmdiag_steps.stats.sandwich import FAR_TOO_FEW_CLUSTERS

_EXACT_BELOW = 100


@dataclass(frozen=True, eq=False)
class Series:
    """The rows in time order, one cluster after another."""

    order: Ints | None
    linked: NDArray[np.bool_]
    """Whether each row but the last is followed by one of its own cluster."""

    def arrange(self, values: Floats) -> Floats:
        return values if self.order is None else values[self.order]

    def lag_product(self, values: Floats) -> float:
        ordered = self.arrange(values)
        return float((ordered[:-1] * self.linked) @ ordered[1:])


def series(n: int, order: Ints | None, clusters: Ints | None = None) -> Series:
    if clusters is None:
        return Series(order, np.ones(n - 1, bool))
    order = np.argsort(clusters, kind="stable") if order is None else order[np.argsort(clusters[order], kind="stable")]
    return Series(order, np.diff(clusters[order]) == 0)


def _ratio_moments(fit: LinearFit, trace: float, square_trace: float) -> tuple[float, float]:
    """The mean and variance of e'Ae / e'e under normal errors, from the traces of MA and of its square."""
    df = fit.n - fit.k
    return trace / df, 2 * (square_trace - trace**2 / df) / (df * (df + 2))


def _lag_moments(fit: LinearFit, rows: Series, ends: float) -> tuple[float, float]:
    """The moments for the A that has 1 for each pair of neighbours, and `ends` in its first and last corner."""
    n, inner, length = fit.n, np.zeros((fit.k, fit.k)), 0.0
    broken = not rows.linked.all()
    for block in row_blocks(n, fit.k):
        start, stop = max(block.start - 1, 0), min(block.stop + 1, n)
        q = fit.q[start:stop] if rows.order is None else fit.q[rows.order[start:stop]]
        links, moved = rows.linked[start : stop - 1, None], np.zeros_like(q)
        moved[1:] = q[:-1] * links if broken else q[:-1]
        moved[:-1] += q[1:] * links if broken else q[1:]
        moved[0] += ends * q[0]
        moved[-1] += ends * q[-1]
        own = slice(block.start - start, block.stop - start)
        inner += q[own].T @ moved[own]
        length += np.einsum("ij,ij->", moved[own], moved[own])
    square_trace = 2 * rows.linked.sum() + 2 * ends**2 - 2 * length + np.vdot(inner, inner)
    return _ratio_moments(fit, 2 * ends - float(np.trace(inner)), float(square_trace))


def durbin_watson(fit: LinearFit, order: Ints | None) -> Outcome | None:
    """Durbin and Watson's (1950) test against positive autocorrelation, for normal errors and fixed predictors.

    The p-value is exact below 100 rows, and otherwise normal with the exact mean and variance.
    """
    rows = series(fit.n, order)
    steps = np.diff(rows.arrange(fit.whitened_residuals))
    statistic = float(steps @ steps / fit.rss)
    if fit.n < _EXACT_BELOW:
        complement = np.diff(np.linalg.qr(rows.arrange(fit.q), mode="complete")[0][:, fit.k :], axis=0)
        roots = np.linalg.eigvalsh(complement.T @ complement)
        return Outcome(statistic, p_value=_chance_negative(roots - statistic)) if np.ptp(roots) > 1e-9 else None
    mean, variance = _lag_moments(fit, rows, ends=1)
    return Outcome(statistic, p_value=float(ndtr((statistic - 2 + mean) / np.sqrt(variance)))) if variance > 0 else None


def _chance_negative(weights: Floats) -> float:
    """The chance that a weighted sum of squared normals is negative.

    The moment generating function is inverted along a line through its saddle point, so tiny chances keep their digits.
    """
    if weights.min() > -1e-13:
        return 0.0
    if weights.sum() < -1e-9:
        return 1 - _chance_negative(-weights)
    weights = weights / (-2 * weights.min())
    trials = 1 / (1 + np.exp(np.linspace(-6, 6, 49)))
    saddle = trials[np.argmin(-np.log1p(2 * np.outer(trials, weights)).sum(axis=1) / 2 - np.log(trials))]
    width, step = min(saddle, 1 - saddle, 0.5 / weights.max() + saddle) / 2, 0.1
    places = np.arange(0, 25, step)
    points = saddle + 1j * width * np.sinh(places)
    heights = (np.exp(-np.log(1 + 2 * np.outer(points, weights)).sum(axis=1) / 2) / points).real * np.cosh(places)
    return float(np.clip((heights.sum() - heights[0] / 2) * width * step / np.pi, 0, 1))


def breusch_godfrey(fit: LinearFit, order: Ints | None) -> Outcome | None:
    """Breusch's and Godfrey's (1978) n R² of the residuals on the design and their first lag, which starts with 0."""
    residuals, lagged = fit.whitened_residuals, np.zeros(fit.n)
    if order is None:
        lagged[1:] = residuals[:-1]
    else:
        lagged[order[1:]] = residuals[order[:-1]]
    rest = fit.residualize(lagged)
    length = rest @ rest
    return chi_squared(fit.n * (rest @ residuals) ** 2 / length / fit.rss, 1) if length > 1e-14 * fit.rss else None


class Correlation(NamedTuple):
    """A score test of correlated errors, with the mean and variance that the design gives its statistic."""

    estimate: float
    """Free of the negative bias that fitting, and above all unit dummies, gives the residuals' own correlation."""
    z: float


def _correlation(fit: LinearFit, product: float, mean: float, variance: float) -> Correlation | None:
    """None if the design leaves the ratio no room to vary, as with a dummy for each pair."""
    df = fit.n - fit.k
    if variance * df**2 < 1e-6:
        return None
    excess = product / fit.rss - mean
    return Correlation(float(np.clip(2 * excess / (variance * (df + 2)), -0.99, 0.99)), excess / variance**0.5)


def serial_correlation(fit: LinearFit, rows: Series) -> Correlation | None:
    return _correlation(fit, 2 * rows.lag_product(fit.whitened_residuals), *_lag_moments(fit, rows, ends=0))


def cluster_correlation(fit: LinearFit, clusters: Ints) -> tuple[Correlation, float] | None:
    """The correlation within clusters, and the df of a chi-squared with its statistic's mean and variance."""
    sizes = np.bincount(clusters).astype(float)
    sums = np.empty((fit.k, len(sizes)))
    for j in range(fit.k):
        sums[j] = np.bincount(clusters, fit.q[:, j])
    inner = sums @ sums.T
    square_trace = sizes @ sizes - 2 * np.einsum("ij,ij,j->", sums, sums, sizes) + np.vdot(inner, inner)
    mean, variance = _ratio_moments(fit, fit.n - float(np.trace(inner)), float(square_trace))
    totals = np.bincount(clusters, fit.whitened_residuals)
    found = _correlation(fit, float(totals @ totals), mean, variance)
    if found is None:
        return None
    # Henderson's third method, since one step from zero overshoots when the clusters are few and unequal.
    shares, axes = np.linalg.eigh(np.eye(fit.k) - (sums / sizes) @ sums.T)
    varies, products = shares > 1e-8, (sums @ (totals / sizes)) @ axes
    within = fit.rss - totals @ (totals / sizes) - (products[varies] ** 2 / shares[varies]).sum()
    if (df := fit.df_residual + fit.k - len(sizes) - varies.sum()) > 0:
        noise = max(within, 0) / df
        between = max((fit.rss - fit.df_residual * noise) / (fit.n - np.trace(inner)), -noise / 2)
        found = found._replace(estimate=float(np.clip(between / max(noise + between, 1e-300), -0.99, 1)))
    return found, 2 * mean**2 / variance


def _within_clusters(values: Floats, clusters: Ints) -> float:
    """The products of different rows of one cluster, summed, over the sum of squares."""
    totals = np.bincount(clusters, values)
    return float(totals @ totals) / max(float(values @ values), 1e-300) - 1


def variance_factor(variable: Floats, noise: Floats, rows: Series | None, clusters: Ints | None) -> float:
    """How much dependence inflates the variance of `variable @ noise`, both centred; at least 1.

    It is the larger of the factor for first-order autoregression and Moulton's (1986) for clusters.
    """
    factor = 1.0
    if rows is not None and (links := rows.linked.sum()):
        own, other = (rows.lag_product(v) / max(float(v @ v), 1e-300) for v in (variable, noise))
        joint = min(own * other * len(noise) / links, 0.95)
        serial = (1 + joint) / (1 - joint)
        if clusters is not None and clusters.max() + 1 >= FAR_TOO_FEW_CLUSTERS:
            # That is the factor of an endless series. Enough clusters show what it is for series of their length.
            serial = min(serial, 1 + _within_clusters(variable * noise, clusters))
        factor = max(factor, serial)
    if clusters is not None and (partners := _within_clusters(np.ones(len(noise)), clusters)):
        factor = max(
            factor, 1 + _within_clusters(variable, clusters) * max(_within_clusters(noise, clusters), 0) / partners
        )
    return factor
