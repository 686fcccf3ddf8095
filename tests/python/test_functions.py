"""What the hook records of a program's calls."""

import pstats
import sys
import unittest
from collections import Counter

from profiled import MODES, ProfiledTest


class Functions(ProfiledTest):
    def test_each_call_is_a_range_with_its_qualified_name_and_source(self):
        for mode in MODES:
            self.profile(
                """
                import math
                class Items(list):
                    def fill(self):
                        for number in range(7):
                            self.append(math.sqrt(len(self)))
                Items().fill()
                """,
                TARE_MODE=mode,
            )
            paths = self.paths()
            self.assertEqual(
                [paths[f"<module>/Items.fill/{name}"] for name in ("len", "math.sqrt", "list.append")], [7] * 3
            )
            row = self.rows()["Items.fill"]
            self.assertEqual((row["file"], row["line"]), (str(self.folder / "app.py"), 3))
            self.assert_balanced()

    def test_nothing_of_the_profiler_itself_is_recorded(self):
        for mode in MODES:
            # Enough calls for several calibrations.
            self.profile("def work(): pass\nfor _ in range(200_000): work()", TARE_MODE=mode)
            recorded = {path: calls for path, calls in self.paths().items() if not path.startswith("_shutdown")}
            self.assertEqual(recorded, {"<module>": 1, "<module>/work": 200_000})

    def test_the_cost_of_the_hook_is_taken_off_in_each_mode_and_format(self):
        for mode in MODES:
            self.profile("def work(): pass\nfor _ in range(1_000_000): work()", TARE_MODE=mode)
            self.tare("merge", "run.tare", "-o", "run.json")
            corrected = self.rows()["<module>"]["total_ns"]
            self.assertLess(corrected, self.rows("--raw")["<module>"]["total_ns"])
            self.assertEqual(self.rows(trace="run.json")["<module>"]["total_ns"], corrected)

    def test_counts_are_those_of_cprofile(self):
        self.write(
            """
            import ast, difflib, pathlib, tokenize
            text = pathlib.Path(tokenize.__file__).read_text()
            again = ast.unparse(ast.parse(text))
            print(len(list(difflib.unified_diff(text.splitlines(), again.splitlines()))))
            """
        )
        self.python("-m", "cProfile", "-o", "theirs", "app.py")
        theirs = Counter()
        for (file, line, name), (_, calls, *_) in pstats.Stats(str(self.folder / "theirs")).stats.items():
            # pstats keeps one of the anonymous functions that share a line.
            if file.endswith(("ast.py", "_ast_unparse.py", "difflib.py")) and not name.startswith("<"):
                theirs[file, line] += calls
        self.assertGreater(theirs.total(), 10_000)
        for mode in MODES:
            self.python("-m", "tare", "-o", "run.tare", "app.py", TARE_MODE=mode)
            ours = Counter()
            for name, row in self.rows().items():
                if (row.get("file"), row.get("line")) in theirs and not name.rpartition(".<locals>.")[2].startswith(
                    "<"
                ):
                    ours[row["file"], row["line"]] += row["calls"]
            self.assertEqual(ours, theirs)

    def test_namesakes_have_rows_of_their_own_and_the_scripts_keeps_the_plain_name(self):
        self.write("def parse(): pass\nparse()", "library.py")
        self.profile(
            """
            import library
            def parse(): pass
            parse(); parse()
            first = lambda: 1
            second = lambda: 2
            third = lambda: 3
            first(); second(); third()
            """
        )
        calls = self.calls()
        self.assertEqual((calls["parse"], calls["parse (library)"], calls["<module> (library)"]), (2, 1, 1))
        self.assertEqual([calls[f"<lambda>{end}"] for end in ("", " (__main__)", " (__main__:6)")], [1] * 3)

    def test_exceptions_end_the_calls_that_they_leave(self):
        for mode in MODES:
            self.profile(
                """
                def inner(): {}.pop("key")
                def outer(): sorted([1], key=lambda _: inner())
                def after(): pass
                for _ in range(3):
                    try: outer()
                    except KeyError: after()
                """,
                TARE_MODE=mode,
            )
            paths = self.paths()
            self.assertEqual(paths["<module>/outer/sorted/outer.<locals>.<lambda>/inner/dict.pop"], 3)
            self.assertEqual(paths["<module>/after"], 3)
            self.assert_balanced()

    def test_a_generator_is_a_range_while_it_runs_under_whoever_resumed_it(self):
        self.profile(
            """
            def numbers():
                try:
                    yield 1
                    yield 2
                except ValueError:
                    yield 3
            def first(): next(shared)
            def second(): shared.throw(ValueError)
            shared = numbers()
            first(); second()
            for _ in shared: pass
            """
        )
        resumed = {path: calls for path, calls in self.paths().items() if path.endswith("/numbers")}
        callers = ("<module>/first/next", "<module>/second/generator.throw", "<module>")
        self.assertEqual(resumed, {f"{caller}/numbers": 1 for caller in callers})
        self.assert_balanced()

    def test_tasks_do_not_hold_each_others_calls(self):
        self.profile(
            """
            import asyncio
            def of_one(): pass
            def of_other(): pass
            async def one():
                for _ in range(5):
                    of_one()
                    await asyncio.sleep(0)
            async def other():
                for _ in range(4):
                    of_other()
                    await asyncio.sleep(0)
            async def main(): await asyncio.gather(one(), other())
            asyncio.run(main())
            """
        )
        ends = {"/".join(path.split("/")[-3:]): calls for path, calls in self.paths().items() if "/of_" in path}
        run = "_contextvars.Context.run"
        self.assertEqual(ends, {f"{run}/one/of_one": 5, f"{run}/other/of_other": 4})
        self.assert_balanced()

    def test_threads_are_recorded_under_their_names_even_after_main_returns(self):
        for mode in MODES:
            self.profile(
                """
                import _thread, threading
                def work(): pass
                def late():
                    threading.main_thread().join()
                    for _ in range(50_000): work()
                def bare():
                    work()
                    done.release()
                done = threading.Semaphore(0)
                _thread.start_new_thread(bare, ())
                done.acquire()
                for name in ("reader", "writer"): threading.Thread(target=late, name=name).start()
                """,
                TARE_MODE=mode,
            )
            rows = [row for row in self.summary("--group-by", "thread")["rows"] if row["name"] == "work"]
            self.assertEqual(sorted(row["calls"] for row in rows), [1, 50_000, 50_000])
            self.assertLess({"reader", "writer"}, {row["thread"].split()[0] for row in rows})

    def test_recursion_reaches_the_depth_that_it_does_without_the_hook(self):
        source = """
            import sys
            sys.setrecursionlimit(40_000)
            def down(depth):
                try: return down(depth + 1)
                except RecursionError:
                    for _ in range(40_000): abs(1)  # A calibration falls due here.
                    return depth
            print(down(0))
            """
        depth = int(self.profile(source).stdout)
        self.assertGreater(depth, int(self.python("app.py").stdout) - 20)
        self.assertGreaterEqual(self.calls()["down"], depth)
        self.assert_balanced()

    def test_a_sampled_program_with_very_many_call_paths_keeps_them_all(self):
        source = """
            def left(depth): depth and (left(depth - 1), right(depth - 1))
            def right(depth): depth and (left(depth - 1), right(depth - 1))
            def late(): abs(1)
            left(18)
            late()
            """
        self.profile(source, TARE_MODE="sample")
        self.assertNotIn("(callers not kept: memory limit)", self.calls())
        self.profile(source, TARE_MODE="sample", TARE_MEMORY_LIMIT="1MiB")
        self.assertIn("(callers not kept: memory limit)", self.calls())

    def test_a_signal_handlers_exception_comes_only_where_it_could_without_the_hook(self):
        result = self.profile(
            """
            import signal
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            held, skipped = [], 0
            def work():
                try: held.append(1)
                finally: held.clear()
            for _ in range(1500):
                try:
                    signal.setitimer(signal.ITIMER_REAL, 0.002)
                    while True: work()
                except KeyboardInterrupt: skipped += len(held)
            print(skipped)
            """,
            TARE_MODE="sample",
        )
        self.assertEqual(result.stdout, "0\n")
        self.assertEqual([path for path in self.paths() if path.endswith("/work")], ["<module>/work"])
        self.assert_balanced()

    def test_a_signal_handler_may_fork_inside_a_probe(self):
        source = """
            import os, signal
            statuses, is_child = [], False
            def work(): pass
            def handle(_, frame):
                global is_child
                if frame.f_code.co_filename.endswith("_probes.py") and not is_child:
                    child = os.fork()
                    is_child = child == 0
                    statuses.append(child and os.waitpid(child, 0)[1])
            signal.signal(signal.SIGALRM, handle)
            signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
            while not statuses: work()
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise SystemExit(any(statuses))
            """
        for mode in MODES:
            self.profile(source, TARE_MODE=mode)

    def test_daemon_threads_may_be_anywhere_at_the_exit(self):
        source = """
            import threading, time
            def work(): pass
            def spin():
                go.wait()
                while True: work()
            go = threading.Event()
            for _ in range(16): threading.Thread(target=spin, daemon=True).start()
            go.set()
            time.sleep(0.05)
            """
        for _ in range(5):
            self.assertEqual(self.profile(source, TARE_MODE="sample").stderr, "")

    def test_a_debugger_sees_no_probe(self):
        source = """
            import sys
            files = set()
            def work(): pass
            sys.settrace(lambda frame, *_: files.add(frame.f_code.co_filename))
            for _ in range(100_000): work()
            print(files == {__file__})
            """
        self.assertEqual(self.profile(source).stdout, "True\n")

    def test_a_native_extensions_ranges_nest_in_the_same_trace(self):
        for mode in MODES:
            self.profile("import extension\ndef back(): pass\nextension.call_in_range(back)", TARE_MODE=mode)
            self.assertEqual(self.paths()["<module>/extension.call_in_range/native range/back"], 1)

    def test_a_name_or_a_path_that_is_no_utf8_is_spelt_out(self):
        self.profile(r'exec(compile("def größe(): pass\ngröße()", "caf\udce9.py", "exec"))')
        self.assertEqual(self.rows()["größe"]["file"], r"caf\udce9.py")

    OWN_PROFILER = "import cProfile\ndef work(): pass\nwith cProfile.Profile(): work()\nwork()"

    @unittest.skipIf(sys.version_info < (3, 12), "Python 3.11 has one profile function")
    def test_the_program_may_run_cprofile_too(self):
        self.profile(self.OWN_PROFILER)
        self.assertEqual(self.calls()["work"], 2)

    @unittest.skipIf(sys.version_info >= (3, 12), "later versions have several tools")
    def test_a_program_that_replaces_the_hook_is_told(self):
        self.assertIn("the program replaced the profile function", self.profile(self.OWN_PROFILER).stderr)
