"""The search for two terms whose effects depend on each other."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import chdtrc

from lmdiag_steps.stats.blocks import Floats, Ints
from lmdiag_steps.stats.column_bank import BankFit
from lmdiag_steps.stats.interaction import Interaction, interaction, products, term_basis, term_values, thinned
from lmdiag_steps.stats.linear_fit import LinearFit
from lmdiag_steps.stats.linearity import bend, partial_correlations
from lmdiag_steps.stats.sampling import sampled_rows
from lmdiag_steps.stats.terms import Term
from lmdiag_steps.verdicts.curves import robust_p
from lmdiag_steps.verdicts.grading import level
from lmdiag_steps.verdicts.gross import judged_fit
from lmdiag_steps.verdicts.subject import Subject, once

_WIDEST_TERM, _MOST_COLUMNS = 11, 24
_ROUGHNESS = 2  # the most by which a pair's share may exceed the sum of its products' shares

Pair = tuple[Term, Term]


class _Search(NamedTuple):
    pairs: list[Pair]
    shares: Floats
    """Roughly, what each would explain of the residual variation."""
    widths: list[int]


# A search depends on no threshold, so the steps that are given one fit make it once.
_SEARCHES: WeakKeyDictionary[LinearFit, _Search] = WeakKeyDictionary()


class Strongest(NamedTuple):
    pair: Pair
    test: Interaction
    evidence: float
    among: int
    """The number of pairs searched."""

    @property
    def name(self) -> str:
        return ":".join(term.name for term in self.pair)


def _main_effects(subject: Subject, fit: LinearFit) -> dict[Term, Ints]:
    """One term for each variable, with its positions. Of too many, those with the clearest effects."""
    firsts: dict[tuple[str, ...], Term] = {}
    for term in subject.terms:
        if term.kind != "interaction" and len(term.columns) <= _WIDEST_TERM:
            firsts.setdefault(term.sources, term)
    effects = {term: at for term in firsts.values() if len(at := fit.positions(term.columns))}
    if sum(map(len, effects.values())) <= _MOST_COLUMNS:
        return effects
    sizes = np.abs(fit.coefficients) / fit.unscaled_errors
    ranked = sorted(effects, key=lambda term: -sizes[effects[term]].max())
    chosen = ranked[: np.searchsorted(np.cumsum([len(effects[term]) for term in ranked]), _MOST_COLUMNS, "right")]
    return {term: at for term, at in effects.items() if term in chosen}


def _search(subject: Subject, fit: LinearFit) -> _Search:
    effects = _main_effects(subject, fit)
    terms, places = list(effects), list(effects.values())
    sources, sizes, room = [set(term.sources) for term in terms], list(map(len, places)), fit.df_residual / 2 - 1
    joint = [set(term.sources) for term in subject.terms if len(term.sources) > 1]
    pairs = [
        (i, j)
        for i, j in combinations(range(len(terms)), 2)
        if sizes[i] * sizes[j] <= room and not (joint and any(s & sources[i] and s & sources[j] for s in joint))
    ]
    if not pairs:
        return _Search([], np.empty(0), [])
    widths = [sizes[i] * sizes[j] for i, j in pairs]
    shares = np.fmax(_correlations(fit, places, pairs) ** 2, 0)
    if len(shares) > len(pairs):
        shares = np.add.reduceat(shares, np.cumsum([0, *widths[:-1]]))
    return _Search([(terms[i], terms[j]) for i, j in pairs], shares, widths)


def _correlations(fit: LinearFit, places: Sequence[Ints], pairs: Sequence[tuple[int, int]]) -> Floats:
    """Of each product with the response, given the design."""
    if not isinstance(fit, BankFit) and len(rows := sampled_rows(fit.n)) < fit.n:
        fit = thinned(fit, rows)
    values: Callable[[int], Floats] = cache(lambda i: term_values(fit, term_basis(fit, places[i])))

    def made(i: int, j: int) -> Floats:
        return products(values(i), values(j))

    if not isinstance(fit, BankFit):
        return partial_correlations(fit, np.concatenate([made(i, j) for i, j in pairs]))
    # A pair's products are the same for all of a bank's fits, so they need no pass over the rows.
    columns = np.array(fit.columns)[fit.kept]
    keys = [columns[at].tobytes() for at in places]
    condensed = [fit.bank.condense((keys[i], keys[j], fit.has_intercept), partial(made, i, j)) for i, j in pairs]
    return partial_correlations(fit.condensed, np.concatenate(condensed))


def _searched(subject: Subject) -> _Search:
    if (fit := judged_fit(subject)) not in _SEARCHES:
        _SEARCHES[fit] = _search(subject, fit)
    return _SEARCHES[fit]


@once
def strongest_interaction(subject: Subject) -> Strongest | None:
    """None if no pair of terms has an interaction left to add."""
    fit, (pairs, shares, widths) = judged_fit(subject), _searched(subject)
    if not pairs:
        return None
    pair = pairs[np.lexsort((-shares, chdtrc(widths, shares * fit.df_residual)))[0]]
    test = interaction(fit, *(fit.positions(term.columns) for term in pair))
    if test is None:
        return None
    p_value, budget = test.outcome.p_value, level(subject, "interaction") / len(pairs)
    if p_value < budget and test.share >= subject.spec.thresholds.curve and (bent := bend(fit, test.variable(fit))):
        p_value = robust_p(subject, bent, test.outcome.statistic, int(test.outcome.df))
    return Strongest(pair, test, p_value / budget, len(pairs))


@once
def alarming_interaction(subject: Subject) -> Strongest | None:
    """Products that are all too slight for an alarm need no test."""
    limit = subject.spec.thresholds.curve
    if _ROUGHNESS * _searched(subject).shares.max(initial=0) < limit:
        return None
    found = strongest_interaction(subject)
    return found if found and found.evidence < 1 and found.test.share >= limit else None
