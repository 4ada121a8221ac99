#!/usr/bin/env python3
"""Times the Rust kernels beside their CUDA C peers, in one run on one GPU.

Needs nvcc, PyTorch for the peers of language models, and either cargo or a built `warplab`. It is a script so that it also runs on a GPU
machine that has no Rust. The exit status is 1 if a result is wrong, and 3 if a tool is missing.
A missed target is shown in the table, and is not a failure.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from results import Contest, Results, Run, matches, table

HERE = Path(__file__).resolve().parent
# The memory ceiling is a copy of 1 GiB. A small card gets the second size.
COPIED_WORDS = (2**28, 2**25)
# A program that takes longer than this has hung.
PATIENCE_SECONDS = 900


class Failure(Exception):
    """A step went wrong. It carries the exit status that this deserves, and what it had printed."""

    def __init__(self, message: str, status: int, output: str = "") -> None:
        super().__init__(message)
        self.status, self.output = status, output


def output_of(command: list[str], directory: Path | None = None) -> str:
    name = Path(command[0]).name
    try:
        finished = subprocess.run(
            command, cwd=directory, stdout=subprocess.PIPE, text=True, timeout=PATIENCE_SECONDS
        )
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}", 3) from error
    except subprocess.TimeoutExpired as error:
        raise Failure(f"{name} had not finished after {PATIENCE_SECONDS} s", 1) from error
    if finished.returncode != 0:
        message = f"`{' '.join([name, *command[1:]])}` failed"
        raise Failure(message, max(finished.returncode, 1), finished.stdout)
    return finished.stdout


def script(name: str) -> Path:
    """Where a peer is, if it is written on PyTorch."""
    return HERE / "peers" / f"{name}.py"


class Comparison:
    """Runs one program at a time, so that no two times overlap. A failure is noted, and passed."""

    def __init__(self, bench: list[str], arch: str, programs: Path) -> None:
        self.bench, self.arch, self.programs = bench, arch, programs
        self.failures: list[Failure] = []

    def build_peers(self, names: set[str]) -> None:
        def build(name: str) -> None:
            source, program = HERE / "peers" / f"{name}.cu", self.programs / name
            flags = ["-O3", "-std=c++17", f"-arch={self.arch}", "-lcublas", "-lcusparse", "-lcufft"]
            try:
                output_of(["nvcc", str(source), *flags, "-o", str(program)])
            except Failure as failure:
                self.failures.append(failure)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(build, sorted(name for name in names if not script(name).exists())))

    def run_peer(self, name: str, size: int, options: list[str]) -> list[Run]:
        if script(name).exists():
            peer = [sys.executable, str(script(name))]
        elif (self.programs / name).exists():
            peer = [str(self.programs / name)]
        else:
            return []
        try:
            output = output_of([*peer, str(size), *options])
        except Failure as failure:
            self.failures.append(failure)
            output = failure.output
        try:
            runs: list[Run] = [json.loads(line) for line in output.splitlines()]
        except ValueError:
            self.failures.append(Failure(f"the peer {name} printed something other than JSON", 1))
            return []
        for run in runs:
            if not run["verified"]:
                run["ms"] = None
                self.failures.append(Failure(f"the peer {name} is wrong in {run['variant']}", 1))
        return runs

    def run_lesson(self, lesson: str, planned: list[Contest]) -> list[Contest]:
        """Each lesson has its own process, since a kernel's fault ruins the one that it is in."""
        try:
            output = output_of([*self.bench, lesson])
        except Failure as failure:
            self.failures.append(failure)
            output = failure.output
        try:
            contests: list[Contest] = json.loads(output)["contests"]
        except ValueError:
            contests = [each for each in planned if each["lesson"] == lesson]
            for contest in contests:
                contest.update({"note": None, "error": "warplab gave no results", "runs": []})
        for contest in contests:
            # The peers get the size that we ran at, which a small card may have halved.
            names = dict.fromkeys(pair["program"] for pair in contest["pairs"] if contest["runs"])
            contest["peers"] = {
                name: self.run_peer(name, contest["width"], contest["options"]) for name in names
            }
        return contests

    def copy_gb_per_s(self) -> float | None:
        earlier_failures = len(self.failures)
        for words in COPIED_WORDS:
            for run in self.run_peer("copy", words, []):
                if not run["ms"]:
                    return None
                del self.failures[earlier_failures:]
                # Each 4-byte word is read, and written.
                return 8 * words / run["ms"] / 1e6
        return None


def build_warplab() -> str:
    command = ["cargo", "build", "--release", "-p", "host", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, output_of(command, HERE).splitlines())
    return next(str(message["executable"]) for message in messages if message.get("executable"))


def nvcc_version() -> str:
    version = re.search(r"\bV(\d[\d.]*)", output_of(["nvcc", "--version"]))
    return version[1] if version else "unknown"


def driver_version() -> str:
    try:
        return output_of(["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]).split()[0]
    except (Failure, IndexError):
        return "unknown"


def draft_of(path: Path) -> Path:
    """Where results are kept as they come in. It replaces `path` only when the run has ended."""
    draft = path.with_name(path.name + ".partial")
    try:
        if path.exists() and not path.is_file():
            raise Failure(f"cannot write {path}: that is not an ordinary file", 2)
        draft.touch()
        draft.unlink()
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}", 2) from error
    return draft


def compare(warplab: Path | None, arch: str, only: list[str], save: Path | None) -> int:
    draft = draft_of(save) if save else None
    nvcc = nvcc_version()
    bench = [str(warplab.resolve()) if warplab else build_warplab(), "bench", "--device", "gpu", "--json"]
    plan = json.loads(output_of([*bench, "--list"]))
    lessons = list(dict.fromkeys(contest["lesson"] for contest in plan["contests"]))
    if unknown := [lesson for lesson in only if lesson not in lessons]:
        raise Failure(f"`{unknown[0]}` has no contest. These have: {', '.join(lessons)}", 2)
    planned: list[Contest] = [each for each in plan["contests"] if not only or each["lesson"] in only]
    results = Results(
        device=plan["device"], driver=driver_version(), nvcc=nvcc, arch=arch, copy_gb_per_s=None, contests=[]
    )
    started = time.monotonic()

    def announce(step: str) -> None:
        print(f"[{time.monotonic() - started:3.0f} s] {step}", file=sys.stderr)

    with tempfile.TemporaryDirectory() as directory:
        comparison = Comparison(bench, arch, Path(directory))
        announce("building the peers")
        comparison.build_peers({"copy", *(pair["program"] for each in planned for pair in each["pairs"])})
        announce("a copy")
        results["copy_gb_per_s"] = comparison.copy_gb_per_s()
        for lesson in dict.fromkeys(contest["lesson"] for contest in planned):
            announce(lesson)
            results["contests"] += comparison.run_lesson(lesson, planned)
            if draft:
                draft.write_text(json.dumps(results, indent=1) + "\n")
    announce("done")

    print(table(results))
    if draft and save:
        draft.replace(save)
    for failure in comparison.failures:
        print(f"error: {failure}", file=sys.stderr)
    if any(match.is_wrong for match in matches(results)):
        return 1
    if comparison.failures:
        return comparison.failures[0].status
    return 0 if all(match.speed or match.is_skipped for match in matches(results)) else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--warplab", type=Path, help="a built binary (default: build one with cargo)")
    parser.add_argument("--arch", default="native", help="nvcc's -arch (default: %(default)s)")
    parser.add_argument("--only", nargs="+", default=[], metavar="LESSON", help="lessons of `warplab bench --list`")
    parser.add_argument("--save", type=Path, metavar="FILE", help="also write every result here, as JSON")
    arguments = parser.parse_args()
    try:
        return compare(arguments.warplab, arguments.arch, arguments.only, arguments.save)
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        return failure.status


if __name__ == "__main__":
    sys.exit(main())
