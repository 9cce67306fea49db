"""When two spellings are the same label, and which mean a gap."""

import re
import unicodedata

GAPS = frozenset(
    ("", "na", "n/a", "n.a", "nan", "nat", "<na>", "null", "\\n", "missing", "?", "--", "---")
) | frozenset(("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "缺失"))
"""Gaps in any column, as `fold` spells them."""

DASHES = frozenset("-–—/")
NOT_MEASURED = (
    DASHES
    | {"none", "unknown", "unk", "nd", "n.d", "n/d", "nr", "nk", "pending", "not known"}
    | {"not done", "not available", "not measured", "not recorded", "not applicable"}
    | {"not assessed", "not tested", "not performed", "not evaluated", "not reported"}
    | {"未查", "未做", "未测", "不详", "未知"}
)
"""Gaps among numbers, but possibly real levels among categories."""

YES = {"1", "yes", "y", "true", "t", "ja", "oui", "si", "sí", "是", "有"}
NO = {"0", "no", "n", "false", "f", "nein", "non", "否", "无"}

_PLAIN = str.maketrans("−‘’“”", "-''\"\"", "\u200b\ufeff\x00")
_CODE = re.compile(r"-?\d{1,4}(\.\d)?")
_NUMBER = re.compile(r"([+-]?)0*(\d+?)(?:[.,](\d*?)0*)?")


def tidy(text: str) -> str:
    """Text without the differences that no reader sees."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())


def fold(text: str) -> str:
    """The key under which spellings of one label meet: ` Yes.` and `yes`, `01` and `1.0`."""
    key = tidy(text).casefold().removesuffix(".")
    if len(key) < 40 and (number := _NUMBER.fullmatch(key)):
        sign, whole, fraction = number.groups()
        return f"{sign.strip('+')}{whole}{f'.{fraction}' if fraction else ''}"
    return key


def value_key(label: str) -> str:
    """Like `fold`, for a coded value: a spreadsheet may turn True into 1 and back."""
    return {"true": "1", "false": "0"}.get(key := fold(label), key)


def is_unmeasured(text: str) -> bool:
    """Whether a cell among measurements says only that there is none."""
    return (key := fold(text)) in GAPS or key in NOT_MEASURED


def names_nobody(label: str) -> bool:
    """A grade, a code such as 999, or a usual word for a gap."""
    return is_unmeasured(label) or bool(_CODE.fullmatch(fold(label)))


def number_label(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(value)


def name_words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy(name)).casefold()
    return re.findall(r"[^\W_]+|#", spaced)
