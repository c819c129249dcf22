"""The search for two terms whose effects depend on each other."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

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
from lmdiag_steps.verdicts.grading import level, why_unreadable
from lmdiag_steps.verdicts.gross import judged_fit, once_a_fit
from lmdiag_steps.verdicts.subject import Subject, once

WIDEST_TERM, _MOST_COLUMNS = 11, 24
_RIVALS = 3
_TALL = 50  # rows for each coefficient; with fewer, fitting a sample costs more than it saves
_ROUGHNESS = 2  # the most by which a pair's share may exceed the sum of its products' shares


class _Search(NamedTuple):
    terms: list[Term]
    pairs: list[tuple[int, int]]
    shares: Floats
    """Roughly, what each would explain of the residual variation. NaN where it is aliased."""


class Strongest(NamedTuple):
    pair: tuple[Term, Term]
    test: Interaction
    evidence: float
    among: int
    """The number of pairs searched that have an interaction left to add."""

    @property
    def name(self) -> str:
        return ":".join(term.name for term in self.pair)


def _main_effects(subject: Subject, fit: LinearFit) -> list[Term]:
    """One term for each variable, the plainest. Of too many, those with the clearest effects."""
    terms = [term for term in subject.terms if term.kind != "interaction" and len(term.columns) <= WIDEST_TERM]
    if fit.k < len(subject.names):
        terms = [term for term in terms if len(fit.positions(term.columns))]
    plainest = {term.sources: term for term in sorted(terms, key=lambda term: (-len(term.name), term.name))}
    terms = [term for term in terms if plainest[term.sources] is term]
    if sum(len(term.columns) for term in terms) <= _MOST_COLUMNS:
        return terms
    sizes = np.abs(fit.coefficients) / fit.unscaled_errors
    ranked = sorted(terms, key=lambda term: -sizes[fit.positions(term.columns)].max())
    chosen = ranked[: np.searchsorted(np.cumsum([len(term.columns) for term in ranked]), _MOST_COLUMNS, "right")]
    return [term for term in terms if term in chosen]


@once_a_fit
def _search(subject: Subject) -> _Search:
    fit = judged_fit(subject)
    terms, room = _main_effects(subject, fit), fit.df_residual / 2 - 1
    sizes = [len(term.columns) for term in terms]
    pairs = [(i, j) for i, j in combinations(range(len(terms)), 2) if sizes[i] * sizes[j] <= room]
    for joint in {frozenset(term.sources) for term in subject.terms if len(term.sources) > 1}:
        pairs = [(i, j) for i, j in pairs if joint.isdisjoint(terms[i].sources) or joint.isdisjoint(terms[j].sources)]
    shares = _correlations(subject, fit, terms, pairs) ** 2 if pairs else np.empty(0)
    if len(shares) > len(pairs):
        starts = np.cumsum([0, *(sizes[i] * sizes[j] for i, j in pairs[:-1])])
        is_aliased = np.logical_and.reduceat(np.isnan(shares), starts)
        shares = np.where(is_aliased, np.nan, np.add.reduceat(np.fmax(shares, 0), starts))
    return _Search(terms, pairs, shares)


def _correlations(subject: Subject, fit: LinearFit, terms: Sequence[Term], pairs: Sequence[tuple[int, int]]) -> Floats:
    """Of each product with the response, given the design."""
    rows: Ints | slice = slice(None)
    seen = fit
    is_tall = fit.n > _TALL * fit.k and not isinstance(fit, BankFit)
    if is_tall and len(sample := sampled_rows(fit.n)) < fit.n:
        rows = sample[fit.hat[sample] < 1]
        seen = thinned(fit, rows)
    values: dict[int, Floats] = {}

    def made(*pair: int) -> Floats:
        for i in set(pair) - values.keys():
            values[i] = term_values(fit, term_basis(fit, terms[i].columns, subject.column), rows)
        return products(*(values[i] for i in pair))

    if not isinstance(fit, BankFit):
        return partial_correlations(seen, np.concatenate([made(*pair) for pair in pairs]))
    # A pair's products are the same for all of a bank's fits, so they need no pass over the rows.
    keys = [(fit.has_intercept, *[fit.columns[column] for column in term.columns]) for term in terms]
    return partial_correlations(
        fit.condensed, fit.bank.condense([(keys[i], keys[j]) for i, j in pairs], lambda at: made(*pairs[at]))
    )


@once
def strongest_interaction(subject: Subject) -> Strongest | None:
    """None if no pair of terms has an interaction left to add."""
    fit, (terms, pairs, shares) = judged_fit(subject), _search(subject)
    if not pairs:
        return None
    widths = [len(terms[i].columns) * len(terms[j].columns) for i, j in pairs]
    # The ranking is rough only where a pair has several products.
    rivals = np.lexsort((-shares, chdtrc(widths, shares * fit.df_residual)))[: _RIVALS if max(widths) > 1 else 1]
    tests = {}
    for first, second in ((terms[i], terms[j]) for i, j in (pairs[rival] for rival in rivals)):
        bases = term_basis(fit, first.columns, subject.column), term_basis(fit, second.columns, subject.column)
        if found := interaction(fit, bases):
            tests[first, second] = found
    if not tests:
        return None
    pair, test = min(tests.items(), key=lambda item: (item[1].outcome.p_value, -item[1].share))
    # A pair may be aliased in the sample that ranks it, and yet have a test on all the rows.
    among = max(int(np.count_nonzero(shares >= 0)), len(tests))
    p_value, budget = test.outcome.p_value, level(subject, "interaction") / among
    if p_value < budget and test.share >= subject.spec.thresholds.curve and (bent := bend(fit, test.variable(fit))):
        p_value = robust_p(subject, bent, test.outcome.statistic, int(test.outcome.df))
    return Strongest(pair, test, p_value / budget, among)


@once
def alarming_interaction(subject: Subject) -> Strongest | None:
    """Products that are all too slight for an alarm need no test."""
    limit = subject.spec.thresholds.curve
    if why_unreadable(judged_fit(subject)) or _ROUGHNESS * np.fmax.reduce(_search(subject).shares, initial=0) < limit:
        return None
    found = strongest_interaction(subject)
    return found if found and found.evidence < 1 and found.test.share >= limit else None
