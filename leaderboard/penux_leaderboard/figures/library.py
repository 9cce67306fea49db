"""Vega, as one script for a page."""

from contextlib import suppress
from functools import cache
from importlib.metadata import version

from platformdirs import user_cache_path

from penux_bench.errors import InputError
from penux_bench.files import write_text

FILE = "vega.min.js"


@cache
def library_source() -> str:
    """Bundling it takes over a second, so the user's cache keeps it."""
    kept = user_cache_path("penux-bench") / f"vl-convert-{version('vl-convert-python')}" / FILE
    with suppress(OSError, UnicodeError):
        return kept.read_text("utf-8")
    from vl_convert import javascript_bundle

    source = javascript_bundle()  # type: ignore[call-arg]  # Its stub lacks the default.
    with suppress(OSError, InputError):
        write_text(source, kept)
    return source
