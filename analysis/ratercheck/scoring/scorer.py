"""From a study's ratings to draws: the one door through which analyses reach the engine."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import islice
from typing import Any, Literal

import numpy as np

from ratercheck.base.arrays import Mask
from ratercheck.base.errors import listing
from ratercheck.base.reasons import Note
from ratercheck.base.tables import Pair
from ratercheck.resampling import draws
from ratercheck.resampling.design import Design
from ratercheck.resampling.draws import Draws
from ratercheck.resampling.engine import Cell, evaluate, tables_at_once
from ratercheck.resampling.runs import mean_over_runs
from ratercheck.scoring.ratings import Ratings
from ratercheck.statistics.registry import STATISTICS, Statistic

MEAN, MEDIAN = "(mean)", "(median)"
CELLS_AT_ONCE = 256
MAX_KEPT_DRAWS = 64_000_000  # half a gigabyte


Profile = dict[str, Draws]  # by dimension, then by summary of dimensions
# What becomes of a blank, refused, unreadable or off-scale answer:
#   own     it is left out, but is wrong for a classification measure: the rule for an estimate
#   drop    it is left out
#   count   it counts as no skill
#   absent  so does every rated item for which the configuration has no row
#   strict  the same, but as the worst answer wherever the best constant would reward failing
Failures = Literal["own", "drop", "count", "absent", "strict"]
WITH_ABSENT_ROWS = ("absent", "strict")


@dataclass(frozen=True)
class Request:
    ratings: Ratings
    who: int
    dimension: str
    statistic: Statistic  # any one of those that will be computed on the cells
    keep: Mask
    failures: Failures = "own"


@dataclass(frozen=True)
class Target:
    """Something to score on every dimension: a model, a held-out human, the panel."""

    cells: Callable[[Request], list[Cell]]  # one cell, or one for each repeated run
    who: int = 0
    among: tuple[int, ...] = ()  # only items that all these configurations have
    failures: Failures = "own"


@dataclass(frozen=True)
class Scorer:
    """All draws from one scorer share their resamples, so any arithmetic on them is paired."""

    ratings: Ratings
    resamples: int = 10_000
    seed: int = 0
    level: str | None = None  # score the means of this attribute's values, and resample those
    domains: Mapping[str, Sequence[str]] = field(default_factory=dict)
    median: bool = False
    only: tuple[str, ...] = ()
    failures: Failures = "count"  # in comparisons
    confidence: float = 0.95
    _kept: dict[Hashable, Draws] = field(default_factory=dict)

    def changed(self, **changes: Any) -> "Scorer":
        return replace(self, **changes, _kept={})

    def narrowed(self, dimensions: Sequence[str], *, median: bool = False) -> "Scorer":
        """The same draws on fewer dimensions; all of them if none is named."""
        return replace(self, only=tuple(dimensions), median=self.median or median)

    @property
    def dimensions(self) -> tuple[str, ...]:
        return self.only or tuple(self.ratings.dimensions)

    @cached_property
    def members(self) -> dict[str, Sequence[str]]:
        """The dimensions behind each row of a profile."""
        rows: dict[str, Sequence[str]] = {name: [name] for name in self.dimensions}
        whole = {n: names for n, names in self.domains.items() if set(names) <= rows.keys()}
        rows |= {f"({name})": names for name, names in whole.items()}
        rows[MEAN] = self.dimensions
        if self.median:
            rows[MEDIAN] = self.dimensions
        # Where the humans never vary there is nothing to agree with, whoever the model is.
        unvarying = self.ratings.unvarying
        return {
            row: [name for name in names if name not in unvarying] or names
            for row, names in rows.items()
        }

    @cached_property
    def design(self) -> Design:
        items, settings = self.ratings.items, (self.resamples, self.seed, self.confidence)
        if self.level:
            return Design(int(items.codes(self.level).max()) + 1, (), *settings)
        clusters = tuple(map(items.codes, self.ratings.clusters))
        return Design(len(items), clusters, *settings)

    def merit(self, statistic: Statistic, row: str) -> Callable[[Any], Any]:
        """Turns values so that more is better."""
        lower = all(self.ratings.dimensions[name].lower_is_better for name in self.members[row])
        return np.negative if lower and statistic.against == "nobody" else statistic.merit

    def merit_of(self, statistic: Statistic, profile: Profile, row: str) -> Draws:
        if statistic.better != "nearer zero":
            return profile[row].map(self.merit(statistic, row))
        # Sizes are summarised, or a bias up on one dimension would excuse one down on another.
        names = self.members[row]
        parts = self._in_one_unit(statistic, names, [profile[name] for name in names])
        sizes = [part.map(statistic.merit) for part in parts]
        return draws.median(sizes) if row == MEDIAN else draws.mean(sizes)

    def compared(
        self, statistic: Statistic, a: Profile, b: Profile, row: str
    ) -> tuple[Draws, Draws]:
        """a − b, and how much better a is."""
        difference = a[row] - b[row]
        if statistic.better == "higher" and statistic.against != "nobody":
            return difference, difference
        return difference, self.merit_of(statistic, a, row) - self.merit_of(statistic, b, row)

    def items_of(
        self, configuration: int, dimension: str, statistic: Statistic, failures: Failures
    ) -> Mask:
        """The items on which a configuration is scored under this rule."""
        ratings, runs = self.ratings, self.ratings.runs_of[configuration]
        if failures == "own" or statistic.against == "nobody":
            has = ~np.isnan(ratings.output(statistic.reads, dimension, runs))
        elif failures == "drop":
            has = ratings.given(dimension, runs) & ~ratings.failed(statistic.reads, dimension, runs)
        else:
            has = ratings.given(dimension, runs)
            if failures in WITH_ABSENT_ROWS and has.any():
                return ratings.rated(dimension)
        return np.asarray(has.any(axis=0))

    def coverage(self, configuration: int, statistic: Statistic) -> bytes:
        """A digest that is equal for configurations that enter comparisons with the same items."""
        masks = [self.items_of(configuration, d, statistic, self.failures) for d in self.dimensions]
        return _digest(np.array(masks))

    def lacks_rows(self, configuration: int) -> bool:
        """Whether absent rows could be hiding failures that a comparison should count."""
        ratings, runs = self.ratings, self.ratings.runs_of[configuration]
        if self.failures != "count" or not ratings.humans:
            return False
        given = {name: ratings.given(name, runs).any(axis=0) for name in self.dimensions}
        return any(own.any() and (ratings.rated(name) & ~own).any() for name, own in given.items())

    def may_gain_by_failing(self, configuration: int, statistic: Statistic) -> bool:
        """Whether it has failures whose stand-in could beat the answers that it withheld."""
        if self.failures != "count" or not statistic.rewards_caution:
            return False
        ratings, runs = self.ratings, self.ratings.runs_of[configuration]
        return any(
            (ratings.failed(statistic.reads, name, runs) & ratings.rated(name)).any()
            for name in self.dimensions
        )

    def can_keep(self, profiles: int) -> bool:
        """Whether the draws of this many will be kept, and so cost nothing a second time."""
        return profiles * len(self.dimensions) * self.resamples < MAX_KEPT_DRAWS

    def profile(self, statistic: Statistic, target: Target) -> Profile:
        return next(self.profiles([statistic], [target]))[0]

    def profiles(
        self, statistics: Sequence[Statistic], targets: Sequence[Target]
    ) -> Iterator[list[Profile]]:
        """For each target, each statistic's profile. Targets go in chunks, to bound memory."""
        parts = {s: [STATISTICS[name] for name in s.ratio_of or ()] or [s] for s in statistics}
        plain = list(dict.fromkeys(part for own in parts.values() for part in own))
        waiting = iter(targets)
        cells = max(CELLS_AT_ONCE, tables_at_once(self.design) // max(len(plain), 1))
        size = max(cells * 10_000 // max(self.resamples, 10_000) // len(self.dimensions), 1)
        while chunk := list(islice(waiting, size)):
            found: dict[tuple[Target, Statistic], Profile] = {}
            for group in self._groups(plain, chunk):
                for (target, name), results in self._score(group, chunk).items():
                    for statistic, result in zip(group, results, strict=True):
                        found.setdefault((target, statistic), {})[name] = result
            for target in chunk:
                yield [
                    _ratio(*(self._summarised(found[target, part], part) for part in parts[s]))
                    for s in statistics
                ]

    def _groups(self, statistics: list[Statistic], chunk: list[Target]) -> list[list[Statistic]]:
        """Statistics that take the same tables, and so share one pass over the resamples."""
        groups: dict[Hashable, list[Statistic]] = {}
        for s in statistics:
            sparse = any(not target.among for target in chunk) and s.fewest_ratings
            free = bool(self.ratings.unscaled) and s.scale_free
            key = s.reads, s.against, s.needs == "labels", s.options.label, sparse, free
            # The best constant, which stands in for a failure, depends on the statistic.
            filling = any(target.failures not in ("own", "drop") for target in chunk)
            constant = (s.name == "mae", s.options.tolerance) if filling else None
            worst = s.rewards_caution and any(target.failures == "strict" for target in chunk)
            groups.setdefault((*key, bool(s.options.weights), constant, worst), []).append(s)
        return list(groups.values())

    def _score(
        self, group: list[Statistic], chunk: list[Target]
    ) -> dict[tuple[Target, str], list[Draws]]:
        keys: dict[tuple[Target, str], Hashable] = {}
        results: dict[Hashable, list[Draws]] = {}
        pending: dict[Hashable, tuple[Target, Request]] = {}
        for name in self.dimensions:
            shared = cache(partial(self._shared, name, group[0]))
            for target in chunk:
                keep, digest = shared(target.among, target.failures)
                failures = self._rule_needed(target, name, group[0], keep)
                key = keys[target, name] = target.cells, target.who, name, digest, failures
                if all((key, statistic) in self._kept for statistic in group):
                    results[key] = [self._kept[key, statistic] for statistic in group]
                else:
                    request = Request(self.ratings, target.who, name, group[0], keep, failures)
                    pending[key] = target, request
        owners: list[tuple[Hashable, int]] = []

        def cells() -> Iterator[Cell]:
            for key, (target, request) in pending.items():
                for run, cell in enumerate(target.cells(request)):
                    owners.append((key, run))
                    yield self._fitted(cell, group[0])

        runs: dict[Hashable, dict[int, list[Draws]]] = {}
        for place, scores in enumerate(evaluate(self.design, group, cells())):
            owner, run = owners[place]
            runs.setdefault(owner, {})[run] = scores
        for owner, by_run in runs.items():
            who = pending[owner][0].who
            results[owner] = [
                mean_over_runs({run: scores[at] for run, scores in by_run.items()}, who)
                for at in range(len(group))
            ]
        self._keep(group, results)
        return {place: results[key] for place, key in keys.items()}

    def _keep(self, group: list[Statistic], results: dict[Hashable, list[Draws]]) -> None:
        """The draws that have gone unused for longest make way."""
        for key, own in results.items():
            for statistic, found in zip(group, own, strict=True):
                self._kept.pop((key, statistic), None)
                self._kept[key, statistic] = found
        size = max(self.resamples, 1000)  # an entry takes room even with few draws, or none
        excess = len(self._kept) - MAX_KEPT_DRAWS // size
        for oldest in list(islice(self._kept, max(excess, 0))):
            del self._kept[oldest]

    def _shared(
        self, dimension: str, statistic: Statistic, among: tuple[int, ...], failures: Failures
    ) -> tuple[Mask, bytes]:
        keep = np.ones(len(self.ratings.items), bool)
        for configuration in among:
            keep &= self.items_of(configuration, dimension, statistic, failures)
        return keep, _digest(keep)

    def _rule_needed(
        self, target: Target, dimension: str, statistic: Statistic, keep: Mask
    ) -> Failures:
        """Where nothing failed all rules agree, so the estimate's draws can serve again."""
        if target.failures == "own" or statistic.against == "nobody":
            return "own"
        runs = self.ratings.runs_of[target.who]
        lacking = self.ratings.failed(statistic.reads, dimension, runs)
        if target.failures in WITH_ABSENT_ROWS:
            lacking |= ~self.ratings.given(dimension, runs).any(axis=0)
        return target.failures if (keep & lacking).any() else "own"

    def _fitted(self, cell: Cell, statistic: Statistic) -> Cell:
        """The cell at this scorer's level, or emptied with the reason why it cannot be scored."""
        tables, scale, reason = [table for table in cell.tables if len(table)], cell.scale, None
        if self.level:
            level = self.ratings.items.codes(self.level)
            tables = [table.averaged(level) for table in tables]
        weights = statistic.options.weights
        by_order = statistic.needs != "labels" or isinstance(weights, str)
        if by_order and not scale.ordered and statistic.reads != "probability":
            reason = "the labels have no order"
        elif isinstance(weights, tuple) and len(weights) != len(scale.points):
            reason = "the weights are for a scale with another number of categories"
        elif statistic.options.label is not None and statistic.options.label not in scale.names:
            reason = "the label is not on this dimension's scale"
        elif statistic.needs == "labels" and not all(
            scale.on_points(values)
            for table in tables
            for values in (table.sides if isinstance(table, Pair) else [table.value])
        ):
            reason = "some ratings lie between the scale's points, so they are not labels"
        if reason:
            return replace(cell, tables=[], why_empty=reason)
        return replace(cell, tables=tables)

    def _summarised(self, profile: Profile, statistic: Statistic) -> Profile:
        rows = dict(profile)
        for row, names in list(self.members.items())[len(profile) :]:
            parts = [profile[name] for name in names]
            dimensions = [self.ratings.dimensions[name] for name in names]
            if statistic.against == "nobody" and len({d.lower_is_better for d in dimensions}) > 1:
                parts = [
                    _mirrored(part, d.scale.low + d.scale.high) if d.lower_is_better else part
                    for part, d in zip(parts, dimensions, strict=True)
                ]
            parts = self._in_one_unit(statistic, names, parts)
            rows[row] = draws.median(parts) if row == MEDIAN else draws.mean(parts)
            if row in (MEAN, MEDIAN) and len(names) < len(self.dimensions):
                left_out = listing(name for name in self.dimensions if name not in names)
                rows[row] = rows[row].noted(f"without {left_out}, on which the humans never vary")
        return rows

    def ranges_differ(self, names: Sequence[str]) -> bool:
        scales = [self.ratings.dimensions[name].scale for name in names]
        return len({scale.high - scale.low for scale in scales}) > 1

    def _in_one_unit(
        self, statistic: Statistic, names: Sequence[str], parts: list[Draws]
    ) -> list[Draws]:
        """Values in the points of different scales, as shares of those scales' ranges."""
        if not (statistic.unit_power and self.ranges_differ(names)):
            return parts
        shares = []
        for name, part in zip(names, parts, strict=True):
            scale = self.ratings.dimensions[name].scale
            low, high = scale.low, scale.high
            if not np.isfinite(high - low):  # no declared range, so take that of the ratings
                panel = self.ratings.humans.get(name)
                given = panel.value if panel else self.ratings.outputs["rating"][name]
                low, high = np.fmin.reduce(given, None), np.fmax.reduce(given, None)
            origin = max(low, 0) if statistic.against == "nobody" else 0
            size = (high - low) ** statistic.unit_power or np.nan
            share = part.map(partial(_as_share, origin=origin, size=size))
            shares.append(replace(share, skewed=part.skewed).noted(Note.AS_SHARES))
        return shares


def _as_share(values: Any, origin: float, size: float) -> Any:
    return (values - origin) / size


def _digest(mask: Mask) -> bytes:
    return hashlib.sha256(np.packbits(mask).tobytes()).digest()


def _mirrored(part: Draws, ends: float) -> Draws:
    """A score for which lower is better, turned about its scale's middle."""
    return part.map(lambda values: np.nan_to_num(ends) - values)


def _ratio(top: Profile, bottom: Profile | None = None) -> Profile:
    def divide(both: Any) -> Any:
        return both[0] / np.where(both[1] > 0, both[1], np.nan)

    if bottom is None:
        return top
    ratios = {row: draws.combine(divide, [top[row], bottom[row]], (0, 1)) for row in top}
    return {
        row: replace(r, notes=("no credit was earned",)) if bottom[row].estimate == 0 else r
        for row, r in ratios.items()
    }
