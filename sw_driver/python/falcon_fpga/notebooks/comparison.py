"""The plots of Falcon beside SOLMAE, for the fourth notebook and for `make report`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

Report = Mapping[str, Any]

DEGREES = ("512", "1024")
OPERATIONS = {
    "sign": "Sign, alone",
    "batch": "Sign, in a batch",
    "load": "Load a key",
    "verify": "Verify",
    "keygen": "Generate a key",
}
FIGURES = ("width", "pooled", "trend", "scatter", "worst", "isotropy", "kurtosis")
_SHIPPED = Path(__file__).with_suffix(".json")
_COLORS = {"Falcon": "#00798c", "SOLMAE": "#d1495b", "Both": "#edae49", "SOLMAE without y": "gray"}


def load(path: str | Path = _SHIPPED) -> Report:
    """A comparison.json of `make report`; by default the one that came with the package."""
    return dict(json.loads(Path(path).read_text()))


def mean_cycles(report: Report, scheme: str, operation: str) -> list[float]:
    """At each degree."""
    return [float(np.mean(report["cycles"][scheme][degree][operation])) for degree in DEGREES]


def signatures_a_second(report: Report, scheme: str) -> list[float]:
    return [report["mhz"] * 1e6 / cycles for cycles in mean_cycles(report, scheme, "batch")]


def _panels(figure: FigureBase, title: str, names: Sequence[str]) -> list[Axes]:
    figure.suptitle(title, fontweight="bold")
    panels = list(figure.subplots(1, len(names), squeeze=False)[0])
    for axes, name in zip(panels, names, strict=True):
        axes.set_title(name, fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
    return panels


def _bars(axes: Axes, labels: Sequence[str], series: Mapping[str, Sequence[float]]) -> None:
    for offset, (name, values) in zip((-0.2, 0.2), series.items(), strict=True):
        rows = np.arange(len(labels)) + offset
        bars = axes.barh(rows, values, 0.38, label=name, color=_COLORS[name])
        axes.bar_label(bars, [f"{value:,.0f}" for value in values], padding=2, fontsize=8)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    axes.invert_yaxis()
    axes.margins(x=0.45)


def plot_cycles(figure: FigureBase, report: Report) -> None:
    panels = _panels(figure, "Cycles on RTL: shorter is better", list(OPERATIONS.values()))
    for axes, operation in zip(panels, OPERATIONS, strict=True):
        _bars(axes, DEGREES, {s: mean_cycles(report, s, operation) for s in report["cycles"]})
    panels[0].legend(loc=(0.6, 0.47), fontsize=8)


def plot_area(figure: FigureBase, report: Report) -> None:
    resources = ("LUT", "DSP", "BRAM36")
    cores = list(report["area"]["Both"])
    panels = _panels(figure, "Estimated area, with Falcon alone and with both schemes", resources)
    for axes, resource in zip(panels, resources, strict=True):
        builds = {name: [area[c][resource] for c in cores] for name, area in report["area"].items()}
        _bars(axes, cores, builds)
    panels[0].legend(loc="lower right", fontsize=8)


def plot_key_generation(figure: FigureBase, report: Report) -> None:
    panels = _panels(figure, "Key generation, seed by seed", [f"Degree {n}" for n in DEGREES])
    for axes, degree in zip(panels, DEGREES, strict=True):
        for scheme, runs in report["cycles"].items():
            cycles = np.sort(runs[degree]["keygen"]) / 1e6
            done = np.arange(1, len(cycles) + 1)
            axes.step(cycles, done, "o-", where="post", label=scheme, color=_COLORS[scheme])
        axes.set(xlabel="millions of cycles", ylabel="keys finished", xlim=0, ylim=0)
    panels[0].legend(loc="lower right", fontsize=8)


def plot_spread(figure: FigureBase, report: Report) -> None:
    title = "Variance of signatures along the two secret directions: it must be 1 at every root"
    panels = _panels(figure, title, [f"Degree {n}" for n in DEGREES])
    for axes, degree in zip(panels, DEGREES, strict=True):
        for signer, degrees in report["spread"].items():
            bins = degrees[degree]
            for direction, style in (("a", "o-"), ("b", "s--")):
                label, color = f"{signer}, {direction}", _COLORS[signer]
                axes.plot(bins["norm"], bins[direction], style, ms=3, label=label, color=color)
        axes.set(xlabel="(|f|² + |g|²) / q at the root", ylabel="variance", ylim=(0, 1.1))
    panels[0].legend(loc="lower center", ncol=3, fontsize=8)


PLOTS = (plot_cycles, plot_area, plot_key_generation, plot_spread)
