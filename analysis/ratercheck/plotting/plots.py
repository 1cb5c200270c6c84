"""A figure as plain data: its panels, size, caption and table. It draws on any axes."""

import math
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ratercheck.base.errors import InputError
from ratercheck.base.output import write_csv
from ratercheck.plotting import theme

NO_DATE: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    data: pd.DataFrame
    panels: Sequence[Callable[[Any], None]]
    height: float  # of a row of panels, in inches
    columns: int = 1
    polar: bool = False
    narrow: bool = False
    legend: dict[str, dict[str, Any]] = field(default_factory=dict)  # each entry's line style
    labels: tuple[str, str] = ("", "")  # of the axes that all panels share
    simulated: bool = False

    @property
    def size(self) -> tuple[float, float]:
        rows = -(-len(self.panels) // self.columns)
        below = 0.16 * -(-len(self.legend) // self._legend_columns)
        margins = (0.2 if self.labels[0] else 0) + (0.15 if self.simulated else 0)
        width = theme.COLUMN_WIDTH if self.narrow else theme.FULL_WIDTH
        return width, rows * self.height + below + margins + 0.05

    @property
    def _legend_columns(self) -> int:
        widest = max(map(theme.width_of, self.legend), default=0) + 9
        return max((54 if self.narrow else 110) // widest, 1)

    def draw_on(self, ax: Any) -> Any:
        """Draw on the caller's axes: one for each panel."""
        import matplotlib as mpl

        axes = np.ravel(ax)
        if len(axes) < len(self.panels) or (self.polar and axes[0].name != "polar"):
            kind = "polar axes" if self.polar else "axes"
            raise InputError(f"This figure needs {len(self.panels)} {kind}. Pass them, or panel=0.")
        with mpl.rc_context(
            {key: theme.settings()[key] for key in ("font.family", "text.parse_math")}
        ):
            for panel, own in zip(self.panels, axes, strict=False):
                panel(own)
                own.set(
                    xlabel=own.get_xlabel() or self.labels[0],
                    ylabel=own.get_ylabel() or self.labels[1],
                )
            if self.legend:
                axes[0].legend(self._handles(), list(self.legend))
            if self.simulated:
                axes[0].set_title("Simulated", loc="right", color=theme.GREY, size="small")
        return ax

    def _handles(self) -> list[Any]:
        from matplotlib.lines import Line2D

        return [Line2D([], [], **style) for style in self.legend.values()]

    def fill(self, figure: Any) -> list[Any]:
        """Lay the whole figure out, under the theme's settings."""
        figure.set_layout_engine("constrained")
        inner = figure.subfigures()  # keeps the shared labels apart from the legend
        inner.savefig = figure.savefig  # it is the axes' `figure`, which users will want to save
        rows, kind = math.ceil(len(self.panels) / self.columns), "polar" if self.polar else None
        axes = []
        for number, panel in enumerate(self.panels, 1):
            axes.append(inner.add_subplot(rows, self.columns, number, projection=kind))
            panel(axes[-1])
        if self.labels[0]:
            inner.supxlabel(self.labels[0])
        if self.labels[1]:
            inner.supylabel(self.labels[1])
        if self.legend:
            place = {"loc": "outside lower center", "ncols": self._legend_columns}
            figure.legend(self._handles(), list(self.legend), borderpad=0, **place)
        if self.simulated:
            figure.suptitle("Simulated data", x=0.995, ha="right", color=theme.GREY, size=7.5)
        return axes

    def save(self, folder: Path) -> None:
        """As PDF, SVG and 300 dpi PNG, with the data as CSV."""
        import matplotlib as mpl
        from matplotlib.figure import Figure

        write_csv(self.data, folder / f"{self.name}.csv")
        with mpl.rc_context(theme.settings()), warnings.catch_warnings():
            warnings.filterwarnings("once", "Glyph")
            figure = Figure(self.size, dpi=300)
            self.fill(figure)
            figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
            figure.set_layout_engine(None)  # once is enough for three files
            figure.savefig(folder / f"{self.name}.png", dpi=300, pil_kwargs={"compress_level": 3})
            for ending, metadata in NO_DATE.items():
                figure.savefig(folder / f"{self.name}.{ending}", metadata=metadata)
        _compact(folder / f"{self.name}.svg")


def _compact(path: Path) -> None:
    """Halve an SVG file, which a report embeds, without changing what it shows or its texts."""

    def shorten(tag: re.Match[str]) -> str:
        text = re.sub(r' transform="rotate\(-?0 [^"]*"| id="(?:text|line2d|.tick)_\d+"', "", tag[0])
        text = re.sub(r"font-family: [^;\"]*;? ?", "", text)
        return " ".join(re.sub(r"(\d\.\d\d)\d+", r"\1", text).split())

    svg = path.read_text(encoding="utf-8")
    fonts = ", ".join(theme.settings()["font.family"])
    svg = re.sub(r"<(?:path|text|g|use) [^>]*>", shorten, re.sub(r">\s*\n\s*<", "><", svg))
    path.write_text(svg.replace("<svg ", f'<svg font-family="{fonts}" ', 1), encoding="utf-8")
