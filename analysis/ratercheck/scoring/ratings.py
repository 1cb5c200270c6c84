"""A study's validated ratings, as arrays over one list of items."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ratercheck.base.arrays import Floats, Ints, Mask
from ratercheck.base.errors import InputError, as_list, configuration_name, fold, suggest
from ratercheck.base.tables import Panel
from ratercheck.scoring.items import Dimension, Items, by_spelling

Outputs = dict[str, dict[str, Floats]]  # measure → dimension → (runs, items), NaN where absent


def natural(text: str) -> list[Any]:
    """A sort key that puts 2 before 10."""
    parts = re.split(r"([0-9]{1,18})", text.casefold())
    return [[int(part) if place % 2 else part for place, part in enumerate(parts)], text]


@dataclass(frozen=True)
class Ratings:
    """A run is one set of predictions; a configuration is the runs that only repeat each other.

    Beside "rating", the outputs may hold "refused", which marks the failures: an off-scale number
    as it was given, or infinity for a blank or any other answer with no number.

    Where humans rated items again, `humans` has each one's first rating of an item, and `repeats`
    all of them, with a column for each rater on each occasion: rater · occasions + occasion.
    """

    items: Items
    dimensions: dict[str, Dimension]
    clusters: tuple[str, ...] = ()
    humans: dict[str, Panel] = field(default_factory=dict)
    raters: tuple[str, ...] = ()
    anonymous: bool = False
    runs: tuple[dict[str, str], ...] = ()
    replicates: str | None = None
    outputs: Outputs = field(default_factory=dict)
    unscaled: frozenset[int] = frozenset()  # runs of a metric that has no scale
    paired: bool = True  # whether configurations were given the same items
    occasions: tuple[str, ...] = ()
    repeats: dict[str, Panel] = field(default_factory=dict)

    @cached_property
    def by_rater(self) -> dict[str, dict[int, Panel]]:
        """For each dimension and rater, a panel of items by occasions."""
        n = len(self.occasions)
        return {name: p.split(p.rater // n, p.rater % n, n) for name, p in self.repeats.items()}

    @cached_property
    def by_occasion(self) -> dict[str, dict[int, Panel]]:
        """For each dimension and occasion, a panel of items by raters."""
        n, k = len(self.occasions), len(self.raters)
        return {name: p.split(p.rater % n, p.rater // n, k) for name, p in self.repeats.items()}

    @cached_property
    def factors(self) -> list[str]:
        return [name for name in (self.runs[0] if self.runs else []) if name != self.replicates]

    @cached_property
    def _runs_by_levels(self) -> dict[tuple[str, ...], list[int]]:
        groups: dict[tuple[str, ...], list[int]] = {}
        for number, run in enumerate(self.runs):
            groups.setdefault(tuple(run[name] for name in self.factors), []).append(number)
        return groups

    @cached_property
    def configurations(self) -> list[dict[str, str]]:
        return [dict(zip(self.factors, levels, strict=True)) for levels in self._runs_by_levels]

    @cached_property
    def runs_of(self) -> list[list[int]]:
        return list(self._runs_by_levels.values())

    def name_of(self, configuration: int) -> str:
        return configuration_name(self.configurations[configuration].values())

    def factor(self, name: str) -> str:
        for factor in self.factors:
            if fold(factor) == fold(name):
                return factor
        raise InputError(f"{name!r} is not a factor. {suggest(name, self.factors)}")

    def level(self, factor: str, name: str) -> str:
        levels = list(dict.fromkeys(c[self.factor(factor)] for c in self.configurations))
        alike = [level for level in levels if fold(level) == fold(name)]
        if name not in levels and len(alike) != 1:
            raise InputError(f"No predictions have {factor} {name!r}. {suggest(name, levels)}")
        return name if name in levels else alike[0]

    def matching(self, where: Mapping[str, Any]) -> list[int]:
        """The configurations with these levels; a list allows several."""
        wanted = {
            self.factor(factor): [self.level(factor, str(level)) for level in as_list(levels)]
            for factor, levels in where.items()
        }
        fits = [all(c[f] in levels for f, levels in wanted.items()) for c in self.configurations]
        return np.flatnonzero(fits).tolist()

    def dimension(self, name: str) -> str:
        spellings = by_spelling(self.dimensions.values())
        if fold(name) not in spellings:
            raise InputError(f"{name!r} is not a dimension. {suggest(name, self.dimensions)}")
        return spellings[fold(name)]

    def output(self, measure: str, dimension: str, run: int | list[int]) -> Floats:
        if measure == "answer":  # where accuracy is at stake, an invalid answer is a wrong one
            values = self.output("rating", dimension, run)
            refused = np.isnan(values) & ~np.isnan(self.output("refused", dimension, run))
            return np.where(refused, self.dimensions[dimension].scale.invalid, values)
        stored = self.outputs.get("rating" if measure == "raw" else measure, {}).get(dimension)
        return np.full((*np.shape(run), len(self.items)), np.nan) if stored is None else stored[run]

    def given(self, dimension: str, runs: list[int]) -> Mask:
        """Which items each run has a row for, whatever it answered: (runs, items)."""
        if dimension not in self._given:
            everyone = list(range(len(self.runs)))
            rating, refused = (self.output(m, dimension, everyone) for m in ("rating", "refused"))
            self._given[dimension] = ~np.isnan(rating) | ~np.isnan(refused)
        return self._given[dimension][runs]

    @cached_property
    def _given(self) -> dict[str, Mask]:
        return {}

    def failed(self, measure: str, dimension: str, runs: list[int]) -> Mask:
        """Which of those it gave no usable answer to: (runs, items)."""
        key = "rating" if measure == "answer" else measure, dimension
        if key not in self._failed:
            everyone = list(range(len(self.runs)))
            unusable = np.isnan(self.output(*key, everyone))
            self._failed[key] = self.given(dimension, everyone) & unusable
        return self._failed[key][runs]

    @cached_property
    def _failed(self) -> dict[tuple[str, str], Mask]:
        return {}

    def rated(self, dimension: str) -> Mask:
        """The items that humans rated or, in a study without them, that any run has."""
        if dimension not in self.humans:
            return np.asarray(self.given(dimension, list(range(len(self.runs)))).any(axis=0))
        rated = np.zeros(len(self.items), bool)
        rated[self.humans[dimension].item] = True
        return rated

    @cached_property
    def has_failures(self) -> bool:
        runs = list(range(len(self.runs)))
        return any(
            (self.failed("rating", name, runs) & self.rated(name)).any()
            for name in self.humans
            if name in self.outputs.get("refused", {})
        )

    @cached_property
    def unvarying(self) -> list[str]:
        """The dimensions on which every human rating is the same."""
        return [name for name, panel in self.humans.items() if len(panel) and not panel.varies]

    def mapped(self, change: Callable[[Floats], Floats]) -> Outputs:
        return {m: {d: change(v) for d, v in by.items()} for m, by in self.outputs.items()}

    def where(self, keep: Mask) -> "Ratings":
        """The same study with only these items."""
        renumbered = np.cumsum(keep) - 1

        def kept(panels: dict[str, Panel]) -> dict[str, Panel]:
            left = {name: p.where(keep[p.item[p.row]]) for name, p in panels.items()}
            return {name: replace(p, item=renumbered[p.item]) for name, p in left.items()}

        return replace(
            self,
            items=self.items.take(keep),
            humans=kept(self.humans),
            repeats=kept(self.repeats),
            outputs=self.mapped(lambda values: values[:, keep]),
        )

    def only(self, configurations: Collection[int], dimensions: Collection[str]) -> "Ratings":
        """The same study with only these configurations and dimensions."""
        runs = sorted(run for number in configurations for run in self.runs_of[number])
        return replace(
            self,
            dimensions={name: d for name, d in self.dimensions.items() if name in dimensions},
            humans={name: panel for name, panel in self.humans.items() if name in dimensions},
            runs=tuple(self.runs[run] for run in runs),
            outputs={
                measure: {name: values[runs] for name, values in own.items() if name in dimensions}
                for measure, own in self.outputs.items()
            },
            unscaled=frozenset(place for place, run in enumerate(runs) if run in self.unscaled),
        )

    def without_raters(self, raters: Collection[int]) -> "Ratings":
        humans = {n: p.where(~np.isin(p.rater, list(raters))) for n, p in self.humans.items()}
        repeats = {
            name: panel.where(~np.isin(panel.rater // len(self.occasions), list(raters)))
            for name, panel in self.repeats.items()
        }
        return replace(self, humans=humans, repeats=repeats)

    @cached_property
    def loads(self) -> Ints:
        """How many ratings each human gave."""
        each = [np.bincount(p.rater, minlength=p.n_raters) for p in self.humans.values()]
        return np.asarray(np.sum(each, axis=0))

    def pooled(self, name: str) -> "Ratings":
        """One dimension whose items are every item on every dimension."""
        n, first = len(self.items), next(iter(self.dimensions.values()))
        items = self.items.take(np.tile(np.arange(n), len(self.dimensions)))
        humans = {}
        if panels := [self.humans[d] for d in self.dimensions if d in self.humans]:
            parts = [(p.item[p.row] + n * at, p.rater, p.value) for at, p in enumerate(panels)]
            item, rater, value = (np.concatenate(part) for part in zip(*parts, strict=True))
            humans[name] = Panel.from_ratings(item, rater, value, len(self.raters))
        runs = list(range(len(self.runs)))
        outputs = {
            measure: {name: np.hstack([self.output(measure, d, runs) for d in self.dimensions])}
            for measure in self.outputs
        }
        dimensions = {name: replace(first, name=name, spellings=())}
        pooled = replace(self, items=items, dimensions=dimensions, humans=humans, outputs=outputs)
        return replace(pooled, occasions=(), repeats={})
