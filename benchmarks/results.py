"""What compare.py measures, as it is saved in results.json, and the table that is made from it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypedDict

# Rounding may change the fate of a few of a picture's points.
ANSWER_TOLERANCE = 0.0005
LIBRARIES = {
    "cub": "CUB",
    "cublas": "cuBLAS",
    "cusparse": "cuSPARSE",
    "cufft": "cuFFT",
    "pytorch": "PyTorch",
    "flash-2": "FlashAttention-2",
    "cudnn": "cuDNN",
    "transformers": "transformers",
}
# These multiply square matrices, so their work has three sides.
PRODUCTS = {"matmul", "tensor-cores"}
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Run(TypedDict, total=False):
    """One variant's result. A peer's has only the first four fields, and may lack the answer."""

    variant: str
    verified: bool
    ms: float | None
    answer: float | None
    case: str | None
    bytes: int | None
    flops: int | None
    gb_per_s: float | None
    gflop_per_s: float | None


class Pair(TypedDict):
    ours: str
    program: str
    theirs: str
    target: float | None


class Skipped(TypedDict):
    variant: str
    reason: str


class Skips(TypedDict, total=False):
    """The variants that the card cannot run. A contest that gave no results has no such list."""

    skipped: list[Skipped]


class Contest(Skips):
    """A contest as `warplab bench --json` gives it, with the runs of each peer program added."""

    lesson: str
    case: str | None
    width: int
    height: int
    options: list[str]
    pairs: list[Pair]
    note: str | None
    error: str | None
    runs: list[Run]
    peers: dict[str, list[Run]]


class Device(TypedDict):
    name: str
    peak_gb_per_s: float
    peak_gflop_per_s: float


class Results(TypedDict):
    device: Device
    driver: str
    nvcc: str
    arch: str
    copy_gb_per_s: float | None
    contests: list[Contest]


@dataclass(frozen=True)
class Match:
    """A pair, with the runs of its two sides."""

    contest: Contest
    pair: Pair

    @property
    def ours(self) -> Run:
        return find(self.contest["runs"], self.pair["ours"])

    @property
    def theirs(self) -> Run:
        return find(self.contest["peers"].get(self.pair["program"], []), self.pair["theirs"])

    @property
    def is_skipped(self) -> bool:
        is_named = any(each["variant"] == self.pair["ours"] for each in self.contest.get("skipped", []))
        return is_named or not self.contest["runs"] and not self.contest["error"]

    @property
    def is_wrong(self) -> bool:
        if self.ours.get("verified") is False or self.theirs.get("verified") is False:
            return True
        ours, theirs = self.ours.get("answer"), self.theirs.get("answer")
        if theirs is None or not self.ours:
            return False
        return ours is None or not abs(ours - theirs) <= ANSWER_TOLERANCE * abs(theirs)

    @property
    def speed(self) -> float | None:
        """Our speed over theirs, if both ran and were right."""
        ours, theirs = self.ours.get("ms"), self.theirs.get("ms")
        return theirs / ours if ours and theirs and not self.is_wrong else None

    @property
    def target(self) -> float | None:
        """A target holds at the contest's own size, and a note means that it was not run at that."""
        return None if self.contest["note"] else self.pair["target"]

    @property
    def meets_target(self) -> bool:
        return self.speed is not None and self.target is not None and self.speed >= self.target


def find(runs: list[Run], variant: str) -> Run:
    """The variant's run, or an empty one."""
    return next((run for run in runs if run["variant"] == variant), Run())


def matches(results: Results) -> list[Match]:
    return [Match(contest, pair) for contest in results["contests"] for pair in contest["pairs"]]


def cublas_gflop_per_s(results: Results) -> float | None:
    """The best rate of `cublasSgemm`, at any of matmul's sizes."""
    rates = [
        rate / match.speed
        for match in matches(results)
        if (match.contest["lesson"], match.pair["theirs"]) == ("matmul", "cublas")
        and match.speed
        and (rate := match.ours.get("gflop_per_s"))
    ]
    return max(rates, default=None)


def title(contest: Contest) -> str:
    return ", ".join(filter(None, [contest["lesson"], contest["case"]]))


def size(contest: Contest) -> str:
    width = contest["width"]
    if contest["height"] > 1:
        return f"{width}³" if contest["lesson"] in PRODUCTS else f"{width}²"
    exponent = width.bit_length() - 1
    return "2" + str(exponent).translate(SUPERSCRIPTS) if width == 2**exponent > 10_000 else f"{width:,}"


def table(results: Results) -> str:
    """The card, every match and the ceilings, in Markdown."""
    lines = [
        f"{results['device']['name']}, driver {results['driver']}, "
        f"nvcc {results['nvcc']} with `-O3 -arch={results['arch']}`.",
        "",
        "| lesson | size | Rust | ms | peer | ms | our speed, times theirs | target |",
        "|---|---|---|--:|---|--:|--:|---|",
        *map(row, matches(results)),
        "",
    ]
    notes = [f"- {title(each)}: {each['note']}." for each in results["contests"] if each["note"]]
    return "\n".join(lines + notes + ([""] if notes else []) + ceilings(results))


def row(match: Match) -> str:
    our_ms = their_ms = ""
    target = f"{match.target:.2f}×" if match.target else ""
    if match.speed:
        our_ms, their_ms = f"{match.ours['ms']:.3f}", f"{match.theirs['ms']:.3f}"
        speed = f"{match.speed:.3f}×"
        target += "" if not match.target else ", met" if match.meets_target else ", **short**"
    else:
        speed = "WRONG" if match.is_wrong else "skipped" if match.is_skipped else "FAILED"
    cells = [title(match.contest), size(match.contest), match.pair["ours"], our_ms]
    cells += [match.pair["theirs"], their_ms, speed, target]
    return f"| {' | '.join(cells)} |"


def ceilings(results: Results) -> list[str]:
    def rate(value: float | None, unit: str) -> str:
        return f"{value:,.0f} {unit}" if value else "not measured"

    device = results["device"]
    return [
        "| ceiling | measured | by the card's clocks |",
        "|---|--:|--:|",
        f"| memory: a copy within the device | {rate(results['copy_gb_per_s'], 'GB/s')} "
        f"| {rate(device['peak_gb_per_s'], 'GB/s')} |",
        f"| `f32` arithmetic: `cublasSgemm` at its best size | {rate(cublas_gflop_per_s(results), 'GFLOP/s')} "
        f"| {rate(device['peak_gflop_per_s'], 'GFLOP/s')} |",
    ]
