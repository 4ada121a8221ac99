#!/usr/bin/env python3
"""Times the Rust kernels beside their CUDA C peers, in one run on one GPU.

Needs nvcc, and either cargo or a built `warplab`. It is a script so that it also runs on a GPU
machine that has no Rust. The exit status is 1 if a result is wrong, and 3 if a tool is missing.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
# Rounding may change the fate of a few of a picture's points.
ANSWER_TOLERANCE = 0.0005

Run = dict[str, Any]


@dataclass(frozen=True)
class Contest:
    """A lesson at one size, against the program `peers/<lesson>.cu`."""

    lesson: str
    size: int
    pairs: list[tuple[str, str]]
    """Which of our variants meets which of the peer's."""


CONTESTS = [
    Contest("vector-add", 2**28, [("float4", "float4")]),
    Contest("julia", 8192, [("tiles", "twin"), ("tiles", "plain"), ("tuned", "twin"), ("tuned", "plain")]),
]


def output_of(command: list[str], directory: str) -> str:
    try:
        finished = subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, text=True)
    except OSError as error:
        print(f"error: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        sys.exit(3)
    if finished.returncode != 0:
        print(f"error: `{' '.join(command)}` failed", file=sys.stderr)
        sys.exit(max(finished.returncode, 1))
    return finished.stdout


def run_peer(contest: Contest, arch: str, directory: str) -> list[Run]:
    source = HERE / "peers" / f"{contest.lesson.replace('-', '_')}.cu"
    program = os.path.join(directory, source.stem)
    output_of(["nvcc", "-O3", "-std=c++17", f"-arch={arch}", str(source), "-o", program], directory)
    return [json.loads(line) for line in output_of([program, str(contest.size)], directory).splitlines()]


def run_ours(contest: Contest, warplab: list[str], directory: str) -> dict[str, Any]:
    options = [contest.lesson, "--size", str(contest.size), "--device", "gpu", "--json"]
    report: dict[str, Any] = json.loads(output_of(warplab + options, directory))
    return report


def build_warplab() -> str:
    command = ["cargo", "build", "--release", "-p", "host", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, output_of(command, str(HERE)).splitlines())
    return next(str(message["executable"]) for message in messages if message.get("executable"))


def both_right(ours: Run, peer: Run) -> bool:
    answers_agree = "answer" not in peer or (
        abs(ours["answer"] - peer["answer"]) <= ANSWER_TOLERANCE * abs(peer["answer"])
    )
    return ours["verified"] and peer["verified"] and answers_agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warplab", type=Path, help="a built binary (default: build one with cargo)")
    parser.add_argument("--arch", default="native", help="nvcc's -arch (default: %(default)s)")
    parser.add_argument("--only", choices=[contest.lesson for contest in CONTESTS], help="one lesson")
    arguments = parser.parse_args()
    warplab = [str(arguments.warplab.resolve()) if arguments.warplab else build_warplab()]

    rows, all_right, device = [], True, ""
    with tempfile.TemporaryDirectory() as directory:
        for contest in (each for each in CONTESTS if arguments.only in (None, each.lesson)):
            peers = {run["variant"]: run for run in run_peer(contest, arguments.arch, directory)}
            report = run_ours(contest, warplab, directory)
            runs = {run["variant"]: run for run in report["runs"]}
            device = report["device"]["name"]
            for ours, peer in ((runs[our], peers[their]) for our, their in contest.pairs):
                right = both_right(ours, peer)
                all_right &= right
                speed = f"{peer['ms'] / ours['ms']:.2f}" if right else "WRONG"
                rows.append(
                    f"| {contest.lesson} | {contest.size:,} | {ours['variant']} | {ours['ms']:.3f} "
                    f"| {peer['variant']} | {peer['ms']:.3f} | {speed} |"
                )

    print(f"{device}, nvcc -O3 -arch={arguments.arch}\n")
    print("| lesson | size | Rust | ms | CUDA C | ms | our speed over theirs |")
    print("|---|---|---|---|---|---|---|")
    print("\n".join(rows))
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
