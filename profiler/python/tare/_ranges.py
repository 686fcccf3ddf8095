"""The ranges, marks and counters that a program adds itself."""

import functools
import types
from collections.abc import Callable, Generator
from typing import Any, TypeVar, cast

from tare._native import Range, counter, mark, set_range_id

__all__ = ["counter", "mark", "range", "set_range_id"]

_Function = TypeVar("_Function", bound=Callable[..., Any])


class range(Range):
    """A named range, as a context manager or a decorator.

    A range that a `yield` or an `await` may suspend is an asynchronous span: its time includes the
    waiting, and it has no self time.
    """

    __slots__ = ()

    def __call__(self, function: _Function) -> _Function:
        import inspect  # It is slow to import, and only decorators need it.

        if isinstance(function, staticmethod | classmethod):
            return cast(_Function, type(function)(self(function.__func__)))
        if inspect.isasyncgenfunction(function):
            raise TypeError("tare.range cannot decorate an asynchronous generator; use it in a with statement inside")
        code = getattr(inspect.unwrap(function), "__code__", None)
        block = Range(self.name, file=code.co_filename, line=code.co_firstlineno) if code else Range(self.name, file="")

        def call(*arguments: object, **keywords: object) -> object:
            with block:
                return function(*arguments, **keywords)

        async def call_and_await(*arguments: object, **keywords: object) -> object:
            with block:
                return await function(*arguments, **keywords)

        def call_and_iterate(*arguments: object, **keywords: object) -> Generator[object, object, object]:
            with block:
                return (yield from function(*arguments, **keywords))

        wrapper: Callable[..., object] = call
        if inspect.iscoroutinefunction(function):
            wrapper = call_and_await
        elif inspect.isgeneratorfunction(function):
            is_awaited = code and code.co_flags & inspect.CO_ITERABLE_COROUTINE
            wrapper = types.coroutine(call_and_iterate) if is_awaited else call_and_iterate
        return cast(_Function, functools.wraps(function)(wrapper))
