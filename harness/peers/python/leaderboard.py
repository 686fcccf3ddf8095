"""Measures the profilers that this Python has, and prints Markdown tables. ci/peers.sh sets it up."""

import argparse
import platform
import statistics
import tempfile
from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import contestants
from contestants import BASELINE, CPROFILE, TORCH_PROFILER, TRACING
from passes import Pass, run_in, run_rounds
from workloads import CALLS_IN_TURN, TURNS

MIB = 1 << 20
Passes = dict[str, list[Pass]]


def print_table(title: str, rows: list[list[str]]) -> None:
    """The first row has the headings."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    print(f"\n{title}\n")
    for name, *figures in [rows[0], rule, *rows[1:]]:
        print("|", " | ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]), "|")


def figure(values: list[float], decimals: int = 0) -> str:
    """The median over the rounds, and half of the distance between their quartiles."""
    low, median, high = statistics.quantiles(values, method="inclusive")
    return f"{median:.{decimals}f} ±{(high - low) / 2:.{decimals}f}"


def added(passes: Passes, name: str, measure: Callable[[Pass], float]) -> list[float]:
    """In each round, over that round's baseline."""
    return [measure(own) - measure(base) for own, base in zip(passes[name], passes[BASELINE.name], strict=True)]


def ratio(passes: Passes, name: str, other: str, measure: Callable[[Pass], float]) -> str:
    return f"{statistics.median(added(passes, name, measure)) / statistics.median(added(passes, other, measure)):.2f}"


def call_ns(part: str) -> Callable[[Pass], float]:
    return lambda each: statistics.fmean(each.own[part]) * 1e9 / CALLS_IN_TURN


def shares(totals: dict[str, float], parts: list[str]) -> list[float]:
    return [100 * totals[part] / sum(totals[each] for each in parts) for part in parts]


def misattributed(passes: Passes, name: str) -> str:
    """The percentage of the time that a profile has in the wrong parts. The truth is the baseline's."""
    parts = list(passes[BASELINE.name][0].own)
    truth = shares(
        {part: statistics.median(sum(each.own[part]) for each in passes[BASELINE.name]) for part in parts}, parts
    )
    found = [shares(each.totals, parts) for each in passes[name] if each.totals]
    errors = [sum(abs(one - other) for one, other in zip(own, truth, strict=True)) / 2 for own in found]
    return figure(errors, 1) if errors else ""


def print_functions_table(rounds: int) -> None:
    entrants = [each for each in contestants.FOR_FUNCTIONS if each.is_installed]
    calls, bias, real = (run_rounds(entrants, workload, rounds) for workload in ("calls", "bias", "real"))

    def real_seconds(each: Pass) -> float:
        return sum(map(sum, each.own.values()))

    usual_seconds = statistics.median(map(real_seconds, real[BASELINE.name]))
    headings = ["Python call, ns", "×cProfile", "C call, ns", "×cProfile", "All CPU, ns", "MiB", "Real: added %"]
    rows = [[f"Python {platform.python_version()}", *headings, "Bias: wrong %", "Real: wrong %"]]
    for name in (each.name for each in entrants):
        row = [name]
        for measure in (call_ns("python_calls"), call_ns("c_calls")):
            row += [figure(added(calls, name, measure)), ratio(calls, name, CPROFILE.name, measure)]
        row.append(figure(added(calls, name, lambda each: each.cpu_seconds * 1e9 / (2 * TURNS * CALLS_IN_TURN))))
        row.append(f"{statistics.median(added(calls, name, lambda each: each.peak_bytes / MIB)):.0f}")
        row.append(figure(added(real, name, lambda each: 100 * real_seconds(each) / usual_seconds)))
        rows.append([*row, misattributed(bias, name), misattributed(real, name)])
    print_table("What each profiler adds, and how much time it puts in the wrong functions:", rows)
    if absent := [each.name for each in contestants.FOR_FUNCTIONS if not each.is_installed]:
        print(f"\nThis Python lacks {' and '.join(absent)}.")


def compare_counts() -> bool:
    """Whether tare and cProfile count the same calls of each function of Pygments."""
    ours: Counter[tuple[str, int]] = Counter()
    theirs: Counter[tuple[str, int]] = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run_in(folder, TRACING, "real")
        run_in(folder, CPROFILE, "real")
        for row in contestants.tare_rows(folder):
            ours[row["file"] or "", row["line"]] += row["calls"]
        for (file, line, _), (_, calls, *_) in contestants.pstats_rows(folder).items():
            theirs[file, line] += calls
    sources = [source for source in ours | theirs if "pygments" in source[0]]
    different = [source for source in sources if ours[source] != theirs[source]]
    print(f"\nOf {len(sources)} functions of Pygments, with {sum(theirs[each] for each in sources):,} calls,", end=" ")
    print(f"tare and cProfile count {len(different)} differently.")
    for file, line in different:
        print(f"- {Path(file).name}:{line}: {ours[file, line]} and {theirs[file, line]}")
    return bool(sources) and not different


def print_model_table(rounds: int) -> None:
    passes = run_rounds(contestants.FOR_MODEL, "model", rounds)
    steps = len(passes[BASELINE.name][0].own["step"])
    measures: list[tuple[str, Callable[[Pass], float], int]] = [
        ("On the thread, ms", lambda each: 1e3 * statistics.fmean(each.own["step"]), 2),
        (
            "With stop and save, ms",
            lambda each: 1e3 * (sum(each.own["step"]) + each.exited - each.own["ended"][0]) / steps,
            2,
        ),
        ("Memory, MiB", lambda each: each.peak_bytes / MIB, 0),
    ]
    rows = [["Added to a step", *(cell for heading, _, _ in measures for cell in (heading, "×torch")), "File, MiB"]]
    for name in (each.name for each in contestants.FOR_MODEL):
        row = [name]
        for _, measure, decimals in measures:
            row += [figure(added(passes, name, measure), decimals), ratio(passes, name, TORCH_PROFILER.name, measure)]
        rows.append([*row, f"{passes[name][0].written_bytes / MIB:.1f}"])
    step_ms = statistics.median(map(measures[0][1], passes[BASELINE.name]))
    print_table(f"{steps} training steps of a transformer, which take {step_ms:.2f} ms each with no profiler:", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rounds", type=int, default=5, choices=range(2, 101), metavar="N", help="turns per contestant"
    )
    rounds = parser.parse_args().rounds
    print_functions_table(rounds)
    counts_agree = compare_counts()
    if find_spec("torch"):
        print_model_table(rounds)
    raise SystemExit(0 if counts_agree else 1)


if __name__ == "__main__":
    main()
