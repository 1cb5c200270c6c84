"""Each model beside a yardstick, a human or a constant, and the verdict on the gap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ratercheck.base.arrays import Row
from ratercheck.base.reasons import Note
from ratercheck.resampling.draws import Draws
from ratercheck.resampling.engine import Cell
from ratercheck.resampling.simultaneous import margins
from ratercheck.scoring.scorer import Failures, Request, Scorer, Target
from ratercheck.statistics.registry import Statistic

Cells = Callable[[Request], list[Cell]]


@dataclass(frozen=True)
class Gap:
    """A model beside a yardstick, on the same items and resamples.

    Attributes
    ----------
    difference, lead
        The model's value less the yardstick's, and how much better the model is.
    strict
        The lead under the strict rule for failures, if that could differ.
    doubt
        What to say if a verdict does not survive that rule.
    margins
        Half-widths for those two that hold for all configurations at once.
    veto
        Why the yardstick is too weak for passing it to mean anything.
    """

    model: Draws
    other: Draws
    difference: Draws
    lead: Draws
    strict: Draws | None = None
    margins: tuple[float, float] = (0.0, 0.0)
    veto: str = ""
    doubt: str = ""

    def judged(self, margin: float | None = None) -> tuple[str, str]:
        """The verdict and, if the lead's own interval would give another, the reason."""
        alone = self.lead.interval()
        plain = verdict_of(alone.low, alone.high, margin)
        low = min(alone.low, alone.estimate - self.margins[0])
        high = max(alone.high, alone.estimate + self.margins[0])
        reason: str = Note.PICKED
        if self.veto and plain in ("above", "non-inferior"):
            low, reason = -np.inf, self.veto
        elif self.strict is not None:
            strict = self.strict.interval()
            lowest = float(np.min([low, strict.low, strict.estimate - self.margins[1]]))
            if verdict_of(lowest, high, margin) != verdict_of(low, high, margin):
                low, reason = lowest, self.doubt
        verdict = verdict_of(low, high, margin)
        return verdict, "" if verdict == plain else reason

    def row(self, yardstick: str, margin: float | None = None) -> Row:
        verdict, reason = self.judged(margin)
        return {
            "model_value": self.model.estimate,
            f"{yardstick}_value": self.other.estimate,
            **(self.difference.noted(reason) if reason else self.difference).row(),
            "verdict": verdict,
        }


def verdict_of(low: float, high: float, margin: float | None) -> str:
    """Only limits of the lead that clear the margin show "as good as"; overlap never does."""
    if low > 0:
        return "above"
    if margin is not None and low > -margin:
        return "non-inferior"
    return "below" if high < 0 else "inconclusive"


def strict_note(statistic: Statistic) -> Note:
    """Why a lead that fails under the strict rule is not clear."""
    return Note.WORST_ANSWERS if statistic.rewards_caution else Note.ABSENT_ROWS


def gaps(
    scorer: Scorer, statistic: Statistic, sides: tuple[Cells, Cells], chosen: Sequence[int]
) -> list[dict[str, Gap]]:
    """For each of these configurations, its gap on every row of a profile.

    `sides` builds the model's cells and then the yardstick's.
    """
    found = plain_gaps(scorer, statistic, sides, chosen, scorer.failures)
    lacking = [
        n for n in chosen if scorer.lacks_rows(n) or scorer.may_gain_by_failing(n, statistic)
    ]
    doubt = strict_note(statistic)
    for number, strict in zip(
        lacking, plain_gaps(scorer, statistic, sides, lacking, "strict"), strict=True
    ):
        own = found[chosen.index(number)]
        own |= {row: replace(gap, strict=strict[row].lead, doubt=doubt) for row, gap in own.items()}
    return found


def both_sides(
    sides: tuple[Cells, Cells], chosen: Sequence[int], failures: Failures
) -> list[Target]:
    """Each configuration, and then the yardstick on that configuration's items."""
    targets = []
    for number in chosen:
        targets.append(Target(sides[0], number, (number,), failures))
        targets.append(Target(sides[1], 0, (number,), failures))
    return targets


def plain_gaps(
    scorer: Scorer,
    statistic: Statistic,
    sides: tuple[Cells, Cells],
    chosen: Sequence[int],
    failures: Failures,
) -> list[dict[str, Gap]]:
    """The gaps under one rule for failures."""
    results, found = scorer.profiles([statistic], both_sides(sides, chosen, failures)), []
    for [model], [other] in zip(results, results, strict=True):
        own = {}
        for row in model:
            own[row] = Gap(model[row], other[row], *scorer.compared(statistic, model, other, row))
        found.append(own)
    return found


def judged_together(found: list[dict[str, Gap]]) -> list[dict[str, Gap]]:
    """The gaps with margins that allow for any of the configurations having been picked."""
    if len(found) < 2:
        return found
    together: list[dict[str, Gap]] = [{} for _ in found]
    for row in found[0]:
        family = [own[row] for own in found]
        usual = strict = margins([gap.lead for gap in family])
        if any(gap.strict for gap in family):
            strict = margins([gap.strict or gap.lead for gap in family])
        for own, gap, both in zip(together, family, zip(usual, strict, strict=True), strict=True):
            own[row] = replace(gap, margins=both)
    return together
