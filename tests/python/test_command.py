"""`python -m tare` runs a program as Python would, with the settings of a native one."""

import signal
import zipapp

from profiled import MODES, ProfiledTest

SURROUNDINGS = """
    import atexit, pickle, sys
    class Own: pass
    print(__name__, sys.argv, sys.path[0], globals().get("__file__"), __spec__ and __spec__.name)
    atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Own())))))
    """


class Command(ProfiledTest):
    def test_the_program_sees_what_it_does_without_tare(self):
        self.write(SURROUNDINGS, "package/__main__.py")
        self.write(SURROUNDINGS, "package/app.py")
        zipapp.create_archive(self.folder / "package", self.folder / "zipped")
        source = (self.folder / "package/app.py").read_text()
        for program in (
            ["package/app.py"],
            ["-m", "package.app"],
            ["-m", "package"],
            ["package"],
            ["zipped"],
            ["-c", source],
        ):
            with self.subTest(program[:2]):
                command = [*program, "-o", "own", "--", "--torch", "-m"]
                self.assertEqual(self.python("-m", "tare", *command).stdout, self.python(*command).stdout)
                self.assertEqual(self.calls("trace.tare")["Own"], 1)

    def test_its_own_module_takes_the_place_of_one_that_tare_has_imported(self):
        self.write("print('own')", "package/gettext.py")
        self.write("import gettext", "package/app.py")
        self.assertEqual(self.python("-m", "tare", "package/app.py").stdout, "own\n")

    def test_an_immediate_exit_finishes_the_file_and_can_be_pickled(self):
        self.profile("import os, pickle\npickle.loads(pickle.dumps(os._exit))(3)", status=3)
        self.assert_balanced()

    def test_a_failure_has_the_programs_own_status_and_traceback(self):
        for source, status in (
            ("def fail(): 1 / 0\nfail()", 1),
            ("def broken(:", 1),
            ("raise SystemExit(7)", 7),
            ("raise KeyboardInterrupt", -signal.SIGINT),
        ):
            self.assertEqual(self.profile(source, status=status).stderr, self.python("app.py", status=status).stderr)
        self.assertEqual(self.calls()["<module>"], 1)

    def test_bad_input_is_named_before_the_program_runs_and_an_earlier_trace_stays(self):
        self.profile("print('ran')")
        for arguments, cause in (
            (["-o", "run.tare"], "give a script"),
            (["-o", "run.tare", "absent.py"], "absent.py: there is no such script"),
            (["-o", "run.tare", "-m", "absent"], "no module named absent"),
            (["-o", "", "app.py"], "-o needs the name of a file"),
            (["-o", "run.txt", "app.py"], "the extension names no trace format"),
            (["-o", "absent/run.tare", "app.py"], "absent/run.tare"),
        ):
            result = self.python("-m", "tare", *arguments, status=2)
            self.assertEqual(result.stdout, "")
            self.assertIn(cause, result.stderr)
        self.assertEqual(self.calls()["print"], 1)

    def test_the_output_overrides_the_environment_which_overrides_the_default(self):
        self.write("def work(): pass\nwork()")
        self.python("-m", "tare", "-o", "flag.json", "app.py", TARE_TRACE="unused.tare")
        self.python("-m", "tare", "app.py", TARE_TRACE="set.tare")
        self.python("-m", "tare", "app.py", TARE_TRACE="")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"app.py", "flag.json", "set.tare"})
        self.assertEqual((self.calls("flag.json")["work"], self.calls("set.tare")["work"]), (1, 1))

    def test_a_killed_program_keeps_its_calls_and_their_correction(self):
        source = "import os\ndef work(): pass\nfor _ in range(100_000): work()\nos.kill(os.getpid(), 9)"
        for mode in MODES:
            self.profile(source, status=-signal.SIGKILL, TARE_MODE=mode)
            self.assertEqual(self.calls()["work"], 100_000)
            self.assertTrue(self.summary()["corrected"])

    def test_every_clock_and_the_flight_recorder_count_each_call(self):
        for setting in ({"TARE_CLOCK": "tsc"}, {"TARE_CLOCK": "monotonic"}, {"TARE_WHEN_FULL": "keep_newest"}):
            self.profile("def work(): pass\nfor _ in range(100_000): work()", **setting)
            self.assertEqual(self.paths()["<module>/work"], 100_000)

    def test_only_the_slow_calls_are_kept_if_that_is_asked(self):
        self.profile(
            """
            import time
            def request(seconds): time.sleep(seconds)
            def quick(): pass
            for _ in range(100_000): quick()
            request(0.02)
            """,
            TARE_KEEP_SLOW="request:10ms",
        )
        self.assertEqual([event["name"] for event in self.events() if event["ph"] == "X"], ["request", "time.sleep"])
        self.assertEqual(self.calls()["quick"], 100_000)

    def test_a_paused_recording_has_only_the_calls_after_it_resumes(self):
        for mode in MODES:
            self.profile(
                """
                import os, subprocess
                def before(): pass
                def during(): pass
                def after(): pass
                def switch(verb): subprocess.run([os.environ["COMMAND"], verb, "run.tare"], check=True)
                before(); switch("resume"); during(); switch("pause"); after()
                """,
                TARE_PAUSED="1",
                TARE_MODE=mode,
                COMMAND=self.command,
            )
            calls = self.calls()
            self.assertEqual((calls["before"], calls["during"], calls["after"]), (0, 1, 0))

    def test_each_child_of_multiprocessing_has_a_whole_file_of_its_own(self):
        source = """
            import multiprocessing, os
            def work(): pass
            def child(count):
                for _ in range(count): work()
            if __name__ == "__main__":
                context = multiprocessing.get_context(os.environ["METHOD"])
                children = [context.Process(target=child, args=(count,)) for count in (10, 20)]
                for each in children: each.start()
                for each in children: each.join()
                work()
            """
        for method in ("fork", "spawn", "forkserver"):
            for mode in MODES:
                with self.subTest(method=method, mode=mode):
                    self.assertNotIn(
                        "Warning", self.profile(source, METHOD=method, TARE_MODE=mode, PYTHONWARNINGS="always").stderr
                    )
                    traces = [path.name for path in self.folder.glob("run*.tare")]
                    self.assertEqual(sorted(self.calls(trace)["work"] for trace in traces), [1, 10, 20])
                    for trace in traces:
                        self.assert_balanced(trace)
