"""tare.range, marks and counters."""

import json

from profiled import MODES, ProfiledTest

NESTED = """
    import tare
    def work(): pass
    @tare.range("decorated")
    def outer(count):
        "Its text."
        for number in range(count):
            with tare.range("step"), tare.range(f"step {number}"):
                work()
        return count
    assert (outer(count=2), outer.__name__, outer.__doc__) == (2, "outer", "Its text.")
    """


class Ranges(ProfiledTest):
    def test_they_nest_with_functions(self):
        for mode in MODES:
            self.profile(NESTED, TARE_MODE=mode)
            paths = self.paths()
            self.assertEqual([paths[f"<module>/decorated/outer/step/step {number}/work"] for number in (0, 1)], [1, 1])
            rows = self.rows()
            self.assertEqual((rows["decorated"]["line"], rows["step"]["line"]), (3, 7))
            self.assert_balanced()

    def test_they_are_all_that_is_recorded_without_the_hook(self):
        expected = {"decorated": 1, "decorated/step": 2, "decorated/step/step 0": 1, "decorated/step/step 1": 1}
        self.profile(NESTED, "--no-functions")
        self.assertEqual(self.paths(), expected)
        (self.folder / "run.tare").unlink()
        self.python("app.py", TARE_TRACE="run.tare")
        self.assertEqual(self.paths(), expected)

    def test_with_no_recording_they_leave_no_file(self):
        self.write(NESTED)
        self.python("app.py")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["app.py"])

    def test_only_a_range_that_may_be_suspended_is_asynchronous(self):
        self.profile(
            """
            import asyncio, contextlib, tare
            @tare.range("coroutine")
            async def handle():
                with tare.range("waits"):
                    with tare.range("nests"): pass
                    await asyncio.sleep(0)
                with tare.range("waits in a handler"):
                    try: raise ValueError
                    except ValueError: await asyncio.sleep(0)
                return 1
            @tare.range("generator")
            def numbers():
                assert (yield 1) == "sent"
                yield 2
            async def main(): assert await asyncio.gather(handle(), handle()) == [1, 1]
            asyncio.run(main())
            shared = numbers()
            assert (next(shared), shared.send("sent"), list(shared)) == (1, 2, [])
            with contextlib.ExitStack() as stack: stack.enter_context(tare.range("entered by a call"))
            """
        )
        spans = sorted(event["name"] for event in self.events() if event["ph"] == "b")
        self.assertEqual(
            spans, sorted(["coroutine", "waits", "waits in a handler"] * 2 + ["generator", "entered by a call"])
        )
        self.assertEqual([calls for path, calls in self.paths().items() if path.endswith("/handle/nests")], [2])
        self.assert_balanced()

    def test_one_range_may_be_entered_recursively_and_by_several_threads(self):
        self.profile(
            """
            import threading, tare
            together = threading.Barrier(2)
            @tare.range("shared")
            def down(depth): down(depth - 1) if depth else together.wait()
            threading.Thread(target=down, args=(1,)).start()
            down(1)
            """,
            "--no-functions",
        )
        self.assertEqual(self.paths(), {"shared": 2, "shared/shared": 2})
        self.assert_balanced()

    def test_a_decorated_callable_keeps_its_kind(self):
        self.profile(
            """
            import asyncio, tare, types
            class Own:
                @tare.range("static")
                @staticmethod
                def same(value): return value
            @tare.range("old coroutine")
            @types.coroutine
            def pause(): yield
            async def main(): await pause()
            asyncio.run(main())
            assert Own().same(1) == 1
            """
        )
        self.assertEqual((self.calls()["static"], self.calls()["old coroutine"]), (1, 1))

    def test_an_exception_passes_through_and_ends_it(self):
        self.profile('import tare\nwith tare.range("fails"): raise SystemExit(3)', status=3)
        self.assertEqual(self.calls()["fails"], 1)
        self.assert_balanced()

    def test_a_decorator_inside_a_c_function_leaves_that_open(self):
        self.profile('import tare\n@tare.range("key")\ndef same(value): return value\nsorted([3, 1, 2], key=same)')
        self.assertEqual(self.paths()["<module>/sorted/key/same"], 3)

    def test_marks_counters_and_ids(self):
        self.profile(
            """
            import tare
            tare.mark("ready")
            for size in (5, 2.5, 4): tare.counter("queue", size)
            with tare.range("request"): tare.set_range_id(17)
            """
        )
        self.assertEqual([event["name"] for event in self.events() if event["ph"] == "i"], ["ready"])
        (counter,) = self.summary()["counters"]
        self.assertEqual([counter[key] for key in ("name", "min", "max", "last")], ["queue", 2.5, 5, 4])
        self.assertEqual(
            json.loads(self.tare("slowest", "run.tare", "request", "--format", "json"))["rows"][0]["id"], "17"
        )

    def test_a_name_must_be_text(self):
        error = self.profile("import tare\n@tare.range\ndef bare(): pass", status=1).stderr
        self.assertIn("TypeError: range() argument 1 must be str, not function", error)
