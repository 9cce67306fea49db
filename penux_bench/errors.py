"""The errors that users are meant to see, and the wording that their messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from textwrap import shorten


class InputError(ValueError):
    """Bad input or settings. The message names the cause and the fix; the CLI exits with 2."""


class RunFailed(RuntimeError):
    """No pipeline finished, so there is nothing to rank."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest matches, or nothing."""
    by_folded = {option.strip().casefold(): option for option in known}
    near = get_close_matches(name.strip().casefold(), by_folded, n=3)
    return f" Did you mean {' or '.join(repr(by_folded[key]) for key in near)}?" if near else ""


def describe(error: BaseException) -> str:
    """A plugin's exception as one short line."""
    return shorten(f"{type(error).__name__}: {error}"[:2000], 300, placeholder=" …")
