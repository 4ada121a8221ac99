#!/usr/bin/env python3
"""Sets the estimate of every timed variant of every lesson against a GPU, and saves both for publish.py.

With --measure CARD it times this machine's GPU, which must be that card. Without, it needs no GPU,
and renews the estimates beside the times that are saved. A card is scored on what it has timed.
"""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from accuracy import RECORD, Card, Launch, Record, Run, error, tables

ROOT = Path(__file__).resolve().parent.parent
Json = dict[str, Any]
# A kernel's name, its threads and its bytes of shared memory.
Shape = tuple[str, int, int]

# The simulator must run all the blocks of these, so they do less than usual on a GPU.
LESS = {
    "scan": "--size 4194304",
    "heat": "--size 1920x1280 --frames 1 --steps 1",
    "crowd": "--size 8192 --frames 1",
    "compact": "--size 8388608",
    "sort": "--size 4194304 --variant one-sweep",
    "spmv": "--size 131072",
}
# These time nothing, or time more than launches: copies, the host's waits, or the gaps in a graph.
UNTIMED = {"hello", "devices", "add-numbers", "transfers", "multi-device", "gpt2", "bfs", "graphs"}


def output(warplab: Path, arguments: list[str], variables: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(warplab), *arguments]
        done = subprocess.run(command, cwd=folder, env=os.environ | variables, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"error: `{' '.join(arguments)}` failed:\n{done.stderr}")
    return done.stdout


def lessons(warplab: Path) -> dict[str, list[str]]:
    """Each timed lesson's arguments."""

    def usual(name: str) -> str:
        found = re.search(r"--size.*?default:\s+([\d,x]+)", output(warplab, [name, "--help"], {}), re.DOTALL)
        return f"--size {found[1]}" if found else sys.exit(f"error: `{name}` has no size")

    names = [lesson["name"] for lesson in json.loads(output(warplab, ["list", "--json"], {}))]
    return {name: [name, "--json", *(LESS.get(name) or usual(name)).split()] for name in names if name not in UNTIMED}


def by_variant(report: Json) -> dict[str, Json]:
    return {", ".join(filter(None, [run["variant"], run.get("case")])): run for run in report["runs"]}


def estimate(warplab: Path, arguments: list[str], card: str) -> tuple[dict[str, Json], dict[Shape, int]]:
    """Each variant's run, and the blocks that a multiprocessor holds of each launch."""
    with tempfile.NamedTemporaryFile("r") as log:
        report = output(warplab, [*arguments, "--device", "sim", "--estimate", card], {"WARPLAB_REPORT": log.name})
        launches = [(line["kernel"], line["estimate"]) for line in map(json.loads, log) if line["estimate"]]
    blocks = {(kernel, it["threads_per_block"], it["shared_bytes"]): it["blocks_per_sm"] for kernel, it in launches}
    return by_variant(json.loads(report)), blocks


def ask_driver(shapes: list[Shape]) -> dict[Shape, int]:
    """The blocks that a multiprocessor of this machine's GPU holds."""
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if status := driver[name](*arguments):
            sys.exit(f"error: {name} returned {status}")

    def ask(name: str, *arguments: object) -> ctypes.c_uint64:
        answer = ctypes.c_uint64()
        call(name, ctypes.byref(answer), *arguments)
        return answer

    call("cuInit", 0)
    call("cuCtxSetCurrent", ask("cuDevicePrimaryCtxRetain", 0))
    kernels = {}
    for path in (ROOT / "kernels/ptx").glob("*.ptx"):
        module = ask("cuModuleLoadData", path.read_bytes())
        for name in re.findall(r"\.entry (\w+)", path.read_text(encoding="utf-8")):
            kernels[name] = ask("cuModuleGetFunction", module, name.encode())

    def blocks(kernel: str, threads: int, shared_bytes: int) -> int:
        static_bytes, most_dynamic_bytes = 1, 8
        # The assembler may pad the static arrays a little more than the simulator does.
        dynamic = max(0, shared_bytes - ask("cuFuncGetAttribute", static_bytes, kernels[kernel]).value)
        call("cuFuncSetAttribute", kernels[kernel], most_dynamic_bytes, dynamic)
        return ask("cuOccupancyMaxActiveBlocksPerMultiprocessor", kernels[kernel], threads, ctypes.c_size_t(dynamic)).value

    return {shape: blocks(*shape) for shape in shapes}


def measure(warplab: Path, course: dict[str, list[str]], name: str) -> Card:
    """The times, with no estimates yet."""
    card: Card = {"device": "", "runs": [], "launches": []}
    for lesson, arguments in course.items():
        report = json.loads(output(warplab, [*arguments, "--device", "gpu"], {}))
        card["device"] = report["device"]["name"]
        if name not in card["device"].lower().replace(" ", ""):
            sys.exit(f"error: this is an {card['device']}, and not `{name}`")
        for variant, run in by_variant(report).items():
            if run["ms"]:
                card["runs"].append(Run(lesson=lesson, variant=variant, ms=run["ms"], estimate=0.0, limit=""))
    return card


def score(warplab: Path, course: dict[str, list[str]], name: str, card: Card) -> None:
    course = {run["lesson"]: course[run["lesson"]] for run in card["runs"]}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = dict(zip(course, pool.map(lambda arguments: estimate(warplab, arguments, name), course.values())))
    for run in card["runs"]:
        estimated = found[run["lesson"]][0][run["variant"]]["estimate"]
        run["estimate"], run["limit"] = round(estimated["ms"], 6), estimated["limit"]
        print(f"{name} {run['lesson']:13}{run['variant']:26}{run['estimate']:9.4f} ms for {run['ms']:9.4f} {error(run):6.2f}  {run['limit']}")
    blocks = {shape: count for _, counts in found.values() for shape, count in counts.items()}
    real = {(it["kernel"], it["threads"], it["shared_bytes"]): it["blocks_per_sm"] for it in card["launches"]}
    real = real or ask_driver(list(blocks))
    if not real.keys() <= blocks.keys():
        sys.exit(f"error: the lessons' launches have changed: run this with `--measure {name}`")
    card["launches"] = [
        Launch(kernel=shape[0], threads=shape[1], shared_bytes=shape[2], blocks_per_sm=count, estimate=blocks[shape])
        for shape, count in real.items()
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--warplab", type=Path, default=ROOT / "target/debug/warplab", help="a built binary")
    parser.add_argument("--measure", metavar="CARD", help="the name that --estimate has for this machine's GPU")
    options = parser.parse_args()
    record: Record = json.loads(RECORD.read_text(encoding="utf-8"))
    warplab = options.warplab.resolve()
    if not warplab.is_file():
        print(f"error: there is no {options.warplab}: run `cargo build -p host`", file=sys.stderr)
        return 3
    course = lessons(warplab)
    if options.measure:
        record["cards"] = dict(sorted((record["cards"] | {options.measure: measure(warplab, course, options.measure)}).items()))
    for name, card in record["cards"].items():
        score(warplab, course, name, card)
    # One line to a run.
    text = re.sub(r"\{[^{}]*\}", lambda found: " ".join(found[0].split()), json.dumps(record, indent=1))
    RECORD.write_text(text + "\n", encoding="utf-8")
    print(tables(record))
    return 0


if __name__ == "__main__":
    sys.exit(main())
