"""Differences between configurations over matched cells, on the items that both were given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ratercheck.base.arrays import Row
from ratercheck.resampling.draws import Draws
from ratercheck.scoring import targets
from ratercheck.scoring.gaps import strict_note
from ratercheck.scoring.ranking import TIE
from ratercheck.scoring.scorer import Failures, Profile, Scorer, Target
from ratercheck.statistics.registry import Statistic


@dataclass(frozen=True)
class Difference:
    draws: Draws  # a − b
    lead: Draws  # how much better a is
    wins: int
    pairs: int
    strict: Draws | None = None  # the lead under the strict rule for failures, if that could differ
    doubt: str = ""  # what to say if it does not survive that

    @cached_property
    def rests_on_failures(self) -> bool:
        """Whether a lead on the shared items is gone under the strict rule."""
        if self.strict is None:
            return False
        return _side_ahead(self.lead) not in ("neither", _side_ahead(self.strict))

    @property
    def favours(self) -> str:
        return "neither" if self.rests_on_failures else _side_ahead(self.lead)

    def row(self) -> Row:
        if self.rests_on_failures:
            return self.draws.noted(self.doubt).row()
        return self.draws.row()


def _side_ahead(lead: Draws) -> str:
    limits = lead.interval()
    if limits.low > 0:
        return "a"
    return "b" if limits.high < 0 else "neither"


@dataclass
class _Tally:
    """Running sums over matched pairs, so that their draws need not all be held."""

    totals: Profile = field(default_factory=dict)
    leads: Profile = field(default_factory=dict)
    pairs: Counter[str] = field(default_factory=Counter)
    wins: Counter[str] = field(default_factory=Counter)

    def add(self, scorer: Scorer, statistic: Statistic, a: Profile, b: Profile) -> None:
        for row in a:
            matched, first = bool(a[row].n_items and b[row].n_items), not self.pairs[row]
            if matched or first:
                difference, lead = scorer.compared(statistic, a, b, row)
                self.totals[row] = difference if first else self.totals[row] + difference
                self.leads[row] = lead if first else self.leads[row] + lead
                self.pairs[row] += matched
                self.wins[row] += lead.estimate > TIE

    def difference(self, row: str, members: Sequence[str]) -> Difference:
        n = self.pairs[row] or 1
        draws, lead = (total[row].map(lambda sums: sums / n) for total in (self.totals, self.leads))
        wins, pairs = (sum(count[name] for name in members) for count in (self.wins, self.pairs))
        return Difference(draws, lead, wins, pairs)


def differences(
    scorer: Scorer,
    statistics: Sequence[Statistic],
    pairs: Sequence[tuple[int, int]],
    own: bool = False,
) -> list[dict[str, Difference]]:
    """For each statistic, the mean difference over these pairs of configurations.

    Each pair is scored on the items that both were given, or with `own`, each on its own.
    """
    shared = scorer.ratings.paired and not own
    chosen = [targets.model(n, p if shared else (), scorer.failures) for p in pairs for n in p]
    found = _averaged(scorer, statistics, chosen)
    for statistic, by_row in zip(statistics, found, strict=True):
        rules: dict[tuple[int, int], Failures] = {
            pair: "strict" for pair in pairs if shared and _in_doubt(scorer, statistic, *pair)
        }
        if rules:
            chosen = [targets.model(n, p, rules.get(p, scorer.failures)) for p in pairs for n in p]
            [strict] = _averaged(scorer, [statistic], chosen)
            for row, usual in by_row.items():
                by_row[row] = replace(usual, strict=strict[row].lead, doubt=strict_note(statistic))
    return found


def _in_doubt(scorer: Scorer, statistic: Statistic, a: int, b: int) -> bool:
    """Whether failures, or rows that only one of them has, could account for a lead."""
    if scorer.may_gain_by_failing(a, statistic) or scorer.may_gain_by_failing(b, statistic):
        return True
    if scorer.coverage(a, statistic) == scorer.coverage(b, statistic):
        return False
    return scorer.lacks_rows(a) or scorer.lacks_rows(b)


def _averaged(
    scorer: Scorer, statistics: Sequence[Statistic], chosen: list[Target]
) -> list[dict[str, Difference]]:
    """`chosen` holds the two sides of each pair in turn."""
    results, tallies = scorer.profiles(statistics, chosen), [_Tally() for _ in statistics]
    for first, second in zip(results, results, strict=True):
        for tally, statistic, a, b in zip(tallies, statistics, first, second, strict=True):
            tally.add(scorer, statistic, a, b)
    return [
        {row: t.difference(row, names) for row, names in scorer.members.items()} for t in tallies
    ]
