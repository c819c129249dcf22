"""How often the default verdicts accuse a sound model, and how often they find a planted fault.

Usage: python benchmarks/calibration.py [--scale SHARE] [--seed N] [sound harmless faults fakes]
Prints Markdown tables, and exits 0 when every figure meets its target.
"""

import argparse
import sys
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.linear_fit import fit_linear
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.steps.judges import JUDGES
from lmdiag_steps.study.model import ModelSpec
from lmdiag_steps.verdicts.check import ALARMS
from lmdiag_steps.verdicts.screen import screen
from lmdiag_steps.verdicts.subject import Subject

Random = np.random.Generator
_SLOPES = (1.0, -0.7, 0.5, 0.3)


@dataclass
class Sample:
    """Predictors (integer arrays are factors), standard normal errors, and what the study declares."""

    predictors: list[np.ndarray]
    errors: Floats
    weights: Floats | None = None
    is_ordered: bool = False
    clusters: Ints | None = None
    mean: Floats | float = 0.0
    """Added to the response."""
    typo: Floats | float = 0.0
    """Added to the first predictor after the response is made."""

    def subject(self) -> Subject:
        n = len(self.errors)
        columns, terms, y = [np.ones(n)], [], 20 + self.errors / np.sqrt(1 if self.weights is None else self.weights)
        for j, values in enumerate(self.predictors):
            is_factor, name = values.dtype.kind == "i", f"x{j + 1}"
            own = [1.0 * (values == level) for level in np.unique(values)[1:]] if is_factor else [values]
            y = y + _SLOPES[j % len(_SLOPES)] * (np.cos(2 * values) if is_factor else values)
            places = tuple(range(len(columns), len(columns) + len(own)))
            terms += [Term(name, places, "factor" if is_factor else "numeric", (name,), (name,))] * bool(own)
            columns += own
        columns[1], y = columns[1] + self.typo, y + self.mean
        fit = fit_linear(np.array(columns).T, y, self.weights)
        spec = ModelSpec(
            order_by="time" if self.is_ordered else None, cluster=None if self.clusters is None else "unit"
        )
        names, order = [f"b{j}" for j in range(len(columns))], np.arange(n) if self.is_ordered else None
        return Subject(fit, spec, names, terms, columns.__getitem__, str, (), order, self.clusters)


def normal(rng: Random, n: int, p: int = 3) -> Sample:
    return Sample(list(rng.normal(size=(p, n))), rng.normal(size=n))


def skewed(rng: Random, n: int, p: int = 3) -> Sample:
    return Sample(list(rng.lognormal(size=(p, n))), rng.normal(size=n))


def mixed(rng: Random, n: int) -> Sample:
    rare = rng.choice(5, n, p=[0.5, 0.3, 0.13, 0.05, 0.02])
    return Sample([rng.uniform(-2, 2, n), rng.lognormal(size=n), rare, rng.integers(2, size=n)], rng.normal(size=n))


def experiment(rng: Random, n: int) -> Sample:
    return Sample([rng.choice([0.5, 1, 2, 4], n), rng.integers(3, size=n)], rng.normal(size=n))


def units(rng: Random, n: int, size: int) -> Sample:
    unit = np.arange(n) // size
    return Sample([rng.normal(size=n), unit], rng.normal(size=n), is_ordered=True, clusters=unit)


def pairs(rng: Random, n: int) -> Sample:
    return Sample([np.arange(n) % 2, np.arange(n) // 2], rng.normal(size=n), is_ordered=True)


Design = Callable[[Random, int], Sample]
DESIGNS: dict[str, Design] = {
    "1 normal predictor": lambda rng, n: normal(rng, n, 1),
    "3 normal predictors": normal,
    "10 normal predictors": lambda rng, n: normal(rng, n, 10),
    "1 log-normal predictor": lambda rng, n: skewed(rng, n, 1),
    "5 log-normal predictors": lambda rng, n: skewed(rng, n, 5),
    "Mixed, with rare factor levels": mixed,
    "Mixed, with log-normal weights": lambda rng, n: replace(mixed(rng, n), weights=rng.lognormal(size=n)),
    "4 doses by 3 groups": experiment,
    "Mixed, with `order_by`": lambda rng, n: replace(mixed(rng, n), is_ordered=True),
    "Clusters of 5, with `order_by`": lambda rng, n: replace(
        normal(rng, n), is_ordered=True, clusters=np.arange(n) // 5
    ),
}
DUMMY_DESIGNS: dict[str, Design] = {
    "Pairs with unit dummies": pairs,
    "Units of 4 with dummies and `cluster`": lambda rng, n: units(rng, n, 4),
}


def ranks(values: Floats) -> Floats:
    """From 0 to 1."""
    return values.argsort().argsort() / (len(values) - 1)


def autoregression(errors: Floats, rho: float) -> Floats:
    return np.convolve(errors, rho ** np.arange(60))[: len(errors)] * np.sqrt(1 - rho**2)


Fault = Callable[[Random, Sample], Sample]


def with_errors(change: Callable[[Random, Floats, Floats], Floats]) -> Fault:
    """`change` takes the errors and the first predictor."""
    return lambda rng, sample: replace(sample, errors=change(rng, sample.errors, sample.predictors[0]))


def curve(_: Random, errors: Floats, x: Floats) -> Floats:
    return errors + 0.5 * ((x - x.mean()) / x.std()) ** 2


def collinear(rng: Random, sample: Sample) -> Sample:
    x = sample.predictors[0]
    return replace(sample, predictors=[*sample.predictors, x + rng.normal(size=len(x)) * x.std() / np.sqrt(29)])


def crossed(rng: Random, sample: Sample) -> Sample:
    """With one more predictor, which has two levels."""
    x, group = sample.predictors[0], rng.integers(2, size=len(sample.errors))
    added = 0.5 * (x - x.mean()) / x.std() * (2 * group - 1)
    return replace(sample, predictors=[*sample.predictors, group], mean=added)


def mistyped(rng: Random, sample: Sample) -> Sample:
    x = sample.predictors[0]
    return replace(sample, typo=9 * x * (np.arange(len(x)) == rng.choice(np.flatnonzero(np.abs(x) > 1))))


def far_group(rng: Random, sample: Sample) -> Sample:
    """Four rows lie together beyond the first predictor's largest value, and 10 sigma below the others' fit."""
    x, is_member = sample.predictors[0], np.arange(len(sample.errors)) < 4
    moved = np.where(is_member, x.max() + x.std() * rng.normal(3, 0.2, len(x)), x)
    return replace(sample, predictors=[moved, *sample.predictors[1:]], errors=sample.errors - 10 * is_member)


FUNNEL = with_errors(lambda _, errors, x: errors * (1 + 2 * ranks(x)))
OUTLIER = with_errors(lambda rng, errors, x: errors + 7 * (np.arange(len(x)) == rng.integers(len(x))))
HARMLESS: dict[str, Fault] = {
    "t errors on 30 df": with_errors(lambda rng, errors, _: rng.standard_t(30, len(errors))),
    "Spread grows by a tenth": with_errors(lambda _, errors, x: errors * (1 + 0.1 * ranks(x))),
    "Spread grows by a tenth for each SD": with_errors(lambda _, errors, x: errors * np.exp(0.1 * x / x.std())),
}
FAULTS: dict[str, tuple[Fault, list[str]]] = {
    "A curve of 0.5 z²": (with_errors(curve), ["linearity"]),
    "Slopes of ±0.5 z in two groups": (crossed, ["linearity"]),
    "A threefold funnel": (FUNNEL, ["heteroscedasticity"]),
    "Log-normal errors": (with_errors(lambda _, errors, x: np.exp(errors)), ["normality"]),
    "AR(1) of 0.4": (
        lambda _, sample: replace(sample, errors=autoregression(sample.errors, 0.4), is_ordered=True),
        ["independence"],
    ),
    "A VIF of 30": (collinear, ["vif"]),
    "One error of 7 sigma": (OUTLIER, ["outliers"]),
    "10 sigma at the largest x": (with_errors(lambda _, e, x: e + 10 * (x == x.max())), ["outliers", "influence"]),
    "One x typed ten times too large": (mistyped, ["outliers", "influence"]),
    "Four rows of 10 sigma at a far x": (far_group, ["outliers", "influence"]),
}
STEEP_FUNNEL = with_errors(lambda _, errors, x: errors * (0.5 + np.abs(x)))
FAKES: dict[str, tuple[Fault, list[str]]] = {
    "A threefold funnel fakes a curve": (FUNNEL, ["linearity"]),
    "A threefold funnel fakes an outlier": (FUNNEL, ["outliers", "influence"]),
    "A spread of 0.5 + abs(x) fakes a curve": (STEEP_FUNNEL, ["linearity"]),
    "A spread of 0.5 + abs(x) fakes an outlier": (STEEP_FUNNEL, ["outliers", "influence"]),
    "A spread of 0.5 + abs(x) fakes long tails": (STEEP_FUNNEL, ["normality"]),
    "An outlier fakes anything else": (OUTLIER, ["linearity", "normality", "heteroscedasticity"]),
    "An interaction fakes anything else": (crossed, ["heteroscedasticity", "normality", "outliers"]),
    "A curve fakes an outlier": (with_errors(curve), ["outliers", "influence"]),
}


def alarm_rate(
    design: Design, n: int, runs: int, seed: int, fault: Fault | None = None, steps: Sequence[str] = ()
) -> float:
    """The share of runs with a warn or fail from one of `steps`, or by default from any."""
    rng, alarmed = np.random.default_rng([seed, n]), 0
    for _ in range(runs):
        sample = design(rng, n)
        subject = (fault(rng, sample) if fault else sample).subject()
        if steps:
            alarmed += any(check.is_alarm for step in steps for check in JUDGES[step](subject))
        else:
            alarmed += screen(subject, JUDGES).status in ALARMS
    return alarmed / runs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["sound", "harmless", "faults", "fakes"])
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of runs")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    missed = []

    def cell(name: str, bounds: tuple[float, float], design: Design, n: int, runs: int, *planted: Any) -> str:
        seed = zlib.crc32(f"{args.seed} {name}".encode())
        rate = alarm_rate(design, n, max(round(runs * args.scale), 1), seed, *planted)
        if not bounds[0] <= rate <= bounds[1]:
            missed.append(f"{name}, {n} rows")
        return f"{rate:.1%}"

    def line(*cells: object) -> None:
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    def heading(*cells: str) -> None:
        print()
        line(*cells)
        line("---", *["---:"] * (len(cells) - 1))

    if "sound" in args.parts:
        runs = {20: 600, 50: 600, 200: 600, 2000: 300, 100_000: 20}
        heading("Sound model", *(f"{n:,} rows" for n in runs))
        for name, design in (DESIGNS | DUMMY_DESIGNS).items():
            sizes = [n for n in runs if n <= 200 or name in DESIGNS]
            line(name, *(cell(name, (0, 0.05), design, n, runs[n]) if n in sizes else "" for n in runs))
    if "harmless" in args.parts:
        runs = {2000: 400, 5000: 200, 50_000: 60}
        heading("Harmless deviation", *(f"{n:,} rows" for n in runs))
        for name, fault in HARMLESS.items():
            line(name, *(cell(name, (0, 0.05), mixed, n, runs[n], fault) for n in runs))
    shown = ["1 normal predictor", "10 normal predictors", "5 log-normal predictors", "Mixed, with log-normal weights"]
    for part, cases, bounds in (("faults", FAULTS, (0.9, 1.0)), ("fakes", FAKES, (0.0, 0.15))):
        if part in args.parts:
            heading("At 200 rows", *shown)
            for name, planted in cases.items():
                line(
                    name, *(cell(f"{name}: {design}", bounds, DESIGNS[design], 200, 200, *planted) for design in shown)
                )
    print("\nMissed: " + "; ".join(missed) if missed else "\nEvery target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
