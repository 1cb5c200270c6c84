"""Who is best, allowing for the best having been picked from many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.special import stdtrit

from ratercheck.base.arrays import Floats, Ints, Mask
from ratercheck.resampling.draws import Draws, Spread
from ratercheck.resampling.simultaneous import standardised_errors, tail_of
from ratercheck.scoring import targets
from ratercheck.scoring.scorer import MEAN, Failures, Scorer
from ratercheck.statistics.registry import Statistic

TIE = 1e-12
Duel = tuple[int, int]


@dataclass(frozen=True)
class Leads:
    """How much better the row is than the column. Each array is square; NaN is unknown."""

    estimate: Floats
    error: Floats
    freedom: Floats
    most: Floats  # that the scale allows

    @classmethod
    def unknown(cls, size: int) -> "Leads":
        return cls(*np.full((4, size, size), np.nan))

    def enter(self, a: int, b: int, lead: Draws, spread: Spread) -> None:
        self.estimate[a, b], self.estimate[b, a] = lead.estimate, -lead.estimate
        self.error[a, b] = self.error[b, a] = spread.error
        self.freedom[a, b] = self.freedom[b, a] = spread.freedom
        self.most[a, b], self.most[b, a] = lead.possible[1], -lead.possible[0]

    def in_order(self, order: list[int]) -> "Leads":
        return Leads(*(array[np.ix_(order, order)] for array in vars(self).values()))

    def clear(self, tail: float) -> Mask:
        return np.asarray(self.estimate > -stdtrit(self.freedom, tail) * self.error + TIE)


@dataclass(frozen=True)
class Ranking:
    """Configurations with a defined value, best first.

    Attributes
    ----------
    shared, strict
        Each two configurations' lead on the items that both were given; and under the strict
        rule for failures.
    all_tail, best_tail
        The tails of intervals that hold at once for all pairs, and for one against the rest.
    even
        Whether all have the same items.
    """

    statistic: Statistic
    configurations: list[int]
    undefined: list[int]
    shared: Leads
    strict: Leads
    all_tail: float
    best_tail: float
    even: bool

    @property
    def leads(self) -> Floats:
        return self.shared.estimate

    def limits(self, a: int, b: int, tail: float) -> tuple[float, float]:
        """The interval of one place's lead over another's."""
        leads = self.shared
        margin = -stdtrit(leads.freedom[a, b], tail) * leads.error[a, b]
        low, high = leads.estimate[a, b] - margin, leads.estimate[a, b] + margin
        return float(max(low, -leads.most[b, a])), float(min(high, leads.most[a, b]))

    def _beats(self, tail: float) -> Mask:
        return self.shared.clear(tail) & self.strict.clear(tail)

    @cached_property
    def beats(self) -> Mask:
        """Whether the row is better than the column, with all pairs judged at once."""
        return self._beats(self.all_tail)

    @cached_property
    def possibly_best(self) -> Mask:
        """Hsu's (1984) comparisons with the best.

        The true best is wrongly ruled out only if one of its own comparisons errs, so those are
        the family to allow for, not all pairs. Nobody is ruled out unless some pair differs.
        """
        if not self.beats.any():
            return np.ones(len(self.configurations), bool)
        return np.asarray(~self._beats(self.best_tail).any(axis=0))

    @property
    def clear(self) -> bool:
        return not self.possibly_best[1:].any()

    @cached_property
    def ranks(self) -> Ints:
        """Places from 1, shared by those that tie."""
        ahead = np.triu(~(np.abs(self.leads) <= TIE), 1)
        return np.asarray(1 + ahead.sum(axis=0))


class _Tournament:
    """One statistic's duels, entered one at a time so that their draws need not be held."""

    def __init__(self, size: int, resamples: int) -> None:
        self.shared, self.strict = Leads.unknown(size), Leads.unknown(size)
        self.largest = np.zeros((size, resamples))  # of each one's standardised errors

    def enter(self, a: int, b: int, lead: Draws, strict: Draws | None) -> None:
        spread = lead.spread()
        self.shared.enter(a, b, lead, spread)
        if strict is None:
            self.strict.enter(a, b, lead, spread)
        else:
            self.strict.enter(a, b, strict, strict.spread())
        errors = standardised_errors(lead)
        for side in (a, b):
            np.maximum(self.largest[side], errors, out=self.largest[side])


def rankings(
    scorer: Scorer,
    statistics: Sequence[Statistic],
    row: str = MEAN,
    among: Sequence[int] | None = None,
    *,
    own_items: bool = False,
    favourite: int | None = None,
) -> list[Ranking]:
    """For each statistic, the configurations in order, from duels on the items that both have.

    With `own_items`, each keeps all of its items. With a `favourite`, the duels among the others
    are skipped unless it loses one: then only the first two places are certain.
    """
    scorer = scorer.narrowed(scorer.members[row])
    chosen = list(range(len(scorer.ratings.configurations)) if among is None else among)
    alone = list(_merits(scorer, statistics, row, [(n, (n,), scorer.failures) for n in chosen]))
    coverage = [scorer.coverage(number, statistics[0]) for number in chosen]
    if own_items or not scorer.ratings.paired:
        coverage = [b""] * len(chosen)
    duels = list(combinations(range(len(chosen)), 2))
    if favourite is not None:
        duels = [duel for duel in duels if chosen.index(favourite) in duel]
    tournaments = [_Tournament(len(chosen), scorer.resamples) for _ in statistics]
    even_duels = [(a, b) for a, b in duels if coverage[a] == coverage[b]]
    for at, (statistic, tournament) in enumerate(zip(statistics, tournaments, strict=True)):
        at_worst = _at_worst(scorer, statistic, row, chosen)
        for a, b in even_duels:
            strict = at_worst[a] - at_worst[b] if at_worst else None
            tournament.enter(a, b, alone[a][at] - alone[b][at], strict)
    uneven = [(a, b) for a, b in duels if coverage[a] != coverage[b]]
    for (a, b), results in zip(
        uneven, _uneven(scorer, statistics, row, chosen, uneven), strict=True
    ):
        for tournament, (lead, strict) in zip(tournaments, results, strict=True):
            tournament.enter(a, b, lead, strict)
    if favourite is not None:
        place = chosen.index(favourite)
        if any((t.shared.estimate[place] < -TIE).any() for t in tournaments):
            return rankings(scorer, statistics, row, among, own_items=own_items)
    found = []
    for at, (statistic, tournament) in enumerate(zip(statistics, tournaments, strict=True)):
        merits = [own[at] for own in alone]
        order = _order(merits, tournament.shared.estimate, coverage)
        ranked = [chosen[place] for place in order]
        unranked = [number for number in chosen if number not in ranked]
        leads = tournament.shared.in_order(order), tournament.strict.in_order(order)
        all_tail = tail_of(tournament.largest.max(axis=0, initial=0), scorer.confidence)
        tails = [tail_of(own, scorer.confidence) for own in tournament.largest]
        best_tail = min(tails, default=np.nan)
        even = len({coverage[place] for place in order}) < 2
        found.append(Ranking(statistic, ranked, unranked, *leads, all_tail, best_tail, even))
    return found


def _merits(
    scorer: Scorer,
    statistics: Sequence[Statistic],
    row: str,
    wanted: Sequence[tuple[int, tuple[int, ...], Failures]],
) -> Iterator[list[Draws]]:
    for profiles in scorer.profiles(statistics, [targets.model(*one) for one in wanted]):
        yield [scorer.merit_of(s, p, row) for s, p in zip(statistics, profiles, strict=True)]


def _at_worst(scorer: Scorer, statistic: Statistic, row: str, chosen: list[int]) -> list[Draws]:
    """Each one's merit under the strict rule; none unless one of them may gain by failing."""
    if not any(scorer.may_gain_by_failing(number, statistic) for number in chosen):
        return []
    wanted: list[tuple[int, tuple[int, ...], Failures]] = [(n, (n,), "strict") for n in chosen]
    return [merit for [merit] in _merits(scorer, [statistic], row, wanted)]


def _uneven(
    scorer: Scorer, statistics: Sequence[Statistic], row: str, chosen: list[int], duels: list[Duel]
) -> Iterator[list[tuple[Draws, Draws | None]]]:
    """For each duel between unlike sets of items, each statistic's lead and its strict lead."""
    pairs = [(chosen[a], chosen[b]) for a, b in duels]
    involved = sorted({number for pair in pairs for number in pair})
    whole = {}
    if any(map(scorer.lacks_rows, involved)):
        filled = _merits(scorer, statistics, row, [(n, (n,), "strict") for n in involved])
        whole = dict(zip(involved, filled, strict=True))
    wanted = [(side, pair, scorer.failures) for pair in pairs for side in pair]
    results = _merits(scorer, statistics, row, wanted)
    for (a, b), first, second in zip(pairs, results, results, strict=True):
        yield [
            (first[at] - second[at], whole[a][at] - whole[b][at] if whole else None)
            for at in range(len(statistics))
        ]


def _order(merits: list[Draws], leads: Floats, coverage: list[bytes]) -> list[int]:
    """Places in `merits`, best first, without those that are undefined.

    Duels on different items can run in a circle. So those with the most items are placed first,
    and each later one goes just below the last that beats it. A sparse configuration then never
    stands above one that beats it, and never reorders fuller ones.
    """
    own = np.array([merit.estimate for merit in merits])
    leads = np.where(np.isnan(leads), own[:, None] - own, leads)
    defined = np.flatnonzero(~np.isnan(own)).tolist()
    size = {coverage[place]: merits[place].n_items for place in defined}
    rounded = [float(f"{value:.11g}") for value in own]  # so that those who tie keep their order
    order: list[int] = []
    for new in sorted(defined, key=lambda place: (-size[coverage[place]], -rounded[place], place)):
        ahead = np.flatnonzero(leads[order, new] >= -TIE)
        order.insert(int(ahead.max(initial=-1)) + 1, new)
    return order
