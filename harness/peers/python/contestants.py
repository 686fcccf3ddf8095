"""How each profiler is run, as its users run it, and how its profile is read."""

import json
import os
import pstats
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# The seconds of each function, with all that it calls, by its bare name. Or a count in proportion.
Totals = dict[str, float]


@dataclass(frozen=True)
class Contestant:
    name: str
    # What comes before the script. It writes `profile`, with some extension, in the working folder.
    command: list[str]
    read: Callable[[Path], Totals] | None = None
    settings: dict[str, str] = field(default_factory=dict)
    is_installed: bool = True
    # For model.py.
    model_argument: str = "plain"


def tare_rows(folder: Path) -> list[dict[str, Any]]:
    command = [os.environ["TARE_COMMAND"], "summary", str(folder / "profile.tare"), "--format", "json"]
    rows: list[dict[str, Any]] = json.loads(subprocess.check_output(command))["rows"]
    return rows


def pstats_rows(folder: Path) -> dict[tuple[str, int, str], tuple[int, int, float, float, object]]:
    """By file, line and name: calls without and with recursion, self time, total time and callers."""
    return pstats.Stats(str(folder / "profile")).stats  # type: ignore[attr-defined, no-any-return]


def bare_name(name: str) -> str:
    """Of one such as "outer.<locals>.inner (file.py:3)"."""
    return name.partition(" (")[0].rpartition(".")[2]


def summed(times: list[tuple[str, float]]) -> Totals:
    totals: Totals = defaultdict(float)
    for name, time in times:
        totals[name] += time
    return totals


def read_tare(folder: Path) -> Totals:
    return summed(
        [(bare_name(row["name"]), row["total_ns"]) for row in tare_rows(folder) if is_ours(row["file"] or "")]
    )


def read_pstats(folder: Path) -> Totals:
    return summed([(bare_name(name), row[3]) for (file, _, name), row in pstats_rows(folder).items() if is_ours(file)])


def read_viztracer(folder: Path) -> Totals:
    events = json.loads((folder / "profile.json").read_bytes())["traceEvents"]
    return summed(
        [(bare_name(each["name"]), each["dur"]) for each in events if each["ph"] == "X" and is_ours(each["name"])]
    )


def read_py_spy(folder: Path) -> Totals:
    stacks = [line.rsplit(" ", 1) for line in (folder / "profile").read_text().splitlines()]
    return summed(
        [(bare_name(frame), float(count)) for stack, count in stacks for frame in stack.split(";") if is_ours(frame)]
    )


def is_ours(source: str) -> bool:
    return "workloads.py" in source


def module(name: str, *flags: str) -> list[str]:
    return [sys.executable, "-m", name, *flags]


TARE = module("tare", "-o", "profile.tare")
SAMPLING = {"TARE_MODE": "sample"}
PY_SPY = shutil.which("py-spy", path=os.path.dirname(sys.executable))

BASELINE = Contestant("none", [sys.executable])
TRACING = Contestant("tare, tracing", TARE, read_tare)
CPROFILE = Contestant("cProfile", module("cProfile", "-o", "profile"), read_pstats)
FOR_FUNCTIONS = [
    TRACING,
    Contestant("tare, sampling", TARE, read_tare, SAMPLING),
    Contestant("tare, paused", TARE, None, {"TARE_PAUSED": "1"}),
    CPROFILE,
    # Its ring of a million calls would lose the start of each run.
    Contestant(
        "VizTracer",
        module("viztracer", "--quiet", "--tracer_entries", "8000000", "-o", "profile.json"),
        read_viztracer,
        is_installed=find_spec("viztracer") is not None,
    ),
    # Its default clock, of CPU time, takes a system call.
    Contestant(
        "yappi",
        module("yappi", "--clock-type", "wall", "--builtins", "--output-format", "pstat", "-o", "profile"),
        read_pstats,
        is_installed=find_spec("yappi") is not None,
    ),
    Contestant(
        "py-spy",
        [str(PY_SPY), "record", "--format", "raw", "-o", "profile", "--", sys.executable],
        read_py_spy,
        is_installed=PY_SPY is not None,
    ),
]

TORCH_PROFILER = Contestant("torch.profiler", [sys.executable], model_argument="shapes")
FOR_MODEL = [
    Contestant("tare, operators", [*TARE, "--torch", "--no-functions"]),
    Contestant("tare, operators, sampling", [*TARE, "--torch", "--no-functions"], settings=SAMPLING),
    TORCH_PROFILER,
    Contestant("tare, with functions", [*TARE, "--torch"]),
    Contestant("torch.profiler, with stacks", [sys.executable], model_argument="stacks"),
]
