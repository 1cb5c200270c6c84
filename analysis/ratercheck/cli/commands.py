"""The command line. Commands import what they need, so that --help starts at once."""

import gc
import io
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from ratercheck.base.errors import InputError, optional
from ratercheck.base.garbage import collect_seldom
from ratercheck.base.version import __version__
from ratercheck.cli import judging, planning

app = typer.Typer(
    help="How well do AI raters agree with humans? Agreement statistics with honest intervals.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
StudyFile = Annotated[Path, typer.Argument(help="A study.yml, or its folder.")]
Out = Annotated[Path, typer.Option(help="The folder for the results.")]
Formats = Annotated[str, typer.Option(help="Any of html, pdf and docx, with commas between.")]
Workers = Annotated[int | None, typer.Option(min=1, help="How many cores to use; all by default.")]
Dask = Annotated[str | None, typer.Option(help="Resample on the Dask scheduler at this address.")]
Templates = Annotated[Path | None, typer.Option(help="Your reworded templates.", exists=True)]
Audit = Annotated[bool, typer.Option("--audit", help="Also render an audit; needs Quarto.")]
Sources = Annotated[bool, typer.Option("--quarto", help="Also copy out the report's sources.")]
RESULTS = Path("results")


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    if version:
        typer.echo(__version__)
        raise typer.Exit


@app.command()
def run(study: StudyFile, out: Out = RESULTS, workers: Workers = None, dask: Dask = None) -> None:
    """Compute every table of a study, as CSV."""
    from ratercheck.cli import terminal
    from ratercheck.kinds.assembly import read_study
    from ratercheck.study import Study

    loaded = read_study(study)
    terminal.show_reading(loaded)
    with _computing(workers, dask):
        Study(loaded).save(out)
    terminal.say(f"Wrote the tables to {out}")


@app.command()
def report(
    study: StudyFile,
    out: Out = RESULTS,
    to: Formats = "html",
    templates: Templates = None,
    workers: Workers = None,
    dask: Dask = None,
) -> None:
    """Write the tables, the figures and a report. Needs Quarto."""
    from ratercheck.cli import terminal
    from ratercheck.kinds.assembly import read_study
    from ratercheck.report import quarto
    from ratercheck.report.building import write_report

    formats = quarto.formats(to)
    loaded = read_study(study)
    terminal.show_reading(loaded)
    with _computing(workers, dask):
        write_report(loaded, out, formats, templates)
    terminal.say("Wrote " + ", ".join(str(out / f"report.{ending}") for ending in formats))


@app.command()
def check(
    claims: Annotated[Path, typer.Argument(help="A claims.yml.")],
    out: Out = RESULTS,
    audit: Audit = False,
    to: Formats = "",
) -> None:
    """Recompute printed claims. Exits 1 if any does not hold."""
    from ratercheck.cli import terminal
    from ratercheck.report import reviewing

    verdicts = reviewing.check(claims, out=out, audit="html" if audit and not to else to)
    terminal.show_verdicts(verdicts)
    raise typer.Exit(int((verdicts.verdict != "holds").any()))


app.command()(judging.rate)
app.command()(judging.tune)
app.command()(planning.plan)
app.command()(planning.sample)


@app.command()
def validate(study: StudyFile) -> None:
    """Show what was read, matched and set aside, without computing anything."""
    from ratercheck.cli import terminal
    from ratercheck.kinds.assembly import read_study

    terminal.show_validation(read_study(study))


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="The folder that holds the ratings.")] = Path(),
    quarto: Sources = False,
) -> None:
    """Look at a folder's files and draft its study.yml."""
    from ratercheck.cli import terminal
    from ratercheck.kinds.assembly import read_study
    from ratercheck.reading.drafting import draft
    from ratercheck.report.quarto import copy_sources

    path = folder / "study.yml"
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the one that holds the ratings.")
    if path.exists() and not quarto:
        raise InputError(f"{path} exists already. Remove it to draft a new one.")
    if not path.exists():
        path.write_text(text := draft(folder), encoding="utf-8")
        terminal.say(f"{text}\nWrote {path}")
        try:
            terminal.show_joined(read_study(path))
        except InputError as error:
            terminal.say(f"It needs your help before it can run. {error}", "yellow")
    if quarto:
        copy_sources(folder)
        terminal.say(f"Edit {folder / 'report.qmd'}, then render it with Quarto.")


@app.command()
def example(name: str, folder: Path) -> None:
    """Write an example study.

    Simulated: small, mis-bench, checklist, classifier, capabilities, sessions, preferences,
    coders, few-labels.
    Public, downloaded unless RATERCHECK_DATA is set: hanna, summeval, annomi, llmbar, pandalm,
    topical-chat.
    """
    from ratercheck.examples import write_example

    typer.echo(f"Wrote {write_example(name, folder)}")


@app.command()
def schema(
    claims: Annotated[bool, typer.Option("--claims", help="Of the claims file.")] = False,
) -> None:
    """Print the JSON Schema of the study file."""
    import json

    from ratercheck.claims.file import ClaimsSpec
    from ratercheck.kinds.catalogue import StudySpec

    typer.echo(json.dumps((ClaimsSpec if claims else StudySpec).model_json_schema(), indent=1))


def _computing(workers: int | None, dask: str | None) -> AbstractContextManager[Any]:
    import joblib

    gc.freeze()  # the libraries stay until the end, so the collector need not look at them
    if dask:
        optional("distributed", "dask", "--dask").Client(dask, timeout=10)
        return joblib.parallel_config("dask")
    return joblib.parallel_config("threading", n_jobs=workers) if workers else nullcontext()


def main() -> None:
    collect_seldom()
    for stream in (sys.stdout, sys.stderr):  # a Windows pipe has no − or ρ
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except (InputError, OSError) as error:
        from ratercheck.base.errors import printable

        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2)
