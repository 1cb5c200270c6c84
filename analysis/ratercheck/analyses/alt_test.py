"""The alternative annotator test of Calderon, Reichart and Dror (2025)."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ratercheck.analyses.analysis import Analysis, Results, ResultTable
from ratercheck.analyses.data import StudyData
from ratercheck.analyses.frames import beside_factors, frame
from ratercheck.base.arrays import Floats
from ratercheck.base.errors import InputError
from ratercheck.base.reasons import Note
from ratercheck.base.tables import Panel
from ratercheck.plotting.layout import forest
from ratercheck.plotting.plots import Plot
from ratercheck.reading.spec import AltTest
from ratercheck.resampling.multiplicity import false_discovery_rate
from ratercheck.scoring.scorer import MEAN, Failures, Request, Scorer
from ratercheck.scoring.targets import FAILED, HeldOut, answers, best_constant
from ratercheck.statistics.registry import STATISTICS

MIN_ITEMS = 30
PASS = 0.5
COLUMNS = ("winning_rate", "advantage", "passes", "n_humans", "note")


def alt_test(study: StudyData) -> pd.DataFrame:
    """As published, except that a pass must also survive counting absent rows as failures."""
    scorer, ratings, rows = study.scorer, study.ratings, []
    if scorer.level:
        raise InputError("The alternative annotator test is on single items, not on a level.")
    epsilon = (study.spec.alt_test or AltTest()).epsilon
    allowance = beside_factors("epsilon", ratings.factors)
    for number, levels in enumerate(ratings.configurations):
        if ratings.runs_of[number][0] in ratings.unscaled:
            continue
        found = strict = _by_dimension(scorer, number, scorer.failures, epsilon)
        if scorer.lacks_rows(number):
            strict = _by_dimension(scorer, number, "absent", epsilon)
        for name, (rate, advantage, humans) in found.items():
            # A mean of winning rates is no test: passing on one dimension cannot excuse another.
            own = scorer.dimensions if name == MEAN else [name]
            passes, note = all(min(found[n][0], strict[n][0]) >= PASS for n in own), ""
            if np.isnan(rate):
                note = f"no human shares {MIN_ITEMS} items with another"
            elif rate >= PASS and not all(found[n][0] >= PASS for n in own):
                note = "it does not pass on every dimension"
            elif rate >= PASS and not passes:
                note = str(Note.ABSENT_ROWS)
            row = dict(zip(COLUMNS, (rate, advantage, passes, humans, note), strict=True))
            rows.append({**levels, "dimension": name, allowance: epsilon, **row})
    return frame(rows, ratings.factors, "dimension", allowance, COLUMNS)


def _by_dimension(
    scorer: Scorer, configuration: int, failures: Failures, epsilon: float
) -> dict[str, Floats]:
    ratings, found = scorer.ratings, {}
    everything = np.ones(len(ratings.items), bool)
    for name, panel in ratings.humans.items():
        scale = ratings.dimensions[name].scale
        request = Request(ratings, configuration, name, STATISTICS["rmse"], everything, failures)
        # An answer that is none of the labels matches nobody.
        no_skill = best_constant(request) if scale.ordered else scale.invalid
        runs = answers(request)
        runs = np.where(runs == FAILED, no_skill, runs)
        found[name] = np.mean([_test(panel, run, scale.ordered, epsilon) for run in runs], axis=0)
    if found:
        found[MEAN] = np.mean([found[name] for name in scorer.members[MEAN]], axis=0)
    return found


def _test(panel: Panel, predicted: Floats, numeric: bool, epsilon: float) -> tuple[float, ...]:
    """The winning rate, the advantage probability, and the number of humans tested."""
    held = HeldOut.of(panel, "pairs", ~np.isnan(predicted))
    others, human = held.pair.sides
    keys, rating = np.unique(held.pair.item * panel.n_raters + held.rater, return_inverse=True)
    human_loss, model_loss = (
        np.bincount(rating, (own - others) ** 2 if numeric else own != others, len(keys))
        for own in (human, predicted[held.pair.item])
    )
    tied = np.isclose(human_loss, model_loss, rtol=1e-12, atol=0)
    model_wins, human_wins = tied | (model_loss < human_loss), tied | (human_loss < model_loss)
    rater, p, advantages = keys % panel.n_raters, [], []
    for own in (rater == r for r in np.flatnonzero(np.bincount(rater) >= MIN_ITEMS)):
        lead = human_wins[own] - 1.0 * model_wins[own]
        error = max(lead.std(ddof=1) / np.sqrt(len(lead)), 1e-100)
        p.append(stdtr(len(lead) - 1, (lead.mean() - epsilon) / error))
        advantages.append(model_wins[own].mean())
    if not p:
        return np.nan, np.nan, 0
    return np.mean(false_discovery_rate(p, "by") <= 0.05), np.mean(advantages), len(p)


def _figure(results: Results) -> list[Plot]:
    if not len(rows := results.rows("alt_test", dimension=MEAN)):
        return []
    rows = results.styles.styled(rows)
    rows = rows.assign(estimate=rows.winning_rate, low=None, high=None, row_filled=rows.passes)
    caption = "Winning rates in the alternative annotator test. A model passes at the dashed line."
    label = "Winning rate"
    if len(results.study.ratings.dimensions) > 1:
        label = "Mean winning rate"
        caption += " These are means; only filled markers pass on every dimension."
    return forest("alt-test", caption, rows, label, {PASS: "--", 0.0: "-", 1.0: "-"})


ANALYSIS = Analysis(
    "alt-test",
    "comparisons",
    tables=[ResultTable(alt_test, lambda study: study.spec.alt_test, even_if_empty=True)],
    figures={"alt_test": _figure},
    columns=COLUMNS,
)
