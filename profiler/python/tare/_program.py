"""Runs a program as the interpreter itself would."""

import builtins
import io
import os
import runpy
import sys
import zipimport
from collections.abc import Callable
from functools import partial
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Literal, NamedTuple, TypeVar

_Result = TypeVar("_Result")


class Program(NamedTuple):
    kind: Literal["script", "module", "command"]
    target: str
    arguments: list[str]


def load(program: Program) -> Callable[[], object]:
    """Returns what runs the program, and raises OSError if its script cannot be read.

    The program gets a `__main__` of its own, which lasts for its threads and exit handlers.
    """
    kind, target, arguments = program
    main = sys.modules["__main__"] = ModuleType("__main__")
    names = vars(main)
    names["__builtins__"] = builtins
    run_module = runpy._run_module_as_main  # type: ignore[attr-defined]  # What `python -m` calls.
    sys.argv[:] = [{"module": "-m", "command": "-c"}.get(kind, target), *arguments]
    if kind == "module":
        return partial(run_module, target)
    if kind == "command":
        _search_first("")
        return partial(exec, reporting_errors(partial(compile, target, "<string>", "exec")), names)
    path = os.path.abspath(target)
    if os.path.isdir(path) or _is_archive(path):
        _search_first(path)
        return partial(run_module, "__main__", alter_argv=False)
    _search_first(os.path.dirname(os.path.realpath(path)))
    names.update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
    with io.open_code(path) as file:
        return partial(exec, reporting_errors(partial(compile, file.read(), path, "exec")), names)


def reporting_errors(action: Callable[[], _Result]) -> _Result:
    """If `action` raises, the interpreter's traceback will begin inside it, with no frame of tare's."""
    try:
        return action()
    except BaseException as error:
        own_part = error.__traceback__ and error.__traceback__.tb_next
        report = sys.excepthook

        def report_own_part(kind: type[BaseException], raised: BaseException, _: object) -> None:
            sys.excepthook = report
            report(kind, raised.with_traceback(own_part), own_part)

        sys.excepthook = report_own_part
        raise


def forget_shadowed_modules() -> None:
    """Lets the program import its own file where tare has imported a standard module of that name."""
    for name, module in list(sys.modules.items()):
        is_found_by_path = isinstance(getattr(module, "__loader__", None), SourceFileLoader)
        if (
            is_found_by_path
            and name in sys.stdlib_module_names
            and os.path.isfile(os.path.join(sys.path[0], f"{name}.py"))
        ):
            del sys.modules[name]


def _is_archive(path: str) -> bool:
    try:
        zipimport.zipimporter(path)
    except zipimport.ZipImportError:
        return False
    return True


def _search_first(folder: str) -> None:
    """In place of the working folder, which `python -m tare` put there."""
    if not sys.flags.safe_path:
        sys.path[0] = folder
