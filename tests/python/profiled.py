"""Runs programs under the profiler, and reads their traces with the command in TARE_COMMAND."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from collections import Counter
from pathlib import Path

MODES = ("trace", "sample")


class ProfiledTest(unittest.TestCase):
    command = os.environ["TARE_COMMAND"]

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write(self, source, name="app.py"):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(source).lstrip("\n"))

    def python(self, *arguments, status=0, **settings):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TARE_")}
        result = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=environment | settings,
            capture_output=True,
            text=True,
            check=False,
            timeout=300,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def profile(self, source, *flags, status=0, **settings):
        self.write(source)
        for earlier in self.folder.glob("run*.tare"):
            earlier.unlink()
        return self.python("-m", "tare", "-o", "run.tare", *flags, "app.py", status=status, **settings)

    def tare(self, *arguments):
        command = [self.command, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stdout

    def summary(self, *flags, trace="run.tare"):
        return json.loads(self.tare("summary", trace, "--format", "json", *flags))

    def rows(self, *flags, trace="run.tare"):
        return {row["name"]: row for row in self.summary(*flags, trace=trace)["rows"]}

    def calls(self, trace="run.tare"):
        return Counter({name: row["calls"] for name, row in self.rows(trace=trace).items()})

    def paths(self):
        """The calls of each path of names, such as "<module>/main/len"."""
        names = []
        calls = Counter()
        for row in self.summary("--tree")["rows"]:
            names[row["depth"] :] = [row["name"]]
            calls["/".join(names)] += row["calls"]
        return calls

    def events(self):
        self.tare("merge", "run.tare", "-o", "events.json")
        return json.loads((self.folder / "events.json").read_text())["traceEvents"]

    def assert_balanced(self, trace="run.tare"):
        summary = self.summary(trace=trace)
        faults = ("unfinished_ranges", "unmatched_ends", "ends_out_of_order", "dropped_ranges", "warnings")
        self.assertEqual({key: summary[key] for key in faults if summary[key]}, {})
