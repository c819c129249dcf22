"""Polynomial and spline bases with R's columns: poly(), bs() and ns()."""

from dataclasses import replace
from math import comb, prod
from typing import TYPE_CHECKING

import numpy as np

from lmdiag_steps import limits
from lmdiag_steps.data.arguments import Arguments
from lmdiag_steps.data.columns import Numbers
from lmdiag_steps.data.values import Basis, Value, computed
from lmdiag_steps.stats.blocks import Floats

if TYPE_CHECKING:
    from scipy.interpolate import BSpline

_MOST_DEGREE = 25
_MOST_SPLINE_COLUMNS = 1000


def basis(arguments: Arguments) -> Value:
    if arguments.listed:
        return _surface(arguments)
    build = {"poly": _polynomial, "bs": _b_spline, "ns": _natural_spline}[arguments.call.function]
    argument = Numbers(arguments.x.numbers(), arguments.x.is_date)
    return arguments.result(argument, arguments.learn(lambda: build(arguments)))


def _polynomial(arguments: Arguments) -> Basis:
    """Orthonormal over the data, by the three-term recurrence (Forsythe, 1957, J. SIAM 5, 74-88)."""
    degree = arguments.count("degree", 1, _MOST_DEGREE)
    if arguments.switch("raw", False):
        return Basis(degree, lambda x: np.column_stack([x**power for power in range(1, degree + 1)]))
    x = arguments.finite_x()
    if len(np.unique(x[:1000])) <= degree and (distinct := len(np.unique(x))) <= degree:
        raise arguments.mistake(f"the degree must be less than the {distinct} distinct values of {arguments.x}.")
    centre, spread, start = x.mean(), np.ptp(x), len(x) ** -0.5
    z = (x - centre) / spread
    steps: list[tuple[float, float, float]] = []
    previous, current, norm = np.zeros(1), np.full(len(z), start), 0.0
    for _ in range(degree):
        shift, back = float((z * current * current).sum()), norm
        previous, current = current, (z - shift) * current - back * previous
        norm = float(np.sqrt((current * current).sum()))
        current /= norm
        steps.append((shift, back, norm))

    def at(x: Floats) -> Floats:
        z, columns = (x - centre) / spread, [np.zeros(1), np.full(1, start)]
        for shift, back, norm in steps:
            columns.append(((z - shift) * columns[-1] - back * columns[-2]) / norm)
        return np.column_stack(columns[2:])

    return Basis(degree, at)


def _surface(arguments: Arguments) -> Value:
    variables = [arguments.x, *arguments.listed]
    if constant := next((variable for variable in variables if variable.constant), None):
        raise arguments.mistake(f"{constant} is no column. Write poly(x, 2), or poly(a, b, degree = 2).")
    value = computed(arguments.call, Numbers(np.column_stack([each.numbers() for each in variables])), *variables)
    return replace(value, basis=arguments.learn(lambda: _products(arguments, variables)))


def _products(arguments: Arguments, variables: list[Value]) -> Basis:
    """Each product of the variables' own polynomials whose degrees add up to at most `degree`."""
    degree = arguments.count("degree", 1, _MOST_DEGREE)
    if comb(len(variables) + degree, degree) > limits.DESIGN_COLUMNS:
        raise arguments.mistake(f"this makes more than {limits.DESIGN_COLUMNS:,} design columns. Lower the degree.")
    own = [_polynomial(replace(arguments, named=arguments.named | {"x": variable})) for variable in variables]
    powers: list[tuple[int, ...]] = [()]
    for _ in variables:  # the first variable's power changes fastest
        powers = [(*some, power) for power in range(degree + 1) for some in powers if sum(some) + power <= degree]
    del powers[0]

    def at(x: Floats) -> Floats:
        columns = [each.at(values).T for each, values in zip(own, x.T, strict=True)]
        return np.array([prod(columns[j][power - 1] for j, power in enumerate(each) if power) for each in powers]).T

    return Basis(len(powers), at, [".".join(map(str, each)) for each in powers])


def _knots(arguments: Arguments, degree: int, columns_without_knots: int) -> Floats:
    """The whole knot sequence. Inner knots that are not given stand at quantiles."""
    x = arguments.finite_x()
    boundary = arguments.points("Boundary.knots")
    boundary = np.array([x.min(), x.max()]) if boundary is None else np.sort(boundary)
    if len(boundary) != 2 or not np.isfinite(boundary).all():
        raise arguments.mistake("Boundary.knots must be two numbers, as in c(0, 100).")
    low, high = boundary
    inside = x[(x >= low) & (x <= high)]
    if low == high or not inside.size:
        raise arguments.mistake(f"{arguments.x} does not vary between the boundary knots.")
    if (inner := arguments.points("knots")) is None:
        df = arguments.count("df", columns_without_knots, _MOST_SPLINE_COLUMNS, least=columns_without_knots)
        inner = np.quantile(inside, np.linspace(0, 1, df - columns_without_knots + 2)[1:-1])
        if (inner == high).any():
            raise arguments.mistake(f"so many values tie at {high:g} that a knot falls there. Lower df, or give knots.")
    elif len(inner) > _MOST_SPLINE_COLUMNS:
        raise arguments.mistake(f"there can be at most {_MOST_SPLINE_COLUMNS:,} knots.")
    elif ((inner < low) | (inner >= high)).any():
        raise arguments.mistake(f"the knots must lie between {low:g} and {high:g}. Move them, or give Boundary.knots.")
    return np.concatenate([[low] * (degree + 1), np.sort(inner), [high] * (degree + 1)])


def _b_spline(arguments: Arguments) -> Basis:
    degree, intercept = arguments.count("degree", 3, _MOST_DEGREE), arguments.switch("intercept", False)
    knots = _knots(arguments, degree, degree + intercept)
    weights = np.eye(len(knots) - degree - 1)[:, 1 - intercept :]
    return Basis(weights.shape[1], _spline(knots, weights, degree))


def _natural_spline(arguments: Arguments) -> Basis:
    """The cubic splines without curvature at the boundary knots, continued beyond them as straight lines."""
    intercept = arguments.switch("intercept", False)
    knots = _knots(arguments, 3, 1 + intercept)
    cubic = np.eye(len(knots) - 4)[:, 1 - intercept :]
    # On a unit interval, derivatives neither overflow nor vanish whatever the units.
    low, width = knots[0], knots[-1] - knots[0]
    knots = (knots - low) / width
    curvature = _spline(knots, cubic, 3)(np.array([0.0, 1.0]), nu=2)
    spline = _spline(knots, cubic @ np.linalg.qr(curvature.T, mode="complete").Q[:, 2:], 3)

    def at(x: Floats) -> Floats:
        z = (x - low) / width
        nearest = np.clip(z, 0, 1)
        columns, beyond = spline(nearest), z != nearest
        columns[beyond] += (z - nearest)[beyond, None] * spline(nearest[beyond], nu=1)
        return columns

    return Basis(cubic.shape[1] - 2, at)


def _spline(knots: Floats, weights: Floats, degree: int) -> "BSpline":
    from scipy.interpolate import BSpline

    return BSpline(knots, weights, degree)
