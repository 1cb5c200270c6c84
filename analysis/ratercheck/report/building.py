"""From a study to a folder of tables, figures and text, and on to the rendered report."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from ratercheck.analyses.analysis import Keeper, afresh
from ratercheck.analyses.data import StudyData
from ratercheck.base import output
from ratercheck.report import quarto
from ratercheck.report.document import Document
from ratercheck.report.exporting import exporter
from ratercheck.report.writing import claims_file, compose


def write_report(
    study: StudyData, folder: Path, formats: Sequence[str], templates: Path | None
) -> None:
    with output.replacing(folder, study.inputs, study.basis) as draft, exporter() as save:
        page = build(study, draft, folder, templates)
        quarto.render(page, draft, "report", formats, partial(save, draft / "figures", page.plots))


def build(
    study: StudyData, draft: Path, home: Path, templates: Path | None, keeper: Keeper = afresh
) -> Document:
    """Write the tables and claims into `draft`, which will move to `home`; return the text."""
    results, page = compose(study, templates, keeper)
    output.write_tables(results.tables(), draft)
    (draft / "figures").mkdir()
    (draft / "tables").mkdir()
    for name in page.tables:
        (draft / "tables" / f"{name}.tex").write_text(page.latex(name), encoding="utf-8")
    if study.path:
        path = study.path.resolve()
        with suppress(ValueError):  # no relative path leads to another drive
            path = Path(os.path.relpath(path, home.resolve()))
        (draft / "claims.yml").write_text(claims_file(results, path.as_posix()), encoding="utf-8")
    return page
