"""A page uses its earlier results only while nothing that they depend on has changed."""

import os
import shutil
import subprocess
import sys
from importlib import metadata

import pandas as pd
import polars as pl
import pytest

from ratercheck import STATISTICS, InputError, load_study, register_statistic
from ratercheck.kinds import assembly
from ratercheck.report import exporting, open_manuscript, open_report, opening
from ratercheck.scoring.scorer import Scorer
from tests.support import edit, set_cell, small_frames, write_study


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The number of figures in each build so far. They are not drawn, as that is slow."""
    humans, models = small_frames()
    humans[["video", "clinic"]].drop_duplicates().to_csv(tmp_path / "videos.csv", index=False)
    write_study(
        tmp_path,
        (humans.drop(columns="clinic"), models[models.prompt == "cot"]),
        humans={"cluster": []},
        items={"files": "videos.csv", "item": "video", "cluster": "clinic"},
    )
    counts = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(exporting, "_save", lambda *given: counts.append(len(given[-1])))
    return counts


def section(name):
    return open_report("study.yml").content["sections"][name].replace("\\", "")


def test_a_rating_a_key_and_a_template_each_reach_the_next_render(builds, tmp_path):
    before = section("findings")
    assert (section("findings"), len(builds)) == (before, 1)
    set_cell(tmp_path / "humans.csv", 2, "Hope", "1")
    assert section("findings") != before
    edit(tmp_path / "study.yml", "resamples: 200", "resamples: 300")
    assert "300" in section("methods")
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/methods.md.j2").write_text("# Methods\n\nOur own words.")
    assert "Our own words." in section("methods")
    assert len(builds) == 4


def test_so_do_a_files_name_an_attribute_and_a_library(builds, tmp_path, monkeypatch):
    section("findings")
    (tmp_path / "predictions/Ash_cot.csv").rename(tmp_path / "predictions/Alder_cot.csv")
    assert "Alder" in section("findings")
    set_cell(tmp_path / "videos.csv", 2, "clinic", "another")
    assert "11" in section("methods")
    version = metadata.version
    monkeypatch.setattr(metadata, "version", lambda name: "0" if name == "numpy" else version(name))
    section("findings")
    assert len(builds) == 4


def test_so_do_a_new_file_and_one_that_fits_no_pattern(builds, tmp_path):
    def everything():
        return str(open_report("study.yml").content).replace("\\", "")

    everything()
    shutil.copy(tmp_path / "predictions/Ash_cot.csv", tmp_path / "predictions/Cedar_cot.csv")
    assert "Cedar" in everything()
    shutil.copy(tmp_path / "predictions/Ash_cot.csv", tmp_path / "predictions/Elm-cot.csv")
    assert "Elm-cot.csv" in everything()
    (tmp_path / "predictions/Cedar_cot.csv").unlink()
    assert "Cedar" not in everything()


def test_a_file_that_changes_while_it_is_read_is_read_again(builds, tmp_path, monkeypatch):
    def read_and_then_change(path):
        study = read_study(path)
        set_cell(tmp_path / "humans.csv", 2, "Hope", "1")
        return study

    read_study = assembly.read_study
    with monkeypatch.context() as patch:
        patch.setattr(assembly, "read_study", read_and_then_change)
        before = section("findings")
    assert section("findings") != before


def test_a_report_used_again_never_gives_a_study_that_has_changed_since(builds, tmp_path):
    section("findings")
    assert open_report("study.yml").study.counts()["items"] == 40
    report = open_report("study.yml")
    set_cell(tmp_path / "humans.csv", 2, "Hope", "1")
    for _ in range(2):
        with pytest.raises(InputError, match="Render the page again"):
            report.study.estimates()


@pytest.mark.parametrize("damage", [lambda _: "{}", lambda text: text.replace("0.", "1.")])
def test_a_kept_table_that_was_changed_is_computed_again(builds, tmp_path, damage):
    expected = open_manuscript("study.yml").study.estimates()
    [kept] = tmp_path.glob("results/.kept/*/*/*")
    kept.write_text(damage(kept.read_text()))
    pd.testing.assert_frame_equal(open_manuscript("study.yml").study.estimates(), expected)


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_a_rating_in_another_format_reaches_the_next_render(builds, tmp_path, ending):
    humans = pd.read_csv(tmp_path / "humans.csv")
    edit(tmp_path / "study.yml", "humans.csv", f"humans.{ending}")
    findings = []
    for table in (humans, humans.assign(Hope=humans.Hope.to_numpy()[::-1])):
        if ending == "xlsx":
            table.to_excel(tmp_path / "humans.xlsx", index=False)
        else:
            pl.DataFrame(table.to_dict("list")).write_parquet(tmp_path / "humans.parquet")
        findings += [section("findings"), section("findings")]
    assert findings[0] == findings[1] != findings[2] == findings[3]
    assert len(builds) == 2


def test_a_current_report_does_not_read_its_study(builds, monkeypatch):
    before = section("findings")
    monkeypatch.setattr(assembly, "read_study", None)
    assert section("findings") == before


def test_a_manuscript_takes_the_reports_tables_just_as_they_were(builds, monkeypatch):
    section("findings")
    fresh = load_study("study.yml").tables()
    monkeypatch.setattr(Scorer, "profiles", None)
    study = open_manuscript("study.yml").study
    for name in ("estimates", "reliability", "leaderboard", "ceiling", "robustness"):
        pd.testing.assert_frame_equal(study.table(name), fresh[name])


def test_a_manuscript_follows_the_ratings_and_what_it_is_asked(builds, tmp_path):
    def tables(study):
        narrow = study.subset(clinic=[f"c{number}" for number in range(6)])
        asked = study.estimates("mae"), study.ceiling(margin=0.5), study.ceiling("mse")
        return study.estimates(), study.ceiling(), narrow.estimates(), *asked

    tables(open_manuscript("study.yml").study)
    for _ in ("computed", "kept"):
        set_cell(tmp_path / "humans.csv", 2, "Hope", "1")
        kept, fresh = open_manuscript("study.yml").study, load_study("study.yml")
        for found, expected in zip(tables(kept), tables(fresh), strict=True):
            pd.testing.assert_frame_equal(found, expected)


def test_an_edited_result_is_written_again(builds, tmp_path):
    section("findings")
    (table := tmp_path / "results/report/estimates.csv").write_text("edited")
    section("findings")
    assert "estimate" in pd.read_csv(table)


def test_a_statistic_of_ones_own_is_computed_every_time(builds, tmp_path):
    edit(tmp_path / "study.yml", "- icc_c_1", "- mine")
    try:
        for factor in (1, 2):
            register_statistic("mine", lambda _, y, w, k=factor: k * (w @ y), meaning="is a sum")
            section("findings")
    finally:
        del STATISTICS["mine"]
    assert len(builds) == 2


def test_a_template_behind_a_link_reaches_the_next_render(builds, tmp_path):
    for name in ("lab", "templates"):
        (tmp_path / name).mkdir()
    (tmp_path / "templates/lab").symlink_to(tmp_path / "lab")
    (tmp_path / "templates/methods.md.j2").write_text('# Methods\n\n{% include "lab/ethics.j2" %}')
    for number, sentence in enumerate(("Approved.", "Waived.")):
        (ethics := tmp_path / "lab/ethics.j2").write_text(sentence)
        os.utime(ethics, (number, number))
        assert sentence in section("methods")


def test_another_process_or_format_has_the_same_digest(builds):
    digest = open_report("study.yml").content["digest"]
    code = (
        "import matplotlib as mpl; mpl.rcParams['figure.figsize'] = 5, 4\n"
        "from ratercheck.report import open_report\n"
        "print(open_report('study.yml').content['digest'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == digest


def test_two_studies_on_one_page_keep_their_own_numbers(builds, tmp_path, monkeypatch):
    monkeypatch.setenv("QUARTO_EXECUTE_INFO", "")
    monkeypatch.setattr(opening, "prepare_kernel", lambda: None)
    first = open_report("study.yml")
    before = first.number("mse", model="Ash", prompt="cot")
    second = open_report(write_study(tmp_path / "wave", small_frames(seed=1)))
    assert first.number("mse", model="Ash", prompt="cot") == before
    assert second.number("mse", model="Ash", prompt="cot") != before
