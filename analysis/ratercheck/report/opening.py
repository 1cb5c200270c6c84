"""The first call of a Quarto page."""

import json
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ratercheck.base import output
from ratercheck.base.garbage import collect_seldom
from ratercheck.base.markup import number
from ratercheck.report.pages import CONTENT, STUDY_VARIABLE, Report
from ratercheck.report.tables import TextTable, column_of

if TYPE_CHECKING:
    from ratercheck.report.reuse import KeptStudy

TEMPLATES = Path("templates")  # beside the page
_ON_THIS_PAGE: dict[Path, list[Path]] = {}


def open_report(*studies: str | Path, name: str = "report", variable: bool = False) -> Report:
    """Compute a study's report into results/<name>, beside the page.

    Templates in templates/, beside the page, take the place of the shipped ones. Earlier results
    are used again only if the data, study, templates, code and libraries are all as they were.

    Parameters
    ----------
    *studies : path
        Study files; the first that exists is used.
    name : str
        Tells apart the results of several pages in one folder.
    variable : bool
        Lets the environment variable RATERCHECK_STUDY name the study instead.

    Returns
    -------
    Report

    Examples
    --------
    >>> import contextlib, tempfile
    >>> from ratercheck.base.shipped import SIMULATED
    >>> with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    ...     open_report(SIMULATED / "small").study.counts()["items"]
    40
    """
    prepare_kernel()
    from ratercheck.report.reuse import KeptStudy  # the index can spare its imports

    path = find_study(studies)
    if variable and (chosen := os.environ.get(STUDY_VARIABLE)):
        path = Path(os.environ.get("QUARTO_PROJECT_DIR", ""), Path(chosen).expanduser())
    kept = KeptStudy(path)
    folder = _own_folder(name, kept.path)
    digest = kept.digest_with(TEMPLATES.absolute())
    if digest and output.is_intact(folder) and (stored := _stored(folder)).get("digest") == digest:
        return Report(folder, stored, partial(kept.read_unchanged, kept.digest))
    return Report(folder, _compute(kept, folder), kept.read)


def _own_folder(name: str, study: Path) -> Path:
    """A page's second study of one name must not replace the results that its first still shows."""
    if "QUARTO_EXECUTE_INFO" in os.environ:
        studies = _ON_THIS_PAGE.setdefault(Path(name).absolute(), [])
        if study not in studies:
            studies.append(study)
        if place := studies.index(study):
            name += f"-{place + 1}"
    return Path("results", name)


def _compute(kept: "KeptStudy", folder: Path) -> dict[str, Any]:
    from ratercheck.report.exporting import exporter

    with exporter() as save:  # its helpers import while this process does
        from ratercheck.report.building import build

        study, templates = kept.read(), TEMPLATES.absolute()
        data, digest = study._data, kept.digest_with(templates)
        with output.replacing(folder, data.inputs, data.basis) as draft:
            page = build(data, draft, folder, templates, study._keeper)
            save(draft / "figures", page.plots)
            page.write_scripts(draft / "figures")
            content = page.content() | {"digest": digest}
            (draft / CONTENT).write_text(json.dumps(content), encoding="utf-8")
    return content


def _stored(folder: Path) -> dict[str, Any]:
    if not (folder / CONTENT).exists():
        return {}
    return dict(json.loads((folder / CONTENT).read_text(encoding="utf-8")))


def find_study(studies: Sequence[str | Path]) -> Path:
    return next((Path(study) for study in studies if Path(study).exists()), Path(studies[0]))


def prepare_kernel() -> None:
    """Set up the Python that Quarto started for this page; any other is left alone."""
    if "QUARTO_EXECUTE_INFO" in os.environ:
        collect_seldom()
        _show_frames_as_markdown()


def _show_frames_as_markdown() -> None:
    """For a frame shown as HTML, Quarto makes the page fetch scripts from the network."""
    import pandas as pd
    from IPython.core.getipython import get_ipython

    def as_markdown(table: pd.DataFrame) -> str:
        if any(table.index.names) or table.index.dtype.kind != "i":
            table = table.reset_index()
        cells = table.map(lambda cell: number(cell) if isinstance(cell, float) else str(cell))
        return TextTable([column_of(name, list(own)) for name, own in cells.items()]).markdown()

    if (shell := get_ipython()) and shell.display_formatter:
        shell.display_formatter.formatters["text/markdown"].for_type(pd.DataFrame, as_markdown)
        pd.set_option("display.notebook_repr_html", False)
