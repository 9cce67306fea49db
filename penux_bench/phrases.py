"""How lists, counts, differences and names read in a message."""

from collections.abc import Iterable

FINEST_DIGITS, NOISE_DIGITS = 6, 12


def listing(names: Iterable[str], most: int = 6) -> str:
    """Quoted names for a sentence, cut short where there are many."""
    names = list(names)
    shown = ", ".join(repr(name if len(name) <= 80 else f"{name[:77]}...") for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def telling_digits(difference: float, digits: int) -> int:
    """More, where it would read as zero: which side of zero it lies on is the finding."""
    finer = range(digits, max(digits, FINEST_DIGITS) + 1)
    return next((each for each in finer if round(difference, each)), digits)


def signed(difference: float, digits: int) -> str:
    """One that is too small for any digit to show still keeps its sign."""
    return f"{round(difference, NOISE_DIGITS) + 0.0:+,.{telling_digits(difference, digits)}f}"


def first_unused(name: str, taken: Iterable[str], ending: str) -> str:
    """`name`, or else it with a number in `ending`, such as " ({})". Case makes no difference."""
    used = {other.casefold() for other in taken}
    options = (name + ending.format(n) * (n > 1) for n in range(1, len(used) + 2))
    return next(option for option in options if option.casefold() not in used)


def printable(text: str) -> str:
    """With no character that a terminal would take for a command."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
