"""The values that a number can take at all, where no dictionary says."""

import re

from penux_bench.apply.intake.shift import AGE

# A signed value this many usual ranges past either end is a slip of the hand, not a patient.
RANGES_BEYOND = 10
# What is held as tightly as height or sodium: its 95th percentile, and the top of its usual range,
# over its median. Nobody has `TIGHT_CEILING` medians of it.
TIGHT_BODY, TIGHT_TAIL, TIGHT_CEILING = 1.27, 1.5, 3
# Anything else can rise this many times past its usual range. The more skewed, the further.
LEAST_RISE, MOST_RISE = 10, 50
# The usual range spans less than this many times its lower end, so zero is no patient's value.
NARROW = 5
FEW_VALUES = 7
BMI = re.compile(r"\bbmi\b|body mass index|体质?重?量?指数")
HEIGHT = re.compile(r"^(body )?(height|ht)\b|身高")
WEIGHT = re.compile(r"^(body )?(weight|wt)\b|体重(?!指数)")
HAEMATOCRIT = re.compile(r"\b(ha?ematocrit|hct|pcv)\b|红细胞(压积|比容)")
# The first that every development value obeys applies, so an age in days is let through.
LIMITS_BY_NAME = (
    (AGE, (0, 125)),
    (HAEMATOCRIT, (0, 1)),
    (HAEMATOCRIT, (1, 100)),
    # A share of a predicted or former value can pass 100. PCT alone is procalcitonin.
    (re.compile(r"^(?!.*(pred|activ|change)).*(percent|\spct$|%|百分比|spo2|sao2)"), (0, 100)),
    (BMI, (5, 150)),
    (HEIGHT, (0.2, 2.8)),
    (HEIGHT, (8, 280)),
    (re.compile(r"\bph\b"), (0, 14)),
    (re.compile(r"\btemp(erature)?\b|体温"), (10, 47)),
)


def spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", name).casefold()


def possible_range(
    names: list[str], usual: tuple[float, float], quantiles: list[float], seen: tuple[float, float]
) -> tuple[float | None, float | None]:
    """`names` are the column's own and its reader's. Each end follows from what may be shared:
    the extremes, `seen`, only choose among such ends."""
    for pattern, (least, most) in LIMITS_BY_NAME:
        is_named = any(pattern.search(spaced(name)) for name in names)
        if is_named and least <= seen[0] and seen[1] <= most:
            return least, most
    (low, high), median = usual, quantiles[len(quantiles) // 2]
    margin = RANGES_BEYOND * ((high - low) or abs(high))
    floors, ceilings = [0, low - margin], [high + margin, high + RANGES_BEYOND * margin]
    if low >= 0:
        skew = min(high / median, MOST_RISE) if median else MOST_RISE
        ceilings = [high * min(max(skew**4, LEAST_RISE), MOST_RISE), high * LEAST_RISE * MOST_RISE]
    # A score or a count has few values, and may well be 0.
    if 0 < high < NARROW * low and len(set(quantiles)) > FEW_VALUES:
        floors.append(low / MOST_RISE)
        if quantiles[-1] <= TIGHT_BODY * median and high <= TIGHT_TAIL * median:
            floors.append(low / NARROW)
            ceilings.append(TIGHT_CEILING * median)
    return (
        max((end for end in floors if end <= min(seen[0] / 2, seen[0])), default=None),
        min((end for end in ceilings if end >= 1.5 * seen[1] and margin), default=None),
    )
