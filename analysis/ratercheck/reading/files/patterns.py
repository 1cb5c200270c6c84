"""Patterns such as "{model}_{prompt}.csv", for ids and for paths."""

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from ratercheck.base import limits
from ratercheck.base.errors import InputError, fold


@dataclass(frozen=True)
class Pattern:
    """Literal text with fields between. The first field takes any spare separators."""

    literals: tuple[str, ...]
    fields: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Pattern":
        limits.within(len(text), limits.MAX_PATTERN_CHARACTERS, "characters", "A pattern")
        parts = re.split(r"\{([^{}]*)\}", text)
        literals, fields = tuple(parts[::2]), tuple(name.strip() for name in parts[1::2])
        problem = None
        if re.search("[{}\0]", "".join(literals)) or not all(map(fold, fields)):
            problem = "needs a name inside each pair of braces, as in {model}"
        elif len(set(map(fold, fields))) < len(fields):
            problem = "uses a field twice. Give each its own name, or use * in a path"
        elif not all(literals[1:-1]):
            problem = "has two fields with nothing between them. Add their separator"
        if problem:
            raise InputError(f"The pattern {text!r} {problem}.")
        return cls(literals, fields)

    @classmethod
    def of_path(cls, text: str) -> "Pattern":
        return cls.of(Path(text.replace("\\", "/")).as_posix())

    def regex(self, *, path: bool = False, exact: bool = False) -> str:
        """For polars, whose matching takes linear time whatever the pattern."""
        literals = [pl.escape_regex(literal) for literal in self.literals]
        if path:
            literals = [t.replace(r"\*\*/", "(?:.*/)?").replace(r"\*", "[^/]*") for t in literals]
        body = ("([^/]+)" if path else "(.+)").join(literals)
        return f"^{body}$" if exact else f"(?i)^{body}$"

    def split(self, texts: pl.Series, *, path: bool = False) -> pl.DataFrame:
        """A column per field; null where the text does not fit."""
        if not self.fields:
            return pl.DataFrame()
        parts = texts.str.extract_groups(self.regex(path=path))
        return parts.struct.rename_fields(list(self.fields)).struct.unnest()


@dataclass(frozen=True)
class Found:
    name: str  # as the study file would write it
    fields: dict[str, str]


def find_files(folder: Path, patterns: Sequence[str]) -> list[Found]:
    found: dict[str, Found] = {}
    for text in patterns:
        pattern = Pattern.of_path(text)
        if not pattern.fields and "*" not in text and (folder / pattern.literals[0]).exists():
            names = [pattern.literals[0]]
        else:
            names = _matching(folder, pattern)
        if not names and (pattern.fields or "*" in text):
            raise InputError(
                f"No file matches {text!r}. Paths start from the study file's folder, {folder}. "
                "Check the folder's name, the separators between fields and the ending."
            )
        names = names or [text]  # reading it then says what is wrong
        fields = pattern.split(pl.Series(names, dtype=pl.String), path=True).to_dicts()
        for name, values in zip(names, fields or [{}] * len(names), strict=True):
            found.setdefault(name, Found(name, values))
    return list(found.values())


def _matching(folder: Path, pattern: Pattern) -> list[str]:
    parts = "*".join(pattern.literals).split("/")
    fixed = 0  # folders that exist as written need no search
    while fixed < len(parts) - 1 and (folder / "/".join([*parts[: fixed + 1], ""])).is_dir():
        fixed += 1
    rest = re.sub(
        r"[^*/]",
        lambda m: f"[{m[0].lower()}{m[0].upper()}]" if m[0].isalpha() else glob.escape(m[0]),
        "/".join(parts[fixed:]),
    )
    wanted = "/".join([*map(glob.escape, parts[:fixed]), rest])
    names = []
    for name in glob.iglob(wanted, root_dir=folder, recursive="**/" in "".join(pattern.literals)):
        if not Path(name).name.startswith("~$") and (folder / name).is_file():  # Excel's lock files
            names.append(Path(name).as_posix())
            limits.within(len(names), limits.MAX_FILES, "files", "A pattern")
    fitting = pl.Series(sorted(names), dtype=pl.String)
    return fitting.filter(fitting.str.contains(pattern.regex(path=True))).to_list()
