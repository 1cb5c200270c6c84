"""What figures plot, and that their text fits at print size."""

from itertools import combinations

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imread

from ratercheck import InputError, study_from_frames
from ratercheck.plotting import theme
from ratercheck.report.writing import compose
from tests.support import from_frames, small_frames

HUMANS, MODELS = small_frames()
STUDY = from_frames(HUMANS, MODELS[:120], contrasts=[{"factor": "model", "a": "Ash", "b": "Box"}])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def test_the_ranking_plots_estimates_and_intervals_on_the_callers_axes():
    before, ax = dict(mpl.rcParams), Figure().subplots()
    assert STUDY.plot("ranking", ax=ax) is ax
    board = STUDY.leaderboard()
    assert [label.get_text() for label in ax.get_yticklabels()] == (
        board.model + " · " + board.prompt
    ).tolist()
    drawn = {x for line in ax.lines for x in line.get_xdata()}
    drawn |= {
        x for lines in ax.collections for segment in lines.get_segments() for x in segment[:, 0]
    }
    assert {*board.estimate, *board.low, *board.high} <= drawn
    assert dict(mpl.rcParams) == before


def test_the_heatmap_prints_each_estimate_and_what_was_not_run():
    texts = [text.get_text() for text in STUDY.plot("heatmap").texts]
    assert {f"{value:.2f}" for value in STUDY.estimates("icc_c_1").estimate} < set(texts)
    assert any(text.startswith("not run") for text in texts)


@pytest.mark.parametrize(
    "kind",
    [
        "ceiling",
        "contrasts",
        "reliability",
        "robustness",
        "histograms",
        "bland_altman",
        "calibration",
        "correlations",
        "pairs",
    ],
)
def test_each_kind_plots_in_one_call(kind):
    assert all(ax.has_data() for ax in np.ravel(STUDY.plot(kind)))


def test_a_radar_leaves_room_for_negative_values():
    humans, models = HUMANS.assign(Calm=HUMANS.Hope), MODELS[:40].assign(Calm=6 - MODELS.Hope)
    study = from_frames(humans, models, dimensions=["Warmth", "Hope", "Calm"])
    lowest = study.estimates("icc_c_1").estimate.min()
    assert study.plot("radar").get_ylim()[0] < lowest < 0


def test_a_radar_overlays_chosen_configurations_and_the_humans_on_named_spokes():
    frames = [table.assign(Calm=table.Hope) for table in small_frames()]
    settings = {"dimensions": ["Warmth", "Hope", "Calm"], "labels": {"Calm": "Composure"}}
    study = from_frames(*frames, report={"radar": [{"prompt": "cot"}]}, **settings)
    ax = study.plot("radar")
    assert [text.get_text() for text in ax.get_xticklabels()] == ["Warmth", "Hope", "Composure"]
    legend = [text.get_text() for text in ax.figure.figure.legends[0].get_texts()]
    assert legend == ["Ash · cot", "Box · cot", "Held-out human"]
    humans = study.ceiling().query("reference == 'panel'").human_value[:3]
    assert ax.lines[2].get_ydata()[:3] == pytest.approx(humans.tolist())


def test_a_heatmap_is_headed_at_the_top_and_coloured_over_its_own_values():
    ax, values = STUDY.plot("heatmap"), STUDY.estimates("icc_c_1").estimate
    assert ax.xaxis.get_ticks_position() in ("top", "unknown")
    assert all(tick.label2.get_visible() for tick in ax.xaxis.majorTicks)
    assert ax.collections[0].get_clim() == pytest.approx((values.min(), values.max()))


def test_an_axis_leaves_out_zero_if_that_would_hide_the_intervals():
    study = from_frames(*small_frames(n=2000), resamples=100)
    assert study.plot("ranking", model="Ash").get_xlim()[0] > 0.5


def test_long_names_keep_what_tells_them_apart():
    names = [f"an-invented-laboratory/Model-{size}B-instruct-preview" for size in (8, 70)]
    assert theme.shortened([*names, "Ash"], 32) == [
        "…Model-8B-instruct-preview",
        "…Model-70B-instruct-preview",
        "Ash",
    ]


def test_a_figure_is_saved_through_its_axes(tmp_path):
    from_frames(*small_frames()).plot("heatmap").figure.savefig(tmp_path / "heatmap.png")
    assert imread(tmp_path / "heatmap.png")[..., :3].std() > 0.05


def test_an_unknown_figure_is_named():
    with pytest.raises(InputError, match="Did you mean 'heatmap'"):
        STUDY.plot("heat map")


def test_the_chart_is_valid_and_holds_the_estimates():
    row = STUDY.estimates().iloc[0]
    printed = f"{row.estimate:.3f} ({row.low:.3f} to {row.high:.3f})"
    assert printed in STUDY.chart().to_json(validate=True)


def grid(models, prompts, dimensions):
    random, names = (
        np.random.default_rng(0),
        [f"Therapeutic alliance and repair, part {n}" for n in range(dimensions)],
    )
    truth = random.normal(3, 0.6, (30, dimensions))

    def rated(**columns):
        scores = (truth + random.normal(0, 0.8, truth.shape)).round().clip(1, 5)
        return pd.DataFrame(scores, columns=names).assign(item=range(30), **columns)

    humans = pd.concat(rated(rater=name) for name in ("Рецензент", "Κριτής"))
    predictions = pd.concat(
        rated(
            model=f"an-invented-laboratory/Модель-{m}-72B-instruct-preview-2", prompt=f"prompt {p}"
        )
        for m in range(models)
        for p in range(prompts)
    )
    return study_from_frames(
        humans,
        predictions,
        item="item",
        rater="rater",
        factors=["model", "prompt"],
        simulated=True,
        scale={"min": 1, "max": 5},
        dimensions=names,
        statistics="icc_c_1",
        resamples=50,
    )


@pytest.mark.parametrize("shape", [(1, 1, 1), (9, 8, 18)], ids=["smallest", "largest"])
def test_text_is_legible_inside_the_figure_and_apart(shape):
    for plot in compose(grid(*shape)._data)[1].plots:
        with mpl.rc_context(theme.settings()):
            figure = Figure(plot.size, dpi=150)
            plot.fill(figure)
            FigureCanvasAgg(figure).draw()
        hidden = {
            id(label)
            for ax in figure.findobj(mpl.axes.Axes)
            for axis in (ax.xaxis, ax.yaxis)
            for tick in set(axis.majorTicks) - set(axis._update_ticks())
            for label in (tick.label1, tick.label2)
        }
        texts = [
            t
            for t in figure.findobj(mpl.text.Text)
            if t.get_text() and t.get_visible() and id(t) not in hidden
        ]
        assert plot.size[1] < 9.2, plot.name  # inches: a page, less its caption
        assert min(text.get_fontsize() for text in texts) >= 7, plot.name
        for text in texts:
            assert all(
                figure.bbox.padded(2).contains(*corner)
                for corner in text.get_window_extent().corners()
            ), (plot.name, text)
        boxes = [(t, t.get_window_extent().padded(-2)) for t in texts if not t.get_rotation() % 90]
        for (a, first), (b, second) in combinations(boxes, 2):
            assert not first.overlaps(second), (plot.name, a, b)


@pytest.mark.parametrize("kind", ["ranking", "heatmap", "ceiling", "baseline"])
def test_a_filter_narrows_the_figure(kind):
    ax = from_frames(*small_frames()).plot(kind, "mse", prompt="cot")
    assert sorted(label.get_text() for label in ax.get_yticklabels()) == ["Ash · cot", "Box · cot"]
    pyplot.close("all")


def test_a_dimension_narrows_the_figure():
    study = from_frames(*small_frames())
    ax = study.plot("ranking", dimension="Hope")
    drawn = sorted(x for line in ax.lines[:-1] for x in line.get_xdata())
    assert drawn == pytest.approx(sorted(study.leaderboard(dimension="Hope").estimate))
    pyplot.close("all")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"statistc": "mse"}, "Did you mean 'statistic'"), ({"model": "Asch"}, "Did you mean 'Ash'")],
)
def test_a_misspelt_option_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        from_frames(*small_frames()).plot("heatmap", **options)
