"""tare, a profiler whose times are right.

`python -m tare -o run.tare app.py` records every function of a program. The names here add ranges,
marks and counters of your own, which any recording keeps, such as one by `TARE_TRACE`.
"""

from typing import TYPE_CHECKING

__all__ = ["counter", "mark", "range", "set_range_id"]

if TYPE_CHECKING:
    from tare._ranges import counter, mark, range, set_range_id
else:

    def __getattr__(name: str) -> object:
        # libtare reads its settings as it is loaded, and `python -m tare` must first make them.
        if name not in __all__:
            raise AttributeError(f"module 'tare' has no attribute {name!r}")
        from tare import _ranges

        globals().update({each: getattr(_ranges, each) for each in __all__})
        return globals()[name]
