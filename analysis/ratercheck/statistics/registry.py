"""Every statistic, registered once. Tables, figures and the common tests read this list."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from ratercheck.base.arrays import Floats
from ratercheck.base.errors import InputError, suggest
from ratercheck.base.scale import Scale, as_number
from ratercheck.statistics import (
    alpha,
    classification,
    components,
    labels,
    measurement,
    moments,
    ranks,
)
from ratercheck.statistics.components import Components
from ratercheck.statistics.weights import Options, Setting, Weights

Summary = Callable[[Sequence[Any], Setting], Callable[[Weights], Any]]
Method = tuple[Summary, Callable[[Any], Floats]]
LEVELS = ("nominal", "ordinal", "interval", "ratio")


@dataclass(frozen=True)
class Statistic:
    """A formula on a summary of weighted sums, and what readers need to know about it.

    Statistics that name the same summary share one pass over the weights.
    """

    name: str
    label: str
    family: str
    citation: str  # a key in the report's bibliography
    pair: Method | None = None  # for a reference and a candidate
    panel: Method | None = None  # for any number of raters
    needs: Literal["numbers", "order", "labels"] = "numbers"
    better: Literal["higher", "lower", "nearer zero"] = "higher"
    range: tuple[float, float] = (-1.0, 1.0)
    no_skill: float | None = 0.0  # its value for unrelated ratings, where that is a constant
    fewest_ratings: int | None = 2  # per item; None for one from every rater
    against: Literal["mean", "each", "nobody"] = "mean"  # the reference, in a study
    reads: str = "rating"  # which of a model's outputs it scores
    ranked: Literal["apart", "together"] | None = None
    skewed: bool = False  # a mean of squares or sizes, whose interval is set on the log scale
    unit_power: int = 0  # 1 if it is in the scale's points, 2 if in their square
    fixed_raters: Method | None = None  # in place of `panel`, to speak for these raters alone
    accepts: tuple[str, ...] = ()
    options: Options = field(default_factory=Options)
    ratio_of: tuple[str, str] | None = None
    meaning: str = ""

    def __hash__(self) -> int:
        return hash(self.name)  # quicker than all fields, which equality compares

    @property
    def noun(self) -> str:
        """The label as it stands inside a sentence."""
        first = self.label.split()[0]
        if first.isalpha() and first.istitle():
            return self.label[0].lower() + self.label[1:]
        return self.label

    @property
    def scale_free(self) -> bool:
        """Whether it can set a metric such as BLEU against ratings."""
        return self.family == "rank" or self.pair == (moments.moments, moments.pearson)

    @property
    def ignores_offsets(self) -> bool:
        """Whether a rater who is always higher or lower can still score perfectly."""
        if self.reads != "rating":
            return False
        return self.scale_free or self.name.startswith(("icc_c", "icc_q", "sem_consistency"))

    @property
    def rewards_caution(self) -> bool:
        """Whether a middling constant can score better on an item than a real answer would."""
        if self.no_skill is not None or self.better == "nearer zero":
            return False
        if self.needs == "labels":
            return bool(self.options.weights)
        return self.family in ("error", "share")

    def for_these_raters(self) -> "Statistic":
        """The same estimate, with an interval that does not allow for the sampling of raters."""
        return replace(self, panel=self.fixed_raters or self.panel, fixed_raters=None)

    def possible(self, low: float, high: float) -> tuple[float, float]:
        """The least and the most that it can be for ratings from `low` to `high`."""
        if not self.unit_power:
            return self.range
        if self.against == "nobody":
            return low, high
        most = (high - low) ** self.unit_power
        if self.name == "sdc" or self.name.endswith("_limit"):  # multiples of a standard deviation
            most *= 1 + math.sqrt(2) * measurement.Z
        if self.family == "variance":  # at its largest, half the ratings lie at each end
            most /= 4
        return max(self.range[0], -most), most

    def merit(self, values: Any) -> Any:
        """The values, turned so that more is better."""
        if self.better == "higher":
            return values
        return -abs(values) if self.better == "nearer zero" else -values


def _as_is(values: Floats) -> Floats:
    return values


def _icc(
    form: str, summary: Summary, formula: Callable[[Components], Floats], meaning: str
) -> Statistic:
    def on_pair(m: moments.Moments) -> Floats:
        parts = m.components(within=form[0] in "CQ")
        return formula(parts.one_way() if form[0] == "1" else parts)

    statistic = Statistic(
        f"icc_{form[0].lower()}_{form[2]}", f"ICC({form})", "icc", "mcgraw1996",
        (moments.moments, on_pair), (summary, formula), range=(-math.inf, 1.0),
        fewest_ratings=1, meaning=meaning,
    )  # fmt: skip
    return _over_raters(statistic) if form[0] == "A" else statistic


def _over_raters(statistic: Statistic) -> Statistic:
    """A statistic of variance components, made to speak for raters like these."""
    assert statistic.panel
    summary, formula = statistic.panel
    sampled = summary, lambda parts: formula(parts.with_sampled_raters())
    return replace(statistic, panel=sampled, fixed_raters=statistic.panel)


def _error(name: str, label: str, method: Method, power: int, meaning: str) -> Statistic:
    return Statistic(
        name, label, "error", "willmott2005", method, better="lower", range=(0.0, math.inf),
        no_skill=None, skewed=True, unit_power=power, meaning=meaning,
    )  # fmt: skip


def _in_points(
    name: str, label: str, of_pair: Callable[..., Floats], panel: Method, meaning: str
) -> Statistic:
    error = _error(name, label, (measurement.differences, of_pair), 1, meaning)
    return replace(error, citation="devet2006", panel=panel)


def _limit(side: str, formula: Callable[..., Floats]) -> Statistic:
    return Statistic(
        f"{side}_limit", f"{side.title()} limit of agreement", "error", "bland1999",
        (measurement.differences, formula), better="nearer zero", range=(-math.inf, math.inf),
        no_skill=None, unit_power=1,
        meaning=f"is the {side} end of the range that holds 95% of differences from the reference",
    )  # fmt: skip


def _rank(name: str, label: str, citation: str, method: Method, meaning: str) -> Statistic:
    return Statistic(
        name, label, "rank", citation, method, needs="order", ranked="apart", meaning=meaning
    )


def _label(name: str, label: str, citation: str, method: Method, meaning: str) -> Statistic:
    return Statistic(
        name, label, "kappa", citation, method, method, "labels", range=(-math.inf, 1.0),
        against="each", accepts=("weights",), meaning=meaning,
    )  # fmt: skip


def _class(name: str, label: str, formula: Callable[..., Floats], meaning: str) -> Statistic:
    per_class = name in ("precision", "recall", "f1")
    return Statistic(
        name, label, "classification", "sokolova2009", (classification.classes, formula),
        needs="labels", range=(0.0, 1.0), no_skill=None, against="each", reads="answer",
        accepts=("label",) if per_class else (), meaning=meaning,
    )  # fmt: skip


def _score(name: str, label: str, reads: str, meaning: str) -> Statistic:
    return Statistic(
        name, label, "mean", "", panel=(_ROW_MEAN, _as_is), range=(-math.inf, math.inf),
        no_skill=None, fewest_ratings=1, against="nobody", reads=reads, unit_power=1,
        meaning=meaning,
    )  # fmt: skip


def _variance(part: str, summary: Summary) -> Statistic:
    method = summary, lambda c: getattr(c, part) * c.unit
    score = _score(f"variance_{part}", part, "rating", "")
    return _over_raters(
        replace(score, family="variance", panel=method, against="mean", unit_power=2)
    )


_SQUARED = moments.mean_of(moments.squared_error)
_ROW_MEAN = moments.mean_of(moments.row_mean)
_TOLERANCE = moments.mean_of(moments.share_within_tolerance), _as_is
_CONCORDANCE = ranks.pair_counts, ranks.c_index
_OFFSET = "ignores a rater who is always higher or lower"
_SHARE: dict[str, Any] = {"family": "share", "range": (0.0, 1.0), "no_skill": None}
_CHANCE = "is agreement on labels beyond what"

# fmt: off
STATISTICS = {s.name: s for s in [
    _icc("1,1", components.one_way, components.icc_consistency,
         "is the reliability of one rating when raters are not told apart; offsets count as error"),
    _icc("C,1", components.two_way, components.icc_consistency,
         f"is the consistency of single ratings; it {_OFFSET}"),
    _icc("A,1", components.two_way, components.icc_agreement,
         "is the absolute agreement of single ratings; a constant offset counts as error"),
    _icc("1,k", components.one_way, components.icc_consistency_of_mean,
         "is the reliability of the raters' mean when raters are not told apart"),
    _icc("C,k", components.two_way, components.icc_consistency_of_mean,
         f"is the consistency of the raters' mean, not of one rating; it {_OFFSET}"),
    _icc("A,k", components.two_way, components.icc_agreement_of_mean,
         "is the absolute agreement of the raters' mean, not of one rating"),
    replace(_icc("Q,k", components.two_way, components.icc_of_uneven_mean,
                 "is the consistency of the raters' plain mean when items have different raters"),
            citation="tenhove2024"),
    Statistic("ccc", "CCC", "correlation", "lin1989", (moments.moments, moments.ccc),
              meaning="is how closely ratings fall on the line of equality"),
    Statistic("pearson", "Pearson's r", "correlation", "pearson1895",
              (moments.moments, moments.pearson),
              meaning="is linear association; it ignores both offset and spread"),
    _rank("spearman", "Spearman's rho", "spearman1904", (ranks.ranks_by_rater, ranks.spearman),
          "is the correlation of ranks; it ignores everything but order"),
    _rank("kendall", "Kendall's tau-b", "kendall1945", (ranks.pair_counts, ranks.kendall),
          "is how much more often two items are ordered alike than unalike"),
    replace(_rank("c_index", "C-index", "harrell1982", _CONCORDANCE,
                  "is the chance of ordering two items as the reference does"),
            range=(0.0, 1.0), no_skill=0.5),
    replace(_rank("pairwise_accuracy", "Pairwise accuracy", "deutsch2023",
                  (ranks.pair_counts, ranks.pairwise_accuracy),
                  "is the share of pairs of items that are ordered alike, or tied by both"),
            range=(0.0, 1.0), no_skill=None),
    replace(_rank("kendall_w", "Kendall's W", "kendall1939",
                  (ranks.ranks_by_rater, ranks.kendall_w), "is how alike the raters' rankings are"),
            panel=(ranks.ranks_by_rater, ranks.kendall_w), range=(0.0, 1.0), no_skill=None,
            fewest_ratings=None),
    _error("mse", "MSE", (_SQUARED, _as_is), 2, "is the mean squared error"),
    _error("rmse", "RMSE", (_SQUARED, np.sqrt), 1,
           "is the root mean squared error, in scale points"),
    _error("mae", "MAE", (moments.mean_of(moments.absolute_error), _as_is), 1,
           "is the mean size of the error, in scale points"),
    Statistic("bias", "Bias", "error", "bland1986", (moments.mean_of(moments.error), _as_is),
              better="nearer zero", range=(-math.inf, math.inf), no_skill=None, unit_power=1,
              meaning="is how far above the reference the ratings lie on average"),
    _in_points("sem", "SEM", measurement.sem_of_pair, (components.one_way, measurement.sem),
               "is the standard error of one rating, in scale points; offsets count as error"),
    _in_points("sem_consistency", "SEM for consistency", measurement.consistency_sem_of_pair,
               (components.two_way, measurement.sem),
               f"is the standard error of one rating, in scale points; it {_OFFSET}"),
    _in_points("sdc", "SDC", measurement.sdc_of_pair, (components.one_way, measurement.sdc),
               "is the smallest change between two ratings that error alone seldom gives"),
    _limit("lower", measurement.lower_limit),
    _limit("upper", measurement.upper_limit),
    Statistic("within_tolerance", "Agreement within tolerance", citation="tinsley1975",
              pair=_TOLERANCE, panel=_TOLERANCE, accepts=("tolerance",), **_SHARE,
              meaning="is the share of ratings no further apart than the tolerance"),
    replace(_label("percent_agreement", "Percent agreement", "gwet2014",
                   (moments.mean_of(labels.row_agreement), _as_is),
                   "is the share of matching labels, with no correction for chance"), **_SHARE),
    _label("cohen_kappa", "Cohen's kappa", "cohen1960",
           (labels.labels_by_rater, labels.cohen_kappa),
           f"{_CHANCE} each rater's own label shares would give"),
    replace(_label("fleiss_kappa", "Fleiss' kappa", "fleiss1971",
                   (labels.labels_together, labels.fleiss_kappa),
                   f"{_CHANCE} the raters' common label shares would give"), fewest_ratings=1),
    replace(_label("ac1", "Gwet's AC1", "gwet2008", (labels.labels_together, labels.ac1),
                   f"{_CHANCE} guessing would give; unlike kappa it stays high for rare labels"),
            fewest_ratings=1, no_skill=None),
    replace(_label("brennan_prediger", "Brennan–Prediger", "brennan1981",
                   (labels.labels_together, labels.brennan_prediger),
                   f"{_CHANCE} choosing each label equally often would give"), no_skill=None),
    replace(_label("specific_agreement", "Specific agreement", "cicchetti1990",
                   (labels.pairs_by_label, classification.recall),
                   "is the chance that a second rater chooses a label, given that one did"),
            accepts=("label",), **_SHARE),
    replace(_label("alpha", "Krippendorff's alpha", "krippendorff2011",
                   (alpha.alpha_by_value, _as_is),
                   "is one minus the ratio of observed to expected disagreement"),
            family="alpha", accepts=("level",)),
    replace(_class("accuracy", "Accuracy", _as_is, "is the share of right answers"),
            pair=(moments.mean_of(classification.is_right), _as_is)),
    _class("balanced_accuracy", "Balanced accuracy", classification.recall,
           "is the mean over classes of the share found; a constant answer scores chance"),
    _class("precision", "Precision", classification.precision,
           "is how often a predicted class is right"),
    _class("recall", "Recall", classification.recall, "is how often a true class is found"),
    _class("f1", "F1", classification.f1, "is the harmonic mean of precision and recall"),
    replace(_class("mcc", "MCC", classification.mcc,
                   "is the correlation between predicted and true classes"),
            range=(-1.0, 1.0), no_skill=0.0, citation="gorodkin2004"),
    replace(_rank("auc", "AUC", "hanley1982", _CONCORDANCE,
                  "is the chance that a positive item gets the higher probability"),
            range=(0.0, 1.0), no_skill=0.5, against="each", reads="probability"),
    _score("mean", "Mean score", "rating", "is the mean of the scores"),
    _score("raw_credit", "Raw credit", "raw", "is the mean credit for the answer alone"),
    _score("verified_credit", "Verified credit", "verified",
           "is the mean credit once the answer's rationale has been judged"),
    replace(_score("retention", "Credit retention", "verified", "is verified over raw credit"),
            ratio_of=("verified_credit", "raw_credit")),
]}
# fmt: on
VARIANCES = {
    "one-way": [_variance(part, components.one_way) for part in ("item", "residual")],
    "two-way": [_variance(part, components.two_way) for part in ("item", "rater", "residual")],
}


def _plain(name: str) -> str:
    return re.sub(r"['’]s\b|[\W_]+", "", name.casefold())


_SPELLINGS = {_plain(text): s.name for s in STATISTICS.values() for text in (s.name, s.label)} | {
    **{
        f"icc{number}{raters}": f"icc_{kind}_{raters or 1}"
        for number, kind in ("11", "2a", "3c")
        for raters in ("", "1", "k")
    },
    **dict.fromkeys(["kappa", "cohenskappa"], "cohen_kappa"),
    **dict.fromkeys(["pabak", "bp"], "brennan_prediger"),
    **dict.fromkeys(["ac2", "gwetac2"], "ac1"),
    **dict.fromkeys(["tau", "taub", "kendalltau"], "kendall"),
}


def find(name: str) -> Statistic | None:
    """The registered statistic for its name or for a paper's spelling, such as ICC(3,1)."""
    return STATISTICS.get(_SPELLINGS.get(_plain(name), name))


def lookup(name: str) -> Statistic:
    if not (statistic := find(name)):
        raise InputError(f"Unknown statistic {name!r}. {suggest(name, STATISTICS)}")
    return statistic


def variant(name: str, scale: Scale, **given: Any) -> Statistic:
    """A statistic with its options checked against the scale and shown in its label."""
    statistic = lookup(name)
    given = {key: value for key, value in given.items() if value is not None}
    if unknown := sorted(given.keys() - statistic.accepts):
        takes = " or ".join(statistic.accepts) or "no options"
        raise InputError(f"{statistic.name} takes {takes}, not {unknown[0]!r}. Leave it out.")
    if _plain(name).endswith("ac2") and "weights" not in given:
        raise InputError("AC2 is AC1 with weights. Give weights: linear or quadratic.")
    if statistic.name == "alpha":
        of_labels = "ordinal" if scale.ordered else "nominal"
        statistic = _alpha_at(given.setdefault("level", of_labels if scale.labels else "interval"))
    if statistic.name == "within_tolerance":
        tolerance = given.setdefault("tolerance", 1)
        if isinstance(tolerance, str) and as_number(tolerance) >= 0:
            tolerance = given["tolerance"] = float(tolerance)
        if not isinstance(tolerance, int | float) or not 0 <= tolerance < math.inf:
            raise InputError(f"tolerance must be a number of 0 or more, not {tolerance!r}.")
    if "weights" in given:
        given["weights"] = _checked_weights(given["weights"], scale)
    if "label" in given and (label := str(given["label"])) not in scale.names:
        raise InputError(f"{label!r} is not on the scale. {suggest(label, scale.names)}")
    if "label" in given:
        given["label"] = str(given["label"])
    _check_order(statistic, scale, weighted=isinstance(given.get("weights"), str))
    if not given:
        return statistic
    label = "Gwet's AC2" if statistic.name == "ac1" else statistic.label
    options = Options(**given)
    return replace(statistic, options=options, label=f"{label} ({options})")


def _checked_weights(weights: Any, scale: Scale) -> str | tuple[tuple[float, ...], ...]:
    if isinstance(weights, str):
        if weights not in ("linear", "quadratic"):
            raise InputError(f"weights must be 'linear', 'quadratic' or a table, not {weights!r}.")
        return weights
    q = len(scale.points)
    try:
        table = np.array(weights, float).reshape(q, -1)
    except (TypeError, ValueError):
        table = np.empty((0, 0))
    if table.shape != (q, q):
        raise InputError(f"weights needs {q} rows of {q} numbers, one for each of {scale}.")
    within = ((table >= 0) & (table <= 1)).all()
    if not (within and (table.diagonal() == 1).all() and np.allclose(table, table.T)):
        raise InputError(
            "weights gives the credit for each two labels: from 0 to 1, the same both ways, and 1 "
            "on the diagonal. For penalties, take 1 − penalty / largest penalty."
        )
    return tuple(map(tuple, table.tolist()))


def _check_order(statistic: Statistic, scale: Scale, *, weighted: bool) -> None:
    if statistic.name == "auc" and len(scale.labels) > 2:
        raise InputError("auc needs two categories. For ordered categories use c_index.")
    unordered = not scale.ordered and statistic.name != "auc"
    if unordered and (weighted or statistic.needs != "labels"):
        raise InputError(
            f"{statistic.name} needs ordered ratings here, but the labels {scale} have no declared "
            "order. List the categories in order (in a study file, with ordered: true)."
        )


def _alpha_at(level: str) -> Statistic:
    if level not in LEVELS:
        raise InputError(f"level must be one of {', '.join(LEVELS)}, not {level!r}.")
    base = STATISTICS["alpha"]
    if level == "ordinal":
        method: Method = ranks.ranks_together, ranks.ordinal_alpha
        return replace(base, pair=None, panel=method, needs="order", ranked="together")
    if level == "nominal":
        return base
    method = (alpha.interval_alpha if level == "interval" else alpha.alpha_by_value), _as_is
    return replace(base, pair=method, panel=method, needs="numbers", against="mean")
