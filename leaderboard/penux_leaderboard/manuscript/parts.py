"""What a document is made of, whether it becomes Word or LaTeX. All text is plain text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace

from penux_leaderboard.wording import listed_in_full

_CITATION = re.compile(r"\b((?:Table|Figure) S?\d+)\b")
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    key: str = ""
    """What a checklist points to it by."""
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class PaperTable:
    title: str
    rows: list[dict[str, str]]
    """Keyed by column heading. A row of one cell heads the rows under it."""
    note: str = ""
    _: KW_ONLY
    text_columns: int = 1
    """So many columns hold words, and the rest hold figures."""
    number: str = ""


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    note: str
    png: bytes
    width_mm: float
    number: str = ""


Exhibit = PaperTable | Picture
Part = Heading | Paragraph | Exhibit


def kind(exhibit: Exhibit) -> str:
    return "Table" if isinstance(exhibit, PaperTable) else "Figure"


def label(exhibit: Exhibit) -> str:
    return f"{kind(exhibit)} {exhibit.number}"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


@dataclass(frozen=True)
class Manuscript:
    title: str
    parts: list[Part]

    def citations(self, text: str) -> Iterator[tuple[str, Exhibit | None]]:
        """A text in pieces, each with the table or figure of this document that it names."""
        own = {label(part): part for part in self.parts if isinstance(part, Exhibit)}
        return ((piece, own.get(piece)) for piece in _CITATION.split(text) if piece)


class Exhibits:
    """Numbers tables and figures in the order that the text first cites them, as journals ask."""

    def __init__(
        self, main: Mapping[str, Exhibit | None], supplementary: Mapping[str, Exhibit | None]
    ) -> None:
        self._offered = {
            key: (exhibit, prefix)
            for prefix, exhibits in (("", main), ("S", supplementary))
            for key, exhibit in exhibits.items()
            if isinstance(exhibit, Picture) or (exhibit and exhibit.rows)
        }
        self.cited: dict[str, Exhibit] = {}

    def __call__(self, *keys: str) -> str:
        """For the end of a sentence: " (Table 2 and Figure 3)", of those that there are."""
        named = self.named(*keys)
        return f" ({named})" * bool(named)

    def named(self, *keys: str) -> str:
        return listed_in_full(label(self._numbered(key)) for key in keys if key in self._offered)

    def shown_in(self, what: str, *keys: str) -> Iterator[str]:
        """A sentence, if there is anything to point to."""
        if named := self.named(*keys):
            yield f"{named} {'show' if ' and ' in named else 'shows'} {what}."

    def _numbered(self, key: str) -> Exhibit:
        if key not in self.cited:
            exhibit, prefix = self._offered[key]
            before = self.listed(type(exhibit), prefix)
            self.cited[key] = replace(exhibit, number=f"{prefix}{len(before) + 1}")
        return self.cited[key]

    def listed(self, sort: type, prefix: str = "") -> list[Exhibit]:
        cited = (each for key, each in self.cited.items() if self._offered[key][1] == prefix)
        return [each for each in cited if isinstance(each, sort)]


def section(key: str, title: str, *paragraphs: Iterable[str]) -> list[Part]:
    """Each paragraph is given as its sentences. A section with none is left out."""
    texts = [text for sentences in paragraphs if (text := " ".join(filter(None, sentences)))]
    # A citation joins the parenthesis that it follows.
    texts = [re.sub(r"\) \((?=(Table|Figure) S?\d)", "; ", text) for text in texts]
    return [Heading(title, 2, key), *map(Paragraph, texts)] if texts else []
