"""Loops of empty calls, which the hook times now and then to learn its own cost."""

from collections.abc import Iterator
from types import FunctionType

from tare._native import PROBE_CALLS, Probed, empty_c_function

ITEMS = tuple(range(1000, 1000 + PROBE_CALLS))
PROBED = Probed()


class Point:
    def __init__(self) -> None:
        self.x = 3


POINT = Point()


def empty_function(item: int) -> int:
    return item


def call_function(items: tuple[int, ...]) -> None:
    for item in items:
        empty_function(item)


def empty_generator(items: tuple[int, ...]) -> Iterator[int]:
    for item in items:  # noqa: UP028 (most generators yield for themselves)
        yield item


def resume_generator(items: tuple[int, ...]) -> None:
    for _ in empty_generator(items[1:]):  # Its return takes the place of one yield.
        pass


def call_c_function(items: tuple[int, ...]) -> None:
    for item in items:
        empty_c_function(item)


def call_c_method(items: tuple[int, ...]) -> None:
    probed = PROBED
    for item in items:
        probed.empty_c_method(item)


def make_no_calls(items: tuple[int, ...]) -> int:
    """Runs a mix of ordinary instructions."""
    total = 0
    for item in items:
        if item > total:
            total = (total + item * POINT.x) & 0x3FF
    return total


def copy_of_namespace() -> dict[str, object]:
    """Returns this module's names, with new code for each function.

    The interpreter keeps what it learns of a function, and whether to call a hook, in its code.
    """
    namespace: dict[str, object] = dict(globals())
    for name, value in globals().items():
        if isinstance(value, FunctionType):
            namespace[name] = FunctionType(value.__code__.replace(), namespace)
    return namespace
