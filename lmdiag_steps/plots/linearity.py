"""Partial residuals, added-variable plots, a missing interaction and the Box-Cox profile."""

from collections.abc import Iterable

from lmdiag_steps.plots import key, style, text
from lmdiag_steps.plots.axis import Axis
from lmdiag_steps.plots.charts import Cloud, scatter, smooth_entry
from lmdiag_steps.plots.figure import figure
from lmdiag_steps.plots.panel import Panel
from lmdiag_steps.stats.blocks import Floats
from lmdiag_steps.stats.box_cox import BoxCox


def partial_residuals(terms: Iterable[tuple[Cloud, tuple[Floats, Floats] | None]], page: str) -> bytes:
    """Each term's cloud, with the path of its share of the fit unless it is a factor."""

    def panel_of(cloud: Cloud, share: tuple[Floats, Floats] | None) -> Panel:
        panel = scatter(cloud, level=None)
        if share and not cloud.is_empty:
            panel.line(*share, style.INK, style.THIN_LINE, dashed=True)
        return panel

    hint = "Ideal: each smooth follows the model's dashed line. Where it parts from it, it shows a better shape."
    legend = [smooth_entry(), key.entry("model", style.INK, "dashed")]
    return figure(f"Partial residuals{page}", hint, (panel_of(*term) for term in terms), legend=legend)


def added_variable_panel(cloud: Cloud, estimate: float) -> Panel:
    panel = scatter(cloud, slope=estimate)
    panel.legend(f"slope {text.number(estimate)}", style.INK, "line")
    return panel


def added_variables(panels: Iterable[Panel], page: str) -> bytes:
    hint = "Ideal: many points support each line, whose slope is the coefficient; no few at the ends decide it."
    return figure(f"Added-variable plots{page}", hint, panels)


def detrended(panels: Iterable[Panel], page: str) -> bytes:
    hint = "Ideal: with the fitted line taken out, each smooth stays near zero."
    return figure(f"Detrended added-variable plots{page}", hint, panels, legend=[smooth_entry()])


def interaction(clouds: Iterable[Cloud], name: str) -> bytes:
    hint = "Ideal: every panel is level at zero. Lines or boxes that differ between the panels show the interaction."
    return figure(f"The missing interaction {name}", hint, map(scatter, clouds))


def box_cox(profile: BoxCox, response: str) -> bytes:
    best, (low, high) = profile.best, profile.interval
    x = Axis(profile.powers, f"Power of {response}")
    y = Axis(profile.log_likelihoods - profile.log_likelihoods.max(), "Log-likelihood less its maximum")
    panel = Panel(x, y, size=style.LONE_PANEL)
    panel.bars(low, y.low, high, y.high, style.SMOOTH, style.BAND_OPACITY)
    panel.vline(best, style.SMOOTH, dashed=False)
    panel.vline(1)
    panel.line(x.values, y.values, style.DATA)
    panel.legend(
        f"best power{' tried' * (best in profile.powers[[0, -1]])} {best:.2f}".replace("-", "−"), style.SMOOTH, "line"
    )
    panel.legend("95% interval", style.SMOOTH, "band")
    panel.legend("no transformation", style.REFERENCE, "dashed")
    hint = "Ideal: the peak is near 1. Near 0 suggests the logarithm, near 0.5 the square root."
    return figure("Box-Cox profile", hint, [panel])
