"""The pictures of `make report`: each operation's time and area, and each board's rates."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scripts.reports import chip, fit
from scripts.reports.boards import Board
from scripts.reports.figures import DEGREES, OURS, TITLES, Entry
from scripts.reports.processors import Software
from scripts.reports.profile_model import Model, Profile, read_records
from scripts.reports.rates import NOMINAL_MHZ

_OURS, _HARDWARE, _SOFTWARE = "#d1495b", "#00798c", "#8d96a3"


def _bars(axes: Axes, entries: list[Entry], value: Callable[[Entry, int], float]) -> None:
    colors = [_OURS if e.design == OURS else _HARDWARE if e.area else _SOFTWARE for e in entries]
    for degree, offset, alpha in zip(DEGREES, (-0.2, 0.2), (1.0, 0.55), strict=True):
        values = [value(entry, degree) for entry in entries]
        rows = [row + offset for row in range(len(entries))]
        bars = axes.barh(rows, values, height=0.38, color=colors, alpha=alpha)
        labels = [f"{v:,.0f}" if v >= 100 else f"{v:.3g}" for v in values]
        axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(entries)), [entry.design for entry in entries])
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.spines[["top", "right"]].set_visible(False)


def plot(entries: dict[str, list[Entry]], path: Path) -> None:
    figure = Figure(figsize=(11, 9), layout="constrained")
    rows = figure.subplots(len(entries), 2, squeeze=False)
    for (time, area_time), (operation, designs) in zip(rows, entries.items(), strict=True):
        _bars(time, designs, lambda entry, degree: 1000 * entry.seconds[degree])
        time.set_title(f"{TITLES[operation]}: time, ms", loc="left")
        built = [entry for entry in designs if entry.area]
        _bars(area_time, built, lambda entry, degree: entry.lut_seconds(degree) or 0)
        area_time.set_title(f"{TITLES[operation]}: area × time, LUT × s", loc="left")
    figure.suptitle(
        "Falcon-512 (dark) and Falcon-1024 (light); shorter is better\n"
        f"{OURS}: simulated cycles at an estimated clock, with estimated area"
    )
    figure.savefig(path, dpi=110)


def _profiles(axes: Axes, mhz: float) -> None:
    """A signer of each width, with full lanes and one verifier."""
    model, points = Model(list(read_records().values())), {}
    for lanes in fit.SIGN_LANES:
        profile = Profile(1, 0, 1, lanes, 8 * lanes, 1, 8 if lanes < 6 else 16, 1)
        luts = model.area(profile)["lut"] + chip.INTERCONNECT_LUTS
        points[lanes] = luts / 1000, 1e6 * mhz / model.cycles(profile)["sign-512"]
        axes.annotate(str(lanes), points[lanes], (-4, 4), textcoords="offset points", ha="right")
    label = f"By lanes, from `make fit`: no key generator, {mhz:g} MHz"
    axes.plot(*zip(*points.values(), strict=True), ".:", color=_OURS, label=label)
    axes.legend(frameon=False, loc="lower right", fontsize=8)


def _rate_against_area(
    axes: Axes, boards: list[Board], published: list[Entry], software: list[Software]
) -> None:
    # A board's further design, such as zcu104-no-keygen, would lie on top of its default one.
    defaults = [board for board in boards if "-" not in board.name]
    points = [(b.name, b.fit.used("lut"), b.rate("sign-512"), _OURS) for b in defaults]
    points += [(e.design, e.area.luts, 1 / e.seconds[512], _HARDWARE) for e in published if e.area]
    for name, luts, rate, color in points:
        axes.plot(luts / 1000, rate, "o", color=color)
        axes.annotate(
            f"{name}\n{rate:,.0f}",
            (luts / 1000, rate),
            (5, -14),
            textcoords="offset points",
            fontsize=8,
        )
    _profiles(axes, max((board.mhz for board in boards), default=NOMINAL_MHZ))
    rate, name = max((each.rates("sign", 512)[0], each.name) for each in software)
    label = f"One core of this processor\n({name}): {rate:,.0f}"
    axes.axhline(rate, color=_SOFTWARE, linestyle="--")
    axes.text(1, 1.05 * rate, label, transform=axes.get_yaxis_transform(), ha="right", va="bottom")
    axes.set(xlabel="Thousands of LUTs", ylabel="Signatures a second", yscale="log")
    axes.set_title("Rate against area", loc="left")


def _latency_against_load(axes: Axes, boards: list[Board]) -> None:
    for board in boards:
        times = {count: board.milliseconds(cycles) for count, cycles in board.load.items()}
        points = {count: (1000 * count / time, time) for count, time in times.items()}
        axes.plot(*zip(*points.values(), strict=True), "o-", label=board.name)
        for count, point in points.items():
            if count > 2:  # the boards' first points lie too close together for labels
                axes.annotate(str(count), point, (-6, 2), textcoords="offset points", ha="right")
    axes.set(xlabel="Signatures a second", ylabel="Time for the whole call, ms", ylim=(0, None))
    axes.set_xlim(left=0)
    axes.legend(frameon=False, loc="lower right")
    axes.set_title("Latency against load, by messages in a call", loc="left")


def plot_boards(
    boards: list[Board], signers: list[Entry], software: list[Software], path: Path
) -> None:
    boards = [board for board in boards if board.design["signers"]]
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    area, load = figure.subplots(1, 2)
    _rate_against_area(area, boards, [each for each in signers if each.design != OURS], software)
    _latency_against_load(load, boards)
    area.margins(x=0.25, y=0.1)
    for axes in area, load:
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(
        "Falcon-512 signing. Ours: verified too, simulated, with estimated clock and area"
    )
    figure.savefig(path, dpi=110)
