"""Loops of empty calls, which the hook times now and then to learn its own cost."""

from collections.abc import Iterator

from tare._native import PROBE_CALLS, Probed, empty_c_function

ITEMS = tuple(range(1000, 1000 + PROBE_CALLS))
PROBED = Probed()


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
    total = 0
    for item in items:
        total += item * item
    return total
