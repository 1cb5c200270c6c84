"""Where a study looked for its files, so that a change can be noticed without reading them."""

import glob
from dataclasses import dataclass, field
from pathlib import Path

from ratercheck.reading.files.patterns import Pattern, find_files


def study_file(path: Path) -> Path:
    """`path` is a study file, or a folder with a study.yml."""
    path = path.expanduser()
    return path / "study.yml" if path.is_dir() else path


@dataclass(frozen=True)
class Searches:
    """The study file's own patterns, and globs for other files that bear on the results."""

    patterns: list[str] = field(default_factory=list)
    globs: list[str] = field(default_factory=list)

    def watch(self, folder: str, names: str) -> None:
        """`folder` is as written, from the study file's; `names` is a glob."""
        self.globs.append(f"{glob.escape(folder)}/{names}")

    def absolute_folders(self) -> list[str]:
        """Where the patterns with an absolute path start, the deepest first."""
        starts = (Pattern.of_path(text).literals[0].split("*")[0] for text in self.patterns)
        folders = {Path(start.rpartition("/")[0]) for start in starts}
        named = [folder for folder in folders if folder.is_absolute() and folder.name]
        return sorted((folder.as_posix() for folder in named), key=len, reverse=True)

    def files(self, folder: Path) -> list[Path]:
        """What those searches find now."""
        names = [found.name for found in find_files(folder, self.patterns)]
        for pattern in self.globs:
            names += glob.glob(pattern, root_dir=folder)
        return [folder / name for name in sorted(set(names)) if (folder / name).is_file()]
