"""Starts and ends the profiling of this process, and passes it on to those of multiprocessing."""

import atexit
import os
import sys
import warnings
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import NamedTuple, NoReturn

from tare import _native

OWN_FOLDER = os.path.dirname(__file__) + os.sep


class Subjects(NamedTuple):
    """What is recorded, beside the program's own ranges."""

    functions: bool
    torch: bool


class ImportWatch:
    """A finder that finds nothing, and runs actions as the program begins to import a module.

    To import those modules first would change the program, which may set their environment.
    """

    def __init__(self) -> None:
        self._actions: dict[str, Callable[[], None]] = {}

    def before(self, module: str, action: Callable[[], None]) -> None:
        """Runs `action` at once if the module is there already."""
        if module in sys.modules:
            action()
            return
        self._actions[module] = action
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def find_spec(self, module: str, *_: object) -> None:
        if action := self._actions.pop(module, None):
            action()


class Heirloom:
    """Starts the profiling of a process that unpickles it."""

    def __init__(self, subjects: Subjects) -> None:
        self._subjects = subjects

    def __reduce__(self) -> tuple[Callable[[Subjects], None], tuple[Subjects]]:
        return start, (self._subjects,)


_is_started = False


def start(subjects: Subjects) -> None:
    global _is_started
    if _is_started:
        return
    _is_started = True
    if owner := _native.trace_owner():
        os.environ["TARE_TRACE_OWNER"] = owner
    # Python counts tare's threads, which are safe in a fork.
    warnings.filterwarnings("ignore", r"This process .* is multi-threaded", DeprecationWarning)
    imports = ImportWatch()
    # Each of these is imported after the part of its package that the action needs.
    imports.before("multiprocessing.reduction", lambda: _pass_on(subjects))
    if subjects.torch:
        imports.before("torch.nn", lambda: _observe_torch(subjects))
    atexit.register(_stop)
    os.register_at_fork(after_in_child=_native.forget_parents_calls)
    _finish_before_immediate_exit()
    if subjects.functions:
        _native.start_hook(OWN_FOLDER, _load_probes(), _load_probes())


def _load_probes() -> dict[str, object]:
    """Each copy has its own code, where the interpreter notes whether to call the hook."""
    module = ModuleType("tare._probes")
    SourceFileLoader(module.__name__, OWN_FOLDER + "_probes.py").exec_module(module)
    return vars(module)


def _stop() -> None:
    if not _native.stop_hook():
        sys.stderr.write(
            "tare: the program replaced the profile function, of which Python 3.11 has only one. "
            "Its calls after that are not recorded.\n"
        )


def _finish_before_immediate_exit() -> None:
    """The children of multiprocessing end by os._exit(), which would leave their files unfinished."""
    real_exit = os._exit

    def finish_and_exit(status: int) -> NoReturn:
        _stop()
        _native.finish_recording()
        real_exit(status)

    # Under these names it can be pickled.
    finish_and_exit.__module__ = "os"
    finish_and_exit.__name__ = finish_and_exit.__qualname__ = "_exit"
    os._exit = finish_and_exit


def _pass_on(subjects: Subjects) -> None:
    # Each Process copies this, and is pickled for its new interpreter unless it is forked.
    configuration = sys.modules["multiprocessing.process"].current_process()._config
    configuration["tare"] = Heirloom(subjects)


def _observe_torch(subjects: Subjects) -> None:
    from tare import _torch

    # The ends of a record_function() block lie inside two Python calls, and cannot nest with those.
    _torch.observe(not subjects.functions)
