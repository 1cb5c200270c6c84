"""One statistic, with its interval, for one table of ratings."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ratercheck.analyses.bands import koo_li
from ratercheck.base.arrays import Floats, Ints
from ratercheck.base.errors import InputError, counted
from ratercheck.base.limits import MAX_ITEMS, MAX_RESAMPLES
from ratercheck.base.scale import Scale, as_number
from ratercheck.base.tables import Pair, Panel, Table, levels
from ratercheck.reading import layouts
from ratercheck.reading.matrix import read_clusters, read_matrix
from ratercheck.resampling.classical import NO_F_INTERVAL, f_interval
from ratercheck.resampling.design import Design
from ratercheck.resampling.draws import Interval
from ratercheck.resampling.engine import Cell, evaluate
from ratercheck.statistics import registry
from ratercheck.statistics.registry import Statistic

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Agreement:
    """An estimate from the original data, and its interval. NaN comes with a `note`.

    Attributes
    ----------
    statistic, label : str
        Its name in `STATISTICS`, and as a paper prints it.
    estimate, low, high, confidence : float
    method : str
        Of the interval.
    n_items, n_clusters, n_raters, n_missing : int
        What was used, and how many ratings were missing.
    resamples, n_undefined, seed : int
        How many resamples were drawn, and in how many the statistic was undefined.
    note : str
    fixed_low, fixed_high : float
        For an ICC(A,·), the interval for these raters alone.

    Examples
    --------
    >>> result = agreement([[1, 2], [2, 2], [4, 5], [5, 7], [7, 6], [8, 10]], "ccc")
    >>> round(result.estimate, 2), result.n_items
    (0.88, 6)
    """

    statistic: str
    label: str
    estimate: float
    low: float
    high: float
    confidence: float
    method: str
    n_items: int
    n_clusters: int
    n_raters: int
    n_missing: int
    resamples: int
    n_undefined: int
    seed: int
    note: str
    fixed_low: float = math.nan  # of an ICC(A,·), for these raters alone
    fixed_high: float = math.nan

    @property
    def interpretation(self) -> str:
        """What the statistic measures and ignores and, for an ICC, the interval's bands.

        Returns
        -------
        str

        Examples
        --------
        >>> result = agreement([[1, 2], [2, 2], [4, 5], [5, 7], [7, 6], [8, 10]], "ccc")
        >>> result.interpretation
        'CCC is how closely ratings fall on the line of equality.'
        """
        statistic = registry.STATISTICS[self.statistic]
        text = f"{self.label} {statistic.meaning}."
        if statistic.family == "icc" and (band := koo_li(self.low, self.high)):
            text += f" By Koo and Li's (2016) bands the interval shows {band} reliability."
        return text

    def to_frame(self) -> "pd.DataFrame":
        """The result as a table.

        Returns
        -------
        pandas.DataFrame
            One row, with a column for each attribute.

        Examples
        --------
        >>> result = agreement([[1, 2], [2, 2], [4, 5], [5, 7], [7, 6], [8, 10]], "ccc")
        >>> result.to_frame()[["label", "estimate"]].round(2)
          label  estimate
        0   CCC      0.88
        """
        import pandas as pd

        return pd.DataFrame([asdict(self)])

    def __repr__(self) -> str:
        text = f"{self.label} = {self.estimate:.3f}"
        if not math.isnan(self.low):
            text += f" ({self.confidence * 100:g}% CI {self.low:.3f} to {self.high:.3f}"
            if not math.isnan(self.fixed_low):
                text += f" for raters like these, {self.fixed_low:.3f} to {self.fixed_high:.3f}"
                text += " for these alone"
            text += ")"
        text += f", {counted(self.n_items, 'item')} × {counted(self.n_raters, 'rater')}"
        if self.n_clusters != self.n_items:
            text += f", in {self.n_clusters:,} clusters"
        return f"{text}; {self.note}" if self.note else text


def agreement(
    ratings: Any,
    statistic: str = "icc_c_1",
    *,
    item: str | Sequence[str] | None = None,
    rater: str | None = None,
    rating: str | None = None,
    clusters: Any = None,
    categories: Sequence[Any] | None = None,
    weights: Any = None,
    level: str | None = None,
    resamples: int = 10_000,
    confidence: float = 0.95,
    seed: int = 0,
    tolerance: float | None = None,
    label: Any = None,
    raters: str = "random",
    interval: str = "bootstrap",
) -> Agreement:
    """How well do these raters agree?

    Parameters
    ----------
    ratings : array, nested list, pandas or polars frame, (items, raters)
        None and NaN are missing. The first column is the reference where order matters.
    statistic : str
        A name from ``ratercheck.STATISTICS``, or a paper's spelling such as ``"ICC(3,1)"``.
    item, rater, rating : str, optional
        The columns of a long frame, which has a row per rating. Raters are put in sorted order.
    clusters : (items,) or (items, crossings), optional
        What is resampled, such as each item's clinician. Several columns are crossed. For a long
        frame, the names of its columns.
    categories : sequence, optional
        The whole scale, in order. Any other rating is an error.
    weights : {"linear", "quadratic"} or (categories, categories), optional
        Partial credit for the kappas, AC1 and percent agreement. A table needs `categories`.
    level : {"nominal", "ordinal", "interval", "ratio"}, optional
        For alpha. Needed for numbers with more than two values, unless they come as a pandas
        categorical: an ordered one is ordinal, and any other nominal.
    resamples, confidence, seed
        Of the expanded percentile interval. ``resamples=0`` skips it.
    tolerance : float, optional
        For ``within_tolerance``; 1 by default.
    label : optional
        The class that precision, recall or F1 is about; by default, the mean over classes.
    raters : {"random", "fixed"}
        Whether an ICC(A,·) interval speaks for raters like these, or for these alone.
    interval : {"bootstrap", "f"}
        ``"f"`` is the classical ICC interval, which assumes independent items.

    Returns
    -------
    Agreement
        An undefined estimate or interval is NaN, with the reason in ``note``.

    Examples
    --------
    >>> agreement([[1, 2], [2, 2], [4, 5], [5, 7], [7, 6], [8, 10]], "ccc", resamples=0)
    CCC = 0.876, 6 items × 2 raters
    """
    check_resampling(resamples, confidence, seed)
    _check_choices(raters, interval)
    remarks = []
    if (item, rater, rating) != (None, None, None):
        ratings, clusters = layouts.widened(ratings, item, rater, rating, clusters)
        if registry.lookup(statistic).panel is None:
            remarks.append(f"the reference is {ratings.columns[0]}")
    else:
        layouts.refuse_other_layouts(ratings)
    declared_level, declared_order = layouts.declared(ratings)
    if registry.lookup(statistic).name == "alpha":
        level = level or declared_level
    matrix, scale, n_missing = read_matrix(
        ratings, declared_order if categories is None else categories
    )
    if item is None:
        remarks += layouts.doubts(matrix)
    chosen, scale = _choose(statistic, matrix, scale, weights, level, tolerance, label)
    if raters == "fixed":
        chosen = chosen.for_these_raters()
    codes = read_clusters(clusters, len(matrix))
    classical = interval.lower() == "f"
    if classical and codes:
        raise InputError("The F interval ignores clusters. Leave out clusters or interval='f'.")
    resamples = 0 if classical else resamples
    if resamples:  # rows have no ids, so only their content can make draws independent of order
        order = _order_by_content([*matrix.T, *codes])
        matrix, codes = matrix.take(order, axis=0), tuple(code[order] for code in codes)
    table = _table(chosen, matrix, n_missing)
    design = Design(
        len(table), tuple(_renumber(code[table.item]) for code in codes), resamples, seed
    )
    if len(table) < len(matrix):
        table = replace(table, item=np.arange(len(table)))
    wanted = [chosen, chosen.for_these_raters()] if chosen.fixed_raters and resamples else [chosen]
    [[draws, *for_these]] = evaluate(design, wanted, [Cell([table] if len(table) else [], scale)])
    fixed = [limit for d in for_these for limit in _limits(d.interval(confidence))]
    result = draws.interval(confidence)
    low, high, method = result.low, result.high, "expanded percentile" if resamples else "none"
    if classical:
        (low, high), method = f_interval(chosen, table.panel(), confidence), "F"
        if math.isnan(low) and result.estimate < 1:
            remarks.append(NO_F_INTERVAL)
    if unused := len(matrix) - len(table):
        remarks.append(f"{unused:,} of {len(matrix):,} items had too few ratings")
    used = result.n_items, result.n_clusters, matrix.shape[1], n_missing
    drawn = resamples, int(np.isnan(draws.values).sum()), seed
    limits, note = (low, high, confidence, method), "; ".join(filter(None, [result.note, *remarks]))
    return Agreement(
        chosen.name, chosen.label, result.estimate, *limits, *used, *drawn, note, *fixed
    )


def _order_by_content(columns: list[Any]) -> Ints:
    """np.lexsort, which is far slower than one sort where the last column has no ties."""
    if (np.diff(np.sort(columns[-1])) > 0).all():
        return np.argsort(columns[-1])
    return np.lexsort(columns)


def _limits(interval: Interval) -> tuple[float, float]:
    return interval.low, interval.high


def check_resampling(resamples: Any, confidence: Any, seed: Any) -> None:
    if not isinstance(resamples, int | np.integer) or not 0 <= resamples <= MAX_RESAMPLES:
        raise InputError(
            f"resamples must be a whole number from 0 to {MAX_RESAMPLES:,}, not {resamples!r}."
        )
    if not isinstance(confidence, float) or not 0 < confidence < 1:
        raise InputError(f"confidence must lie between 0 and 1, such as 0.95, not {confidence!r}.")
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed must be a whole number of 0 or more, not {seed!r}.")


def _check_choices(raters: str, interval: str) -> None:
    if raters not in ("random", "fixed"):
        raise InputError(f"raters must be 'random' or 'fixed', not {raters!r}.")
    if interval not in ("bootstrap", "f", "F"):
        raise InputError(f"interval must be 'bootstrap' or 'f', not {interval!r}.")


def _choose(
    name: str,
    matrix: Floats,
    scale: Scale,
    weights: Any,
    level: str | None,
    tolerance: float | None,
    label: Any,
) -> tuple[Statistic, Scale]:
    base, (n, k) = registry.lookup(name), matrix.shape
    if n > MAX_ITEMS:
        raise InputError(f"ratings has {n:,} rows; the limit is {MAX_ITEMS:,}.")
    if base.against == "nobody" and base.name != "mean":
        raise InputError(f"{base.name} is computed from a capability study. Use load_study.")
    if (k < 2 and base.name != "mean") or (k > 2 and base.panel is None):
        wanted = "two or more" if base.panel else "exactly two (reference, then candidate)"
        raise InputError(f"ratings has {k} column(s), but {base.name} needs {wanted}.")
    if not isinstance(weights, str | None) and not (scale.labels and scale.ordered):
        raise InputError("A table of weights needs categories, in the order of its rows.")
    if base.name == "alpha":
        level = level or _evident_level(matrix, scale)
    elif base.needs == "labels" and not scale.labels:
        scale = _observed_scale(matrix)
    if base.name == "auc" and levels(matrix[~np.isnan(matrix[:, 0]), 0]).max(initial=0) > 1:
        raise InputError("auc needs a reference with two values. For more, use c_index.")
    options = {"weights": weights, "level": level, "tolerance": tolerance, "label": label}
    return registry.variant(name, scale, **options), scale


def _evident_level(matrix: Floats, scale: Scale) -> str:
    """Words are nominal, and on two values all levels agree. Anything else would be a guess."""
    words = any(math.isnan(as_number(label)) for label in scale.labels)
    if words or levels(matrix[~np.isnan(matrix)]).max(initial=0) < 2:
        return "nominal"
    raise InputError(
        "Alpha depends on what the numbers mean, so give level: 'nominal' for codes, 'ordinal' "
        "for ordered grades, or 'interval' for scores whose distances count."
    )


def _observed_scale(matrix: Floats) -> Scale:
    values = matrix[~np.isnan(matrix)]
    level = levels(values)
    points = np.zeros(level.max(initial=0) + 1)
    points[level] = values
    return Scale.of_categories([f"{point:.15g}" for point in points], ordered=True)


def _table(statistic: Statistic, matrix: Floats, n_missing: int) -> Table:
    """The rows that the statistic can use."""
    item = np.arange(len(matrix))
    if statistic.panel is None:
        pair = Pair(item, *matrix.T)
        if n_missing:
            pair = pair.where(~(np.isnan(pair.reference) | np.isnan(pair.candidate)))
        return pair
    panel = Panel.from_matrix(matrix, item)
    if n_missing:
        panel = panel.with_at_least(statistic.fewest_ratings or panel.raters_used)
    return panel


def _renumber(codes: Ints) -> Ints:
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
