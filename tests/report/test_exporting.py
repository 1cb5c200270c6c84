"""Figures are the same whichever process saves them, and no process is left behind."""

import os
from dataclasses import replace

import matplotlib as mpl
import pandas as pd
import psutil
import pytest

from ratercheck.plotting.plots import Plot
from ratercheck.report import exporting

LINE = Plot("line", "A line.", pd.DataFrame({"y": [1, 2]}), [lambda ax: ax.plot([1, 2])], 1.0)


def test_a_helper_saves_what_this_process_would_and_then_ends(tmp_path):
    before = psutil.Process().children()
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    with mpl.rc_context({"lines.linewidth": 7}), exporting._helper() as helper:
        LINE.save(tmp_path / "here")
        assert helper(LINE, tmp_path / "there")
    for file in (tmp_path / "here").iterdir():
        assert (tmp_path / "there" / file.name).read_bytes() == file.read_bytes()
    assert psutil.Process().children() == before


def test_no_figure_is_lost_with_a_helper_that_dies(tmp_path):
    def fatal_elsewhere(ax, home=os.getpid()):  # noqa: B008
        if os.getpid() != home:
            os._exit(1)

    plots = [replace(LINE, name=name, panels=[fatal_elsewhere]) for name in "abc"]
    with exporting._helper() as helper:
        exporting._save([helper], tmp_path, plots)
    assert sorted(file.stem for file in tmp_path.glob("*.svg")) == list("abc")


def test_a_figures_own_error_is_raised_here(tmp_path):
    with exporting._helper() as helper, pytest.raises(ZeroDivisionError):
        exporting._save([helper], tmp_path, [replace(LINE, panels=[lambda _: 1 / 0])])
