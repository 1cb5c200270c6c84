"""What every analysis starts from: a study's ratings and settings, and their scorer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from ratercheck.analyses import system_level
from ratercheck.analyses.voting import with_majority
from ratercheck.analyses.wording import Shows, Wording
from ratercheck.base.arrays import Floats, Mask
from ratercheck.base.errors import InputError, as_list, counted, fold, suggest
from ratercheck.reading.join.ledger import Ledger
from ratercheck.reading.spec import CommonSpec
from ratercheck.scoring.ranking import Ranking, rankings
from ratercheck.scoring.ratings import Ratings, natural
from ratercheck.scoring.scorer import MEAN, Scorer
from ratercheck.statistics import registry
from ratercheck.statistics.registry import Statistic

Named = str | Mapping[str, Mapping[str, Any] | None]  # "ac1", or {"ac1": {"weights": "linear"}}
Several = Named | Sequence[Named] | None
Predictors = dict[str, Floats]  # by name, a number for each item
Signed = dict[str, Callable[[Ratings], Predictors]]
MAX_SUBGROUPS = 200


@dataclass(frozen=True, repr=False, eq=False)
class StudyData:
    spec: CommonSpec
    scorer: Scorer
    statistics: list[Statistic]  # the first is the headline
    ledger: Ledger
    path: Path | None = None
    kind: str = ""  # the key of its kind
    omits: tuple[str, ...] = ()  # analyses that its report leaves out
    terms: Mapping[str, str] = field(default_factory=dict)  # its kind's nouns
    shows: Shows = "all"  # which of the dimensions and their means its report prints
    signed: Signed = field(default_factory=dict)  # see `Kind.signed`
    told_by: Mapping[str, str] = field(default_factory=dict)
    with_unlabelled: Ratings | None = None  # `ratings`, and then the items that only models rated
    parts: dict[str, Self] = field(default_factory=dict)  # such as a checklist's attributes

    def __repr__(self) -> str:
        counts, title = self.counts(), self.spec.title
        sizes = [counted(counts[f"{n}s"], n) for n in ("configuration", "dimension", "item")]
        if self.spec.simulated:
            title += " (simulated)"
        aside = f"{counted(counts['excluded'], 'rating')} set aside"
        if counts["unlabelled_items"]:
            sizes.append(f"and {counts['unlabelled_items']:,} more without labels")
        return "\n".join([f"{title}: {', '.join(sizes)}; {aside}", *self.notes])

    @property
    def ratings(self) -> Ratings:
        return self.scorer.ratings

    @cached_property
    def judging(self) -> Scorer:
        """The scorer that sets models against the reference. `scorer` always has every human."""
        if self.spec.reference == "majority" and len(self.ratings.raters) > 1:
            return self.scorer.changed(ratings=with_majority(self.ratings))
        return self.scorer

    def with_keys(self, **keys: Any) -> Self:
        """The same ratings under other settings of the study file."""
        return replace(self, spec=self.spec.model_copy(update=keys))

    @cached_property
    def words(self) -> Wording:
        return Wording(self.spec, self.scorer, self.terms, self.shows)

    @property
    def notes(self) -> list[str]:
        """What a reader must know before the numbers."""
        return list(self.ledger.notes)

    def shown(self, text: str) -> str:
        """A file's name, or a note, as a report may print it: without ids or private folders."""
        names = {} if self.spec.report.show_items else self.ledger.discreet_names
        if text in names:
            text = names[text]
        else:
            for name in names:
                text = text.replace(name, names[name])
        for folder in self._absolute_folders:
            text = text.replace(f"{folder}/", "…/")
        return text

    @cached_property
    def _absolute_folders(self) -> list[str]:
        return self.ledger.searches.absolute_folders()

    def statistic(self, named: Named | None = None) -> Statistic:
        """The headline, or the named statistic with the study's options or the given ones."""
        if named is None:
            return self.statistics[0]
        if not isinstance(named, str) and len(named) != 1:
            raise InputError("Name one statistic, as in ac1 or {ac1: {weights: linear}}.")
        [(name, options)] = [(named, None)] if isinstance(named, str) else named.items()
        own = {statistic.name: statistic for statistic in self.statistics}
        if not options and (found := own.get(name) or own.get(registry.lookup(name).name)):
            return found
        scales = [dimension.scale for dimension in self.ratings.dimensions.values()]
        label = (options or {}).get("label")
        scale = min(
            scales, key=lambda s: (label is not None and label not in s.names, not s.ordered)
        )
        statistic = registry.variant(name, scale, **(options or {}))
        needed = "verified" if statistic.reads == "raw" else statistic.reads
        if needed in ("probability", "verified") and needed not in self.ratings.outputs:
            key = "credit" if needed == "verified" else needed
            raise InputError(f"{statistic.name} needs the key '{key}' in the study file.")
        if statistic.against != "nobody" and not self.ratings.humans:
            raise InputError(f"{statistic.name} needs human ratings, and this study has none.")
        return statistic

    def chosen(self, named: Several) -> list[Statistic]:
        if named is None:
            return self.statistics
        return list(map(self.statistic, as_list(named)))

    def row(self, dimension: str | None) -> str:
        """A dimension's name as the tables have it; the mean by default."""
        summaries = {fold(row): row for row in self.scorer.members if row.startswith("(")}
        key = fold(dimension or MEAN)
        if key not in map(fold, self.ratings.dimensions) and f"({key})" in summaries:
            return summaries[f"({key})"]
        return summaries.get(key) or self.ratings.dimension(dimension or "")

    def counts(self) -> dict[str, int]:
        aside, whole = self.ledger.excluded["source"], self.with_unlabelled or self.ratings
        return _sizes(self.ratings) | {
            "unlabelled_items": len(whole.items) - len(self.ratings.items),
            "excluded": len(aside),
            "excluded_predictions": int((aside == "models").sum()),
        }

    @cached_property
    def rankings(self) -> list[Ranking]:
        found = rankings(self.judging, self.statistics)
        self._rankings.update({(ranking.statistic, MEAN): ranking for ranking in found})
        return found

    def ranking(self, statistic: Named | None = None, dimension: str | None = None) -> Ranking:
        key = self.statistic(statistic), self.row(dimension)
        if key not in self._rankings:
            [self._rankings[key]] = rankings(self.judging, [key[0]], key[1])
        return self._rankings[key]

    @cached_property
    def _rankings(self) -> dict[tuple[Statistic, str], Ranking]:
        return {}

    def subset(self, **attributes: Any) -> Self:
        """The same study on the items with these attribute values; a list allows several."""
        narrow = self.changed(ratings=_having(self.ratings, attributes))
        whole = self.with_unlabelled and _having(self.with_unlabelled, attributes)
        return replace(narrow, with_unlabelled=whole)

    def fully_rated(self) -> Self:
        """The same study on the items that every human rated, on every dimension."""
        if not (keep := fully_rated(self.ratings)).any():
            raise InputError("No item was rated by every human on every dimension.")
        return self.changed(ratings=self.ratings.where(keep))

    def at_level(
        self, attribute: str | None, resample: system_level.Resampled | None = None
    ) -> Self:
        """The same study on an attribute's means, such as systems'; with None, on single items."""
        name = attribute and self.ratings.items.name_of(attribute)
        scorer = system_level.at_level(self.scorer, name, resample or self.spec.resample)
        return replace(self, scorer=scorer, parts={})

    def changed(self, **changes: Any) -> Self:
        """Other ratings are a study of their own, without this one's unlabelled items."""
        whole = None if "ratings" in changes else self.with_unlabelled
        return replace(self, scorer=self.scorer.changed(**changes), parts={}, with_unlabelled=whole)

    @property
    def basis(self) -> str:
        """What this study's results rest on: its settings, and its files' hashes."""
        return self.spec.model_dump_json() + "".join(file["sha256"] for file in self.ledger.files)

    @property
    def inputs(self) -> list[Path]:
        files = [self.path.parent / path for path in self.ledger.paths] if self.path else []
        return [*files, *filter(None, [self.path])]

    def by(self, attribute: str, analysis: Callable[[Self], pd.DataFrame]) -> pd.DataFrame:
        """An analysis repeated for each value of an item attribute."""
        name = self.ratings.items.name_of(attribute)
        values = sorted(self.ratings.items.values(name).unique(), key=natural)
        if len(values) > MAX_SUBGROUPS:
            raise InputError(f"{name} has {len(values):,} values; the limit is {MAX_SUBGROUPS}.")
        tables = {(name, value): analysis(self.subset(**{name: value})) for value in values}
        table = pd.concat(tables, names=["attribute", "subgroup"])
        return table.reset_index([0, 1]).reset_index(drop=True)


def _having(ratings: Ratings, attributes: Mapping[str, Any]) -> Ratings:
    keep = np.ones(len(ratings.items), bool)
    for name, wanted in attributes.items():
        values = ratings.items.values(name)
        chosen = list(map(str, as_list(wanted)))
        known = values.unique().sort()
        if unknown := sorted(set(chosen) - set(known)):
            raise InputError(f"No item has {name} {unknown[0]!r}. {suggest(unknown[0], known)}")
        keep &= values.is_in(chosen).to_numpy()
    if not keep.any():
        raise InputError(f"No item has all of {attributes}.")
    return ratings.where(keep)


def has_models(study: StudyData) -> bool:
    return bool(study.ratings.runs)


def fully_rated(ratings: Ratings) -> Mask:
    full = np.full(len(ratings.items), bool(ratings.humans))
    for panel in ratings.humans.values():
        full &= np.isin(np.arange(len(full)), panel.item[panel.sizes == len(ratings.raters)])
    return full


def _sizes(ratings: Ratings) -> dict[str, int]:
    """The sizes that a paper states."""
    rated = np.zeros(len(ratings.items), bool)
    predictions = 0
    for values in ratings.outputs.get("rating", {}).values():
        rated |= ~np.isnan(values).all(axis=0)
        predictions += int(np.count_nonzero(~np.isnan(values)))
    clusters = [ratings.items.values(name).n_unique() for name in ratings.clusters]
    models = {levels[ratings.factors[0]] for levels in ratings.configurations}
    return {
        "items": len(ratings.items),
        "clusters": min(clusters, default=len(ratings.items)),
        "dimensions": len(ratings.dimensions),
        "raters": len(ratings.raters),
        "ratings": sum(len(panel.value) for panel in ratings.humans.values()),
        "fully_rated_items": int(fully_rated(ratings).sum()),
        "unpredicted_items": int((~rated).sum()),
        "models": len(models),
        "configurations": len(ratings.configurations),
        "predictions": predictions,
    }
