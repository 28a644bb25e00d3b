"""Intel's trace scope. It goes through `os.environ`, so that Python's own copy stays true."""

from . import _native
from ._results import swap_variables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from contextlib import _GeneratorContextManager

_is_first = True


def _collecting() -> "Iterator[None]":
    global _is_first
    warning, _is_first = _is_first and _native.onetrace_warning(), False
    if warning:
        import warnings

        warnings.warn(warning, RuntimeWarning, stacklevel=3)
    before = swap_variables({"PTI_ENABLE_COLLECTION": "1"})
    try:
        yield
    finally:
        swap_variables(before)


def onetrace_enabled() -> "_GeneratorContextManager[None]":
    """Turns on onetrace's or unitrace's collection in a `with` block or a decorated function."""
    from contextlib import contextmanager

    return contextmanager(_collecting)()
