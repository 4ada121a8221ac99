"""Draws the results with matplotlib: each lesson's variants beside its peers, and a roofline."""

from __future__ import annotations

import io
from dataclasses import dataclass
from math import isclose

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import NullLocator, StrMethodFormatter

from results import LIBRARIES, Contest, Match, Results, Run, cublas_gflop_per_s, matches, size, title

# The background is clear, so these are mid-tones, which show on a white page and on a black one.
INK, RUST, EARLIER, PEER = "#767e89", "#e0662b", "#e0662b80", "#3b8ed6"
COLUMNS = 3
# The roof is that of `f32` arithmetic, and these work in bf16.
OFF_THE_ROOF = {"tensor-cores", "attention", "gpt2"}

Point = tuple[float, float]

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "svg.fonttype": "none",
        "svg.hashsalt": "warplab",
        "text.color": INK,
        "axes.edgecolor": INK,
        "axes.labelcolor": INK,
        "xtick.color": INK,
        "ytick.color": INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
)


@dataclass(frozen=True)
class Bar:
    label: str
    ms: float
    colour: str


def bars(contest: Contest) -> list[Bar]:
    """Our variants in teaching order, then the peers. Whatever was wrong is left out."""
    paired = [Match(contest, pair) for pair in contest["pairs"]]
    disputed = {match.pair["ours"] for match in paired if match.is_wrong}
    entered = {match.pair["ours"] for match in paired}
    ours = [
        Bar(f"{run['variant']} {run['case'] or ''}".strip(), ms, RUST if run["variant"] in entered else EARLIER)
        for run in contest["runs"]
        if (ms := run["ms"]) and run["variant"] not in disputed
    ]
    theirs = [
        Bar(LIBRARIES.get(match.pair["theirs"], match.pair["theirs"]), ms, PEER)
        for match in paired
        if match.speed and (ms := match.theirs["ms"])
    ]
    return ours + list(dict.fromkeys(theirs))


def variants(results: Results) -> Figure:
    # The extra cases have one variant, and so nothing to add to their rows of the table.
    contests = [each for each in results["contests"] if not each["case"] and bars(each)]
    contests.sort(key=lambda contest: -len(bars(contest)))
    rows = [contests[first : first + COLUMNS] for first in range(0, len(contests), COLUMNS)]
    slots = [max(len(bars(contest)) for contest in row) for row in rows]
    figure = Figure(figsize=(10, 0.4 + sum(0.45 + 0.21 * each for each in slots)), layout="constrained")
    grid = figure.add_gridspec(len(rows), COLUMNS, height_ratios=slots, hspace=0.08)
    for y, row in enumerate(rows):
        for x, contest in enumerate(row):
            draw_contest(figure.add_subplot(grid[y, x]), contest, slots[y])
    key = {"Rust, with a peer": RUST, "Rust, other variants": EARLIER, "peers": PEER}
    figure.legend(
        handles=[Patch(facecolor=colour, label=label) for label, colour in key.items()],
        title=f"{results['device']['name']}. A longer bar is faster.",
        loc="outside upper center",
        ncols=len(key),
    )
    return figure


def draw_contest(axes: Axes, contest: Contest, slots: int) -> None:
    shown = bars(contest)
    best = min(bar.ms for bar in shown)
    drawn = axes.barh(
        range(len(shown)), [best / bar.ms for bar in shown], height=0.72, color=[bar.colour for bar in shown]
    )
    axes.bar_label(drawn, [f"{bar.ms:#.3g}".rstrip(".") + " ms" for bar in shown], padding=3, fontsize=8)
    axes.set_yticks(range(len(shown)), [bar.label for bar in shown])
    axes.set(xlim=(0, 1.4), ylim=(slots - 0.5, -0.5), xticks=[])
    axes.tick_params(length=0)
    axes.spines[["left", "bottom"]].set_visible(False)
    set_title(axes, f"{title(contest)}, {size(contest)}")


def roofline(results: Results) -> Figure:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    roof, memory = figure.subplots(1, 2, width_ratios=[3, 1])
    draw_roof(roof, results)
    draw_bandwidths(memory, results)
    return figure


def fastest(results: Results) -> dict[str, Run]:
    """Each lesson's fastest variant that met a peer in its main contest."""
    runs: dict[str, list[Run]] = {}
    for match in matches(results):
        if match.speed and not match.contest["case"] and match.contest["lesson"] not in OFF_THE_ROOF:
            runs.setdefault(match.contest["lesson"], []).append(match.ours)
    return {lesson: min(each, key=lambda run: run["ms"] or 0) for lesson, each in runs.items()}


def draw_roof(axes: Axes, results: Results) -> None:
    def label(text: str, at: Point, shift: Point, colour: str = INK) -> None:
        side = "right" if shift[0] < 0 else "left"
        axes.annotate(text, at, xytext=shift, textcoords="offset points", ha=side, color=colour)

    device, copy = results["device"], results["copy_gb_per_s"]
    peak, bandwidth = device["peak_gflop_per_s"], copy or device["peak_gb_per_s"]
    points = {
        lesson: (flops / moved, rate)
        for lesson, run in fastest(results).items()
        if (flops := run["flops"]) and (moved := run["bytes"]) and (rate := run["gflop_per_s"])
    }
    for point in points.values():
        axes.scatter(*point, s=40, color=RUST, linewidths=0, zorder=3)
    labels = gather(points)
    for (x, y), lessons in labels.items():
        is_crowded = any(x < other[0] < 3 * x and isclose(other[1], y, rel_tol=0.25) for other in labels)
        label(", ".join(lessons), (x, y), (-7, 1) if is_crowded else (6, -9))

    ridge = peak / bandwidth
    intensities = [ridge, *(intensity for intensity, _ in points.values())]
    left, right = min(intensities) / 4, max(intensities) * 4
    axes.plot([left, ridge, right], [left * bandwidth, peak, peak], color=INK)
    label(f"peak: {peak:,.0f} GFLOP/s", (ridge, peak), (0, 5))
    label(f"{'a copy' if copy else 'peak'}: {bandwidth:,.0f} GB/s", (ridge / 6, peak / 6), (-6, 4))
    if cublas := cublas_gflop_per_s(results):
        axes.plot([cublas / bandwidth, right], [cublas, cublas], color=PEER, linestyle="--", linewidth=1)
        label(f"cuBLAS: {cublas:,.0f}", (cublas / bandwidth, cublas), (-8, 0), PEER)

    axes.set(xscale="log", yscale="log", xlim=(left, right), ylim=(left * bandwidth / 1.5, peak * 2))
    axes.set(xlabel="operations for each byte that must move", ylabel="GFLOP/s")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        axis.set_minor_locator(NullLocator())
    axes.grid(color=INK, alpha=0.15)
    set_title(axes, f"Roofline: {device['name']}")


def gather(points: dict[str, Point]) -> dict[Point, list[str]]:
    """Points that nearly coincide share a label."""
    labels: dict[Point, list[str]] = {}
    for name, (x, y) in points.items():
        near = (at for at in labels if isclose(at[0], x, rel_tol=0.15) and isclose(at[1], y, rel_tol=0.15))
        labels.setdefault(next(near, (x, y)), []).append(name)
    return labels


def set_title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", fontsize=10, fontweight="bold")


def draw_bandwidths(axes: Axes, results: Results) -> None:
    """The slope of the roof, seen from close by. It has room for lessons with no `f32` arithmetic."""
    device = results["device"]
    ridge = device["peak_gflop_per_s"] / device["peak_gb_per_s"]
    rates = {
        lesson: rate
        for lesson, run in fastest(results).items()
        if (rate := run["gb_per_s"]) and (run["gflop_per_s"] or 0) < ridge * rate
    }
    colours = [RUST] * len(rates)
    if copy := results["copy_gb_per_s"]:
        rates["a copy"] = copy
        colours.append(INK)
    drawn = axes.barh(list(rates), list(rates.values()), height=0.6, color=colours)
    axes.bar_label(drawn, [f"{rate:,.0f}" for rate in rates.values()], padding=-27, color="white", fontsize=8)
    axes.axvline(device["peak_gb_per_s"], color=INK, linewidth=1)
    axes.set_xticks([0, device["peak_gb_per_s"]], ["0", f"peak: {device['peak_gb_per_s']:,.0f}"])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[["left", "bottom"]].set_visible(False)
    set_title(axes, "Bound by memory: GB/s")


def as_svg(figure: Figure, stamp: str) -> str:
    svg = io.StringIO()
    metadata = {"Date": None, "Creator": None, "Identifier": stamp}
    figure.savefig(svg, format="svg", transparent=True, metadata=metadata)
    return svg.getvalue()
