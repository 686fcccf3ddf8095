"""Runs a program as the interpreter itself would."""

import builtins
import io
import os
import runpy
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType, TracebackType
from typing import Any, Literal, NamedTuple


class Program(NamedTuple):
    kind: Literal["script", "module", "command"]
    target: str
    arguments: list[str]


def run(program: Program) -> None:
    """The program gets a `__main__` of its own, which lasts for its threads and exit handlers."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    try:
        _run_in(vars(main), program)
    except Exception as error:
        trace = _without_own_frames(error.__traceback__)
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)


def _run_in(names: dict[str, Any], program: Program) -> None:
    kind, target, arguments = program
    run_module = runpy._run_module_as_main  # type: ignore[attr-defined]  # What `python -m` calls.
    sys.argv[:] = [{"module": "-m", "command": "-c"}.get(kind, target), *arguments]
    if kind == "module":
        run_module(target)
    elif kind == "command":
        _search_first("")
        exec(compile(target, "<string>", "exec"), names)
    elif os.path.isdir(target) or target.endswith((".zip", ".pyz")):
        _search_first(os.path.abspath(target))
        run_module("__main__", alter_argv=False)
    else:
        path = os.path.abspath(target)
        _search_first(os.path.dirname(os.path.realpath(path)))
        names.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
        with io.open_code(path) as file:
            code = compile(file.read(), path, "exec")
        exec(code, names)


def _search_first(folder: str) -> None:
    """In place of the working folder, which `python -m tare` put there."""
    if not sys.flags.safe_path:
        sys.path[0] = folder


def _without_own_frames(trace: TracebackType | None) -> TracebackType | None:
    while trace is not None and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    return trace
