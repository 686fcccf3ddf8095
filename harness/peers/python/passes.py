"""Runs contestants in turns. Each pass is a new process."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from contestants import BASELINE, Contestant, Totals

HERE = Path(__file__).resolve().parent


@dataclass
class Pass:
    # What the program measured: the seconds of each turn, by part.
    own: dict[str, list[float]]
    exited: float
    cpu_seconds: float
    peak_bytes: int
    written_bytes: int
    totals: Totals | None


def run_in(folder: Path, contestant: Contestant, workload: str) -> Pass:
    script = (
        [HERE / "model.py", contestant.model_argument] if workload == "model" else [HERE / "workloads.py", workload]
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TARE_")}
    # A child of this process would inherit its peak memory.
    timer = ["time", "--format", "%U %S %M", "--output", "usage"]
    command = [*timer, *contestant.command, *map(str, script), "report"]
    errors = subprocess.run(
        command, cwd=folder, env=environment | contestant.settings, capture_output=True, check=False
    ).stderr
    exited = time.monotonic()
    written = list(folder.glob("profile*"))
    # py-spy may fail to reap its child after it has written its profile, so the status is not enough.
    if not (folder / "report").exists() or (contestant.read and not written):
        raise RuntimeError(f"{contestant.name} failed on {workload}:\n{errors.decode(errors='replace')}")
    user_seconds, system_seconds, peak_kib = (folder / "usage").read_text().split()[-3:]
    return Pass(
        json.loads((folder / "report").read_text()),
        exited,
        float(user_seconds) + float(system_seconds),
        int(peak_kib) * 1024,
        sum(path.stat().st_size for path in written),
        contestant.read(folder) if contestant.read and workload != "calls" else None,
    )


def run_rounds(contestants: list[Contestant], workload: str, rounds: int) -> dict[str, list[Pass]]:
    """The passes of each contestant and of the baseline, a round at a time and in random order."""
    everyone = [BASELINE, *contestants]
    passes: dict[str, list[Pass]] = {each.name: [] for each in everyone}
    for number in range(rounds):
        print(f"{workload}: round {number + 1} of {rounds}", file=sys.stderr)
        for contestant in random.sample(everyone, len(everyone)):
            with tempfile.TemporaryDirectory() as folder:
                passes[contestant.name].append(run_in(Path(folder), contestant, workload))
    return passes
