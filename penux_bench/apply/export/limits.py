"""The values that a number can take at all, where no dictionary says."""

import re

from penux_bench.apply.intake.shift import AGE

# A value this many usual ranges past either end is a slip of the hand, not a patient.
RANGES_BEYOND = 10
NARROW = 5
BMI = re.compile(r"\bbmi\b|body mass index|体质?重?量?指数")
HEIGHT = re.compile(r"^(body )?(height|ht)\b|身高")
WEIGHT = re.compile(r"^(body )?(weight|wt)\b|体重(?!指数)")
HAEMATOCRIT = re.compile(r"\b(ha?ematocrit|hct|pcv)\b|红细胞(压积|比容)")
# The first that every development value obeys applies, so an age in days is let through.
LIMITS_BY_NAME = (
    (AGE, (0, 125)),
    (HAEMATOCRIT, (0, 1)),
    (HAEMATOCRIT, (1, 100)),
    (re.compile(r"percent|\bpct\b|%|百分比|spo2|sao2"), (0, 100)),
    (BMI, (5, 150)),
    (HEIGHT, (0.2, 2.8)),
    (HEIGHT, (8, 280)),
    (re.compile(r"\bph\b"), (0, 14)),
    (re.compile(r"\btemp(erature)?\b|体温"), (10, 47)),
)


def spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name).casefold()


def possible_range(
    name: str, usual: tuple[float, float], seen: tuple[float, float], continuous: bool
) -> tuple[float | None, float | None]:
    """Each end follows from `usual`. The extremes, `seen`, only choose among such ends."""
    for pattern, (least, most) in LIMITS_BY_NAME:
        if pattern.search(spaced(name)) and least <= seen[0] and seen[1] <= most:
            return least, most
    low, high = usual
    margin = RANGES_BEYOND * ((high - low) or abs(high))
    # What the body holds in a narrow band, such as calcium, is never near zero.
    narrow = [low / NARROW] * (continuous and high < NARROW * low)
    floors = [floor for floor in (*narrow, 0, low - margin) if floor <= seen[0]]
    ceilings = [end for end in (high + margin, high + RANGES_BEYOND * margin) if end >= 2 * seen[1]]
    return max(floors, default=None), min(ceilings, default=None) if margin else None
