"""The one bootstrap: statistics of many cells on the same resamples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from ratercheck.base.arrays import Floats
from ratercheck.base.reasons import Note
from ratercheck.base.scale import Scale
from ratercheck.base.tables import Pair, Table, centre_and_spread
from ratercheck.resampling import small_counts
from ratercheck.resampling.design import Design
from ratercheck.resampling.draws import Draws
from ratercheck.resampling.workers import share_out
from ratercheck.statistics.registry import Method, Statistic
from ratercheck.statistics.weights import SPARSE, Setting, Weights, ratio

SMALL_TABLE = 30  # raters with fewer items are pooled before a formula is applied
CACHED = 131_072  # tables × resamples of a block, so that a formula's arrays stay in the cache
BATCH_NUMBERS = 40_000_000  # of features and sums held at once


@dataclass(frozen=True)
class Cell:
    """Tables whose statistic is averaged, weighted by their rows. Usually there is one.

    `source` numbers whoever gave the candidate ratings, and on which dimension: each has
    pseudo-items of its own (see small_counts). None is for a constant, which needs none.
    `room` says how many ordinary tables' memory each of its own takes while it is resampled.
    """

    tables: Sequence[Table]
    scale: Scale
    source: int | None = 0
    why_empty: str = Note.NO_ITEMS
    room: int = 1


def evaluate(
    design: Design, statistics: Sequence[Statistic], cells: Iterable[Cell]
) -> Iterator[list[Draws]]:
    """For each cell, the draws of each statistic. Cells are taken in batches, to bound memory."""
    batch: list[Cell] = []
    tables = numbers = 0
    labelled = any(statistic.needs == "labels" for statistic in statistics)
    for cell in cells:
        full = tables >= tables_at_once(design) or numbers >= BATCH_NUMBERS
        if batch and (full or cell.scale != batch[0].scale):
            yield from _Batch(design, statistics, batch).run()
            batch, tables, numbers = [], 0, 0
        batch.append(cell)
        tables += len(cell.tables) * cell.room
        width = 8 + 2 * len(statistics) + (3 * len(cell.scale.points) if labelled else 0)
        numbers += sum(_units_held(design, t) + design.block_size for t in cell.tables) * width
    if batch:
        yield from _Batch(design, statistics, batch).run()


def tables_at_once(design: Design) -> int:
    return CACHED // design.block_size


def _units_held(design: Design, table: Table) -> int:
    """A small pair's features are sparse; see `sums.summed`."""
    return min(design.n_units, SPARSE * len(table)) if isinstance(table, Pair) else design.n_units


def _method(statistic: Statistic, table: Table) -> Method:
    method = statistic.pair if isinstance(table, Pair) and statistic.pair else statistic.panel
    if method is None:
        raise TypeError(f"{statistic.name} compares a reference with one candidate")
    return method


@dataclass(frozen=True)
class _Plan:
    """All that a worker needs to turn a block's number into every cell's values."""

    design: Design
    sources: Sequence[int]
    summaries: list[Callable[[Weights], Any]]
    formulas: list[dict[int, Callable[[Any], Floats]]]  # each summary's, by their statistic's place
    rows: sparse.csr_array  # (cells, tables): the rows of each cell's own tables

    def values(self, weights: Weights) -> list[Floats]:
        values = {}
        for summarise, formulas in zip(self.summaries, self.formulas, strict=True):
            summary = summarise(weights)  # one at a time, while it is cached
            for at, formula in formulas.items():
                values[at] = self._average(formula(summary))
        return [values[at] for at in range(len(values))]

    def _average(self, values: Floats) -> Floats:
        if self.rows.shape[0] == len(values):
            return values
        sizes = self.rows.data[:, None]
        # A remainder of a few pooled rows must not make a whole cell undefined.
        skipped = np.isnan(values) & (sizes < SMALL_TABLE)
        if not skipped.any():
            return ratio(self.rows @ values, self.rows @ np.ones_like(sizes))
        return ratio(self.rows @ np.where(skipped, 0, values), self.rows @ ~skipped)

    def block(self, number: int) -> list[Floats]:
        return self.values(self.design.block(number, self.sources))


class _Batch:
    def __init__(self, design: Design, statistics: Sequence[Statistic], cells: list[Cell]) -> None:
        self.design, self.statistics, self.scale = design, statistics, cells[0].scale
        self.all_cells = cells
        self.cells = [cell for cell in cells if cell.tables]
        self.sources: list[int] = []
        self.guarded: dict[str | None, set[int]] = {}

    def _prepare(self, ranked: str | None) -> list[Table]:
        """The tables as summaries take them: by unit, ranked if asked, with their pseudo-items."""
        design, prepared = self.design, []
        self.guarded[ranked] = set()
        for place, cell in enumerate(self.cells):
            for table in cell.tables:
                if ranked:
                    table = (table.panel() if ranked == "together" else table).ranked()
                table = replace(table, item=design.units_of(table.item))
                if design.resamples and cell.source is not None:
                    scale = Scale() if ranked else cell.scale
                    ratings = small_counts.pseudo_ratings(table, scale)
                    if ratings is not None:
                        if cell.source not in self.sources:
                            self.sources.append(cell.source)
                        first = small_counts.PSEUDO_ITEMS * self.sources.index(cell.source)
                        table = small_counts.with_pseudo_items(
                            table, ratings, design.n_units + first
                        )
                        self.guarded[ranked].add(place)
                prepared.append(table)
        return prepared

    def _plan(self) -> tuple[_Plan, Weights]:
        kinds = dict.fromkeys(statistic.ranked for statistic in self.statistics)
        tables = {ranked: self._prepare(ranked) for ranked in kinds}
        observed = self.design.observed(len(self.sources))
        places: dict[object, int] = {}
        summaries: list[Callable[[Weights], Any]] = []
        formulas: list[dict[int, Callable[[Any], Floats]]] = []
        for at, statistic in enumerate(self.statistics):
            own = tables[statistic.ranked]
            summary, formula = _method(statistic, own[0])
            if (key := (summary, statistic.options)) not in places:
                places[key] = len(summaries)
                summaries.append(summary(own, Setting(observed, self.scale, statistic.options)))
                formulas.append({})
            formulas[places[key]][at] = formula
        sizes = np.array([len(table) for cell in self.cells for table in cell.tables], float)
        starts = np.cumsum([0, *(len(cell.tables) for cell in self.cells)])
        rows = sparse.csr_array((sizes, np.arange(len(sizes)), starts))
        return _Plan(self.design, self.sources, summaries, formulas, rows), observed

    def _resample(self, plan: _Plan) -> Floats:
        """(statistics, cells, resamples)."""
        design = self.design
        draws = np.empty((len(self.statistics), len(self.cells), design.resamples))
        if not design.resamples:
            return draws
        sizes = plan.rows.data
        swept = sizes.sum() if any(s.ranked for s in self.statistics) else 0
        work = design.resamples * (design.n_units + 100 * len(sizes) + 3 * swept)

        def store(number: int, block: list[Floats]) -> None:
            start = number * design.block_size
            for own, values in zip(draws, block, strict=True):
                own[:, start : start + design.block_size] = values

        share_out(plan.block, store, design.n_blocks, work)
        return draws

    def _possible(self, statistic: Statistic, cell: Cell) -> tuple[float, float]:
        low, high = self.scale.low, self.scale.high
        if statistic.skewed and self.design.resamples and not np.isfinite(high - low):
            # With no declared scale, no error is taken to exceed the span of all the ratings.
            values = np.concatenate([table.panel().value for table in cell.tables])
            if np.ptp(values):
                low, high = float(values.min()), float(values.max())
        return statistic.possible(low, high)

    def run(self) -> Iterator[list[Draws]]:
        if self.cells:
            plan, observed = self._plan()
            estimates, draws = plan.values(observed), self._resample(plan)
        place = 0
        for cell in self.all_cells:
            if not cell.tables:
                undefined = Draws.undefined(cell.why_empty, self.design.resamples)
                undefined = replace(undefined, confidence=self.design.confidence)
                yield [undefined] * len(self.statistics)
                continue
            items = cell.tables[0].item
            if len(cell.tables) > 1 or getattr(cell.tables[0], "group", None) is not None:
                items = np.flatnonzero(np.bincount(np.concatenate([t.item for t in cell.tables])))
            clusters = self.design.count_clusters(items)
            crossings = clusters if len(clusters) > 1 else ()
            sizes, results = (len(items), min(clusters)), []
            for at, statistic in enumerate(self.statistics):
                estimate = float(estimates[at][place, 0])
                notes: tuple[str, ...] = ()
                guarded, bounded = place in self.guarded[statistic.ranked], False
                if estimate != estimate:
                    notes = (_why_undefined(statistic, cell.tables),)
                    guarded = bounded = guarded and small_counts.one_side_missed(cell.tables[0])
                if guarded:
                    notes += (Note.SMALL_COUNTS,)
                skewed = statistic.skewed and not all(map(_two_valued, cell.tables))
                found = Draws(
                    estimate,
                    draws[at, place],
                    *sizes,
                    notes,
                    skewed,
                    bounded,
                    self._possible(statistic, cell),
                    crossings,
                    confidence=self.design.confidence,
                )
                results.append(found)
            place += 1
            yield results


def _two_valued(table: Table) -> bool:
    """On two values a mean error is a share, with no larger errors for a sample to miss."""
    if not isinstance(table, Pair) or len(np.unique(table.reference[:50])) > 2:
        return False
    return len(np.unique(table.sides)) == 2


def _why_undefined(statistic: Statistic, tables: Sequence[Table]) -> str:
    for table in tables:
        panel = table.panel()
        if len(panel) < 2:
            return "fewer than two items" if len(panel) else Note.NO_ITEMS
        if panel.sizes.max() < 2:
            return "no item has two ratings"
        if not centre_and_spread(panel.value)[1]:
            return "all ratings are identical"
        if isinstance(table, Pair) and statistic.family != "icc":
            for side, values in zip(("reference", "candidate"), table.sides, strict=True):
                if not centre_and_spread(values)[1]:
                    return f"the {side}'s ratings are all identical"
    if statistic.family == "classification":
        return "a class never occurs or is never predicted"
    return "the variance in the denominator is not positive, or cannot be estimated"
