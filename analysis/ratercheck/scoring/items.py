"""The items of a study, and the dimensions on which they were rated."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from ratercheck.base.arrays import Ints, Mask
from ratercheck.base.errors import InputError, fold, suggest
from ratercheck.base.scale import Scale


@dataclass(frozen=True)
class Items:
    keys: pl.Series  # what they match on
    ids: pl.Series  # as the user wrote them
    attributes: dict[str, pl.Series] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    def name_of(self, attribute: str) -> str:
        for name in self.attributes:
            if fold(name) == fold(attribute):
                return name
        raise InputError(
            f"{attribute!r} is not an item attribute: a column or field with one value for each "
            f"item. {suggest(attribute, self.attributes)}"
        )

    def values(self, attribute: str) -> pl.Series:
        return self.attributes[self.name_of(attribute)].fill_null("(blank)")

    def codes(self, attribute: str) -> Ints:
        if attribute not in self._codes:
            ranks = self.values(attribute).rank("dense")
            self._codes[attribute] = ranks.to_numpy().astype(np.intp) - 1
            self._codes[attribute].flags.writeable = False
        return self._codes[attribute]

    @cached_property
    def _codes(self) -> dict[str, Ints]:
        return {}

    def take(self, item: Ints | Mask) -> "Items":
        item = np.flatnonzero(item) if item.dtype == bool else item
        attributes = {name: column[item] for name, column in self.attributes.items()}
        return Items(self.keys[item], self.ids[item], attributes)


@dataclass(frozen=True)
class Dimension:
    name: str
    scale: Scale
    spellings: tuple[str, ...] = ()
    labels: dict[str, float] = field(default_factory=dict)  # every spelling's point
    lower_is_better: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.name, *self.spellings


def by_spelling(dimensions: Iterable[Dimension]) -> dict[str, str]:
    names: dict[str, str] = {}
    for dimension in dimensions:
        for spelling in dimension.names:
            if (other := names.setdefault(fold(spelling), dimension.name)) != dimension.name:
                raise InputError(
                    f"The dimensions {other!r} and {dimension.name!r} share the spelling "
                    f"{spelling!r}; case, spaces and underscores do not count. Rename one."
                )
    return names
