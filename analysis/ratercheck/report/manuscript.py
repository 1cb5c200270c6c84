"""A study for a page that is written in prose. Only what the page asks for is computed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ratercheck.base.markup import escaped
from ratercheck.report.inline import InlineValues
from ratercheck.report.opening import find_study, prepare_kernel
from ratercheck.report.pages import on_screen, show_page_styles
from ratercheck.report.tables import TextTable, column_of


@dataclass
class Manuscript(InlineValues):
    """A study, and its results as text. `open_manuscript` makes one.

    Attributes
    ----------
    study : Study
    apa : bool
        Whether numbers are in APA style: two decimals, intervals in brackets, and no zero before
        what cannot exceed 1.

    Examples
    --------
    >>> from ratercheck.examples import small_study
    >>> Manuscript(small_study()).value("estimates", model="Ash")
    '.80'
    """

    study: Any
    apa: bool = True

    def show_table(self, name: str, caption: str, columns: dict[str, Any]) -> None:
        """Print a table of your own.

        Parameters
        ----------
        name, caption : str
            Refer to it as ``@tbl-name``.
        columns : dict
            Each header's cells, such as those from `intervals`.

        Examples
        --------
        >>> from ratercheck.examples import small_study
        >>> paper = Manuscript(small_study())
        >>> paper.show_table("n", "Sizes.", {"Videos": [40]})  # doctest: +ELLIPSIS
        ::: {#tbl-n}
        ...
        """
        table = TextTable([column_of(header, list(cells)) for header, cells in columns.items()])
        self._show(name, caption, table)

    def show_main_table(self, name: str, caption: str, statistic: str | None = None) -> None:
        """Print the table of configurations by dimensions, with the best in bold.

        Parameters
        ----------
        name, caption : str
            Refer to it as ``@tbl-name``.
        statistic : str, optional
            The study's headline by default.

        Examples
        --------
        >>> from ratercheck.examples import small_study
        >>> Manuscript(small_study()).show_main_table("icc", "Agreement.")  # doctest: +ELLIPSIS
        ::: {#tbl-icc}
        ...<strong>.80</strong>...
        """
        from ratercheck.analyses.main_table import main_table

        study, chosen = self.study, self.study._data.statistic(statistic).name
        estimates = study.estimates(statistic)
        estimates = estimates[estimates.statistic == chosen]
        grid = main_table(study._data, estimates, study.ceiling(statistic))
        about = {"statistic": chosen}
        columns = [column_of(grid.heading, grid.names)]
        for title, values in grid.values.items():
            cells = [self._number(value, about) for value in values]
            columns.append(column_of(title, cells, grid.best[title]))
        self._show(name, caption, TextTable(columns, footer=grid.footer))

    def _show(self, name: str, caption: str, table: TextTable) -> None:
        body = f"```{{=html}}\n{table.html()}\n```" if on_screen() else table.markdown()
        if self.study._data.spec.simulated:
            caption += " Simulated data."
        print(f"::: {{#tbl-{name}}}\n\n{body}\n\n{escaped(caption)}\n\n:::\n")


def open_manuscript(*studies: str | Path, apa: bool = True) -> Manuscript:
    """Load a study for a page of your own prose, and set the page up for its tables.

    The study's own tables are kept in results/, and used again as those of `open_report` are.

    Parameters
    ----------
    *studies : path
        Study files; the first that exists is used.
    apa : bool
        False prints numbers as the report does.

    Returns
    -------
    Manuscript

    Examples
    --------
    >>> import contextlib, tempfile
    >>> from ratercheck.base.shipped import SIMULATED
    >>> with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    ...     paper = open_manuscript(SIMULATED / "small")  # doctest: +ELLIPSIS
    ```{=html}...
    >>> paper.count("raters")
    '3'
    """
    prepare_kernel()
    from ratercheck.report.reuse import KeptStudy

    study = KeptStudy(find_study(studies)).read()
    show_page_styles()
    return Manuscript(study, apa)
