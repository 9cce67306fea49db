"""Pipelines as a reader names them: "XGBoost with SMOTE" for `xgboost+smote`.

Sections use stored names throughout. These take their place as the last step before showing.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from markupsafe import Markup, escape

from penux_bench.results.run import Run
from penux_leaderboard.blocks import Columns, Figure, Folded, Overlay, Picker, Section
from penux_leaderboard.plots import Axes, Axis, Trace
from penux_leaderboard.standings import as_title, imputers, records, score_column
from penux_leaderboard.wording import Row, capitalised, first_words, listed_in_full, phrase

PLAIN = "none"
LONGEST_TITLE = 40
# Steps describe themselves in a sentence, and have no title.
SPELLED_OUT = {
    "smote": "SMOTE",
    "downsample": "downsampling",
    "scale_pos_weight": "class weights",
    "lasso": "LASSO",
    "lasso_1se": "one-SE LASSO",
    "chi_squared": "chi-squared",
    "rank_sum": "rank-sum",
    "relief": "ReliefF",
    "shap": "SHAP",
}
IMPUTED = {"knn": "nearest-neighbour imputation", "complete_cases": "complete cases"}
_TEXT_OR_CODE = re.compile(r"(<code>.*?</code>)|(?<=>)[^<]+", re.DOTALL)


def step_in_words(name: str) -> str:
    return SPELLED_OUT.get(name, name.replace("_", " "))


def _model_titles(run: Run) -> dict[str, str]:
    """The start of each model's own description or, where that will not do, its name."""
    titles: dict[str, str] = {}
    for name, about in run.manifest["plan"]["models"].items():
        title = re.sub(r"^An? ", "", first_words(about)).replace("_", " ")
        is_fit = 0 < len(title) <= LONGEST_TITLE and capitalised(title) not in titles.values()
        own = title if is_fit else name.replace("_", " ")
        # With no description, the author's own spelling is all there is: `lda` is not "Lda".
        titles[name] = capitalised(own) if about else own
    return titles


def _in_words(row: Row, model: str, main_imputer: str) -> str:
    steps = [step_in_words(row["imbalance"])] * (row["imbalance"] != PLAIN)
    if row["selector"] != PLAIN:
        steps.append(f"{' then '.join(map(step_in_words, row['selector'].split('+')))} selection")
    if (imputer := row.get("imputer", main_imputer)) != main_imputer:
        steps.append(IMPUTED.get(imputer, f"{step_in_words(imputer)} imputation"))
    how = listed_in_full(steps)
    return model + f" with {how}" * bool(how) + f" [{row['features']}]" * bool(row["features"])


class Names:
    """`auto` and `ensemble` could be a user's own words, so text keeps them: see `in_prose`."""

    def __init__(self, run: Run) -> None:
        rows, self.models = records(run.leaderboard), _model_titles(run)
        fitted = [row for row in rows if row["kind"] == "model" and row["model"] in self.models]
        main = next(iter(imputers(run)))
        words = {row["pipeline"]: _in_words(row, self.models[row["model"]], main) for row in fitted}
        self._scores = [row["pipeline"] for row in rows if row["kind"] == "score"]
        for name in self._scores:
            label = run.dictionary.label(score_column(name))
            words[name] = label if "score" in label.casefold() else f"{label} score"
        uses = Counter(words.values())
        self.pipelines = {name: said if uses[said] == 1 else name for name, said in words.items()}
        self.model_of = {row["pipeline"]: row["model"] or "" for row in rows}
        self._in_text, self._in_markup = self._replacer(str), self._replacer(escape)

    def __call__(self, pipeline: str) -> str:
        return self.pipelines.get(pipeline, pipeline)

    def title(self, pipeline: str) -> str:
        """For a list or a legend."""
        return self(as_title(pipeline))

    def in_text(self, text: str) -> str:
        return self._in_text(text)

    def in_html(self, html: Markup) -> Markup:
        """Attributes keep stored names for the scripts, and `<code>` keeps them for the reader."""
        return Markup(_TEXT_OR_CODE.sub(lambda part: part[1] or self._in_markup(part[0]), html))

    def _replacer(self, spelled: Callable[[str], str]) -> Callable[[str], str]:
        stored = {str(spelled(name)): name for name in self.pipelines}
        longest_first = "|".join(map(re.escape, sorted(stored, key=len, reverse=True)))
        token = re.compile(rf"(?<![\w+@~])(?:{longest_first or '(?!)'})(?![\w+@~]|[.-]\w)")

        def words(found: re.Match[str]) -> str:
            name, before = stored[found[0]], found.string[: found.start()]
            opens = not before or before.rstrip().endswith((".", "“"))
            said = self(name) if opens or name in self._scores else phrase(name, self(name))
            return str(spelled(said))

        return lambda text: token.sub(words, text)

    def in_figures(self, part: Any) -> Any:
        """A section or a block, with each figure that is inside it."""
        if isinstance(part, Figure):
            return self._in_figure(part)
        if isinstance(part, Picker):
            options = {name: list(map(self.in_figures, own)) for name, own in part.options.items()}
            return replace(part, options=options)
        if isinstance(part, Section | Columns | Folded | Overlay):
            return replace(part, blocks=list(map(self.in_figures, part.blocks)))
        return part

    def _in_figure(self, figure: Figure) -> Figure:
        """Its data keep their stored names. Its axes and its legend get the words."""
        if not isinstance(figure.layout, Axes):
            return figure
        traces = [trace for trace in figure.traces if isinstance(trace, Trace)]
        worded = (
            self._in_axis(axis, [getattr(trace, side) for trace in traces])
            for side, axis in zip("xy", figure.layout, strict=True)
        )
        split = [self._in_trace(t, figure) if isinstance(t, Trace) else t for t in figure.traces]
        return replace(figure, traces=split, layout=Axes(*worded))

    def _words_for(self, column: str) -> Callable[[str], str] | None:
        words: dict[str, Callable[[str], str]] = {
            "pipeline": self.title,
            "model": lambda name: self.models.get(name, name),
            "imbalance": lambda name: capitalised(step_in_words(name)),
        }
        return words.get(column)

    def _in_axis(self, axis: Axis, columns: list[str]) -> Axis:
        words = next(filter(None, map(self._words_for, columns)), None)
        if words is None or axis.names is None:
            return axis
        return replace(axis, labels={name: words(name) for name in axis.names} | dict(axis.labels))

    def _in_trace(self, trace: Trace, figure: Figure) -> Trace:
        if not (words := self._words_for(trace.split)) or trace.split not in figure.data:
            return trace
        labels = {
            name: trace.labels.get(name, name).replace(name, words(name), 1)
            for name in figure.data[trace.split].unique()
        }
        return replace(trace, labels=labels)
