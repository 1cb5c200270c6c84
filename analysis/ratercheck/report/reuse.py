"""What pages keep from one render to the next, under a digest of everything that it depends on.

Nothing here imports the analyses, so that a page whose results are current need not wait for them.
"""

import glob
import hashlib
import json
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ratercheck.base import shipped
from ratercheck.base.errors import InputError
from ratercheck.plotting import theme
from ratercheck.reading.files.searches import Searches, study_file

if TYPE_CHECKING:
    import pandas as pd

    from ratercheck.study import Study

PACKAGE = Path(__file__).parents[1]
KEPT = Path("results", ".kept")  # beside the page
SEARCHES = "searches.json"


class KeptStudy:
    """A study file, and its tables from earlier renders. The pages in one folder share these.

    `digest` covers its files, the code and the libraries. It is None if nothing can be trusted.
    """

    def __init__(self, path: Path) -> None:
        self.path = study_file(path).absolute()
        self.folder = KEPT.absolute() / _digest(self.path)[:16]
        self.digest: str | None = None
        self._study: Study | None = None
        self._read_at: str | None = None  # the digest when the study was read
        with suppress(OSError, ValueError, TypeError):  # no earlier render, or its files are gone
            searches = Searches(**json.loads((self.folder / SEARCHES).read_text(encoding="utf-8")))
            self.digest = _fingerprint(self._files(searches))

    def _files(self, searches: Searches) -> list[Path]:
        return [self.path, *searches.files(self.path.parent)]

    def read(self) -> "Study":
        """The study as it is now, which takes its tables from here while they are current."""
        if self._study is None:
            from ratercheck.kinds.assembly import read_study
            from ratercheck.study import Study

            began, data = time.time(), read_study(self.path)
            self.digest = None
            with suppress(OSError, InputError):
                self._read_at = self._settled(data.ledger.searches, data.inputs, began)
                if self._read_at and not _has_own_statistics():
                    self._record(data.ledger.searches, self._read_at)
            self._study = Study(data, self._table)
        return self._study

    def read_unchanged(self, digest: str | None) -> "Study":
        """The study behind a report that was used again, unless it has changed since."""
        study = self.read()
        if self._read_at != digest:
            raise InputError(
                f"{self.path.name} or its files changed after the report was opened, so their "
                "numbers would not match. Render the page again."
            )
        return study

    def _settled(self, searches: Searches, inputs: list[Path], began: float) -> str | None:
        """The digest of what was just read; None if a file changed meanwhile."""
        files = self._files(searches)
        digest = _fingerprint(files)
        for status in map(Path.stat, (*files, *inputs)):
            if began <= max(status.st_mtime, status.st_ctime) <= time.time():
                return None
        return digest

    def _record(self, searches: Searches, digest: str) -> None:
        if not (self.folder / digest).exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            (self.folder / digest).mkdir(parents=True)
        (self.folder / SEARCHES).write_text(json.dumps(asdict(searches)), encoding="utf-8")
        self.digest = digest

    def _table(self, key: str, compute: Callable[[], "pd.DataFrame"]) -> "pd.DataFrame":
        if self.digest is None or _has_own_statistics():
            return compute()
        file = self.folder / self.digest / f"{_digest(key)[:32]}.txt"
        with suppress(OSError, ValueError, TypeError):
            return _from_text(file.read_text(encoding="utf-8"))
        table = compute()
        with suppress(OSError, ValueError, TypeError):
            if _from_text(text := _as_text(table)).equals(table):  # or it is computed each time
                file.write_text(text, encoding="utf-8")
        return table

    def digest_with(self, templates: Path) -> str | None:
        """The digest of a report, which also rests on its templates and the figures' settings."""
        if self.digest is None:
            return None
        files = []
        for folder in (shipped.REPORTS / "templates", templates):
            # Unlike Path.rglob, this follows links, as Jinja does.
            files += [folder / name for name in glob.glob("**", root_dir=folder, recursive=True)]
        places = self.folder, self.path.resolve()  # claims.yml leads from the one to the other
        contents = _contents(filter(Path.is_file, files))
        return _digest([self.digest, places, contents, theme.settings(), theme.users_settings()])


def _has_own_statistics() -> bool:
    """Their code cannot be seen from here."""
    from ratercheck.statistics.registry import STATISTICS

    return any(statistic.family == "custom" for statistic in STATISTICS.values())


def _as_text(table: "pd.DataFrame") -> str:
    columns = [(name, str(own.dtype), own.tolist()) for name, own in table.items()]
    text = json.dumps(columns, default=lambda _: None)  # for pandas' own missing value
    return f"{_digest(text)}\n{text}"


def _from_text(stored: str) -> "pd.DataFrame":
    import pandas as pd

    digest, _, text = stored.partition("\n")
    if digest != _digest(text):
        raise ValueError("The kept table was changed.")
    return pd.DataFrame({name: pd.Series(own, dtype=kind) for name, kind, own in json.loads(text)})


def _digest(parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _contents(files: Iterable[Path]) -> list[tuple[Path, str]]:
    """With their names, which may hold factors."""
    contents = []
    for path in sorted(files):
        with path.open("rb") as file:
            contents.append((path, hashlib.file_digest(file, "sha256").hexdigest()))
    return contents


def _fingerprint(files: list[Path]) -> str:
    code = [path for ending in ("py", "js", "css") for path in PACKAGE.rglob(f"*.{ending}")]
    return _digest([_contents(files), _contents(code), sys.version, _versions()])


def _versions() -> dict[str, str]:
    """Of the libraries that the package names, as far as they are installed."""
    versions = {}
    for requirement in metadata.requires("ratercheck") or ():
        name = re.split(r"[^\w.-]", requirement)[0]
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
