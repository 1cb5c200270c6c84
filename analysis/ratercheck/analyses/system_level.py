"""Agreement on systems' means, for these systems: the inputs are resampled, not the systems.

Deutsch, Dror and Roth (2021) call the two ways Boot-Inputs and Boot-Systems.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ratercheck.base.arrays import Ints
from ratercheck.base.errors import InputError
from ratercheck.base.tables import Pair
from ratercheck.resampling.design import Design
from ratercheck.resampling.draws import MIN_CLUSTERS
from ratercheck.resampling.engine import Cell
from ratercheck.scoring import targets
from ratercheck.scoring.scorer import Profile, Scorer, Target
from ratercheck.statistics.of_values import of_group_means, supports
from ratercheck.statistics.registry import Statistic

Resampled = Literal["inputs", "systems"]
MAX_SYSTEMS = 200
SYSTEMS_RESAMPLED = "the interval is from resampling the systems"


@dataclass(frozen=True)
class InputsScorer(Scorer):
    """A scorer at a level. What has no formula on changing means still resamples the systems."""

    @cached_property
    def _of_items(self) -> Scorer:
        return Scorer(**_settings(self, level=None))

    @cached_property
    def design(self) -> Design:
        return self._of_items.design

    @cached_property
    def _system(self) -> Ints:
        return self.ratings.items.codes(str(self.level))

    def profiles(
        self, statistics: Sequence[Statistic], chosen: Sequence[Target]
    ) -> Iterator[list[Profile]]:
        panels = any(t.cells in (targets.panel_cells, targets.runs_cells) for t in chosen)
        on_means = [] if panels else [s for s in statistics if supports(s)]
        others = [statistic for statistic in statistics if statistic not in on_means]
        n_systems = self.ratings.items.values(str(self.level)).n_unique()
        first = super().profiles(list(map(of_group_means, on_means)), chosen)
        second = Scorer(**_settings(self)).profiles(others, chosen)
        for of_inputs, of_systems in zip(first, second, strict=True):
            found = {}
            for statistic, own in zip(on_means, of_inputs, strict=True):
                found[statistic] = {
                    row: replace(d, n_items=min(d.n_items, n_systems)) for row, d in own.items()
                }
            for statistic, own in zip(others, of_systems, strict=True):
                found[statistic] = {row: d.noted(SYSTEMS_RESAMPLED) for row, d in own.items()}
            yield [found[statistic] for statistic in statistics]

    def _fitted(self, cell: Cell, statistic: Statistic) -> Cell:
        cell, system = self._of_items._fitted(cell, statistic), self._system
        tables = [replace(t, group=system[t.item]) for t in cell.tables if isinstance(t, Pair)]
        room = 1 + int(system.max()) // 4  # four systems' means take as much as a table's sums
        return replace(cell, tables=tables, source=None, room=room)


def _settings(scorer: Scorer, **changes: Any) -> dict[str, Any]:
    settings = {field.name: getattr(scorer, field.name) for field in fields(scorer)}
    return {**settings, "_kept": {}, **changes}


def at_level(scorer: Scorer, attribute: str | None, resample: Resampled | None = None) -> Scorer:
    """By default the inputs are resampled, wherever every system has enough of them."""
    if resample not in (None, "inputs", "systems"):
        raise InputError(f"resample must be 'inputs' or 'systems', not {resample!r}.")
    settings = _settings(scorer, level=attribute)
    if attribute is None or resample == "systems":
        return Scorer(**settings)
    items = scorer.ratings.items
    system = items.codes(attribute)
    inputs = [items.codes(name) for name in scorer.ratings.clusters] or [np.arange(len(items))]
    fewest = min(np.bincount(np.unique([system, own], axis=1)[0]).min() for own in inputs)
    if fewest >= MIN_CLUSTERS and system.max() < MAX_SYSTEMS:
        return InputsScorer(**settings)
    if resample:
        raise InputError(
            f"Resampling inputs needs at most {MAX_SYSTEMS} values of {attribute}, each in "
            f"{MIN_CLUSTERS} clusters or more. Resample the systems instead."
        )
    return Scorer(**settings)


def resampled(scorer: Scorer) -> Resampled:
    return "inputs" if isinstance(scorer, InputsScorer) else "systems"
