"""The supplement's tables of what the models are: their parts, settings and equations."""

import json
from collections.abc import Iterable

import pandas as pd

from penux_bench.data.dictionary.entries import Dictionary
from penux_bench.results.equation import Equation, Term
from penux_leaderboard.equations.notation import (
    by_codes,
    figure,
    named_values,
    stretches,
    term_lines,
    worked_steps,
)
from penux_leaderboard.manuscript.parts import PaperTable
from penux_leaderboard.manuscript.performance import INTERVALS, with_interval
from penux_leaderboard.manuscript.study import Study
from penux_leaderboard.names import step_in_words
from penux_leaderboard.standings import AUTO
from penux_leaderboard.wording import capitalised, in_final_model, number, p_value, percent

MOST_SELECTED = 40


def _once(rows: Iterable[dict[str, str]], column: str) -> list[dict[str, str]]:
    """A name that the row above has is not repeated."""
    rows = list(rows)
    above = ["", *(row[column] for row in rows)]
    pairs = zip(rows, above, strict=False)
    return [row | {column: ""} if row[column] == before else row for row, before in pairs]


def _model(study: Study, name: str) -> str:
    return study.names.models.get(name) or capitalised(step_in_words(name))


def spaces_table(study: Study) -> PaperTable:
    rows = (
        {
            "Method": _model(study, row["model"]),
            "Hyperparameter": row["parameter"],
            "Values": row["values"] + " (fixed)" * (not row["searched"]),
        }
        for row in study.in_development("spaces")
    )
    note = "Hyperparameters have the names that the software gives them."
    return PaperTable("Hyperparameter search spaces", _once(rows, "Method"), note, text_columns=3)


def _setting(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def settings_table(study: Study) -> PaperTable:
    fits = study.in_development("hyperparameters")
    last = min((row["fold"] for row in fits), default=0)
    final = {row["pipeline"]: json.loads(row["params"]) for row in fits if row["fold"] == last}
    rows = [
        {
            "Pipeline": study.name(name),
            "Hyperparameters": "; ".join(f"{k} = {_setting(v)}" for k, v in final[name].items()),
        }
        for name in dict.fromkeys([*study.standings.members(study.primary), *study.shown])
        if final.get(name)
    ]
    note = "These are the values of the final fit, after any change that followed tuning."
    return PaperTable("Hyperparameters of the final models", rows, note, text_columns=2)


def members_table(study: Study) -> PaperTable | None:
    if not study.has_choice or (study.developed.counts["frozen"] and study.primary == AUTO):
        return None
    is_blend = study.primary != AUTO
    rows = [
        {"Pipeline": study.name(row["member"]), "Training sets": percent(row["share_of_folds"])}
        | ({"Mean weight": percent(row["weight"], 1)} if is_blend else {})
        | {"In the final model": in_final_model(row)}
        for row in study.in_development("choices", pipeline=study.primary)
    ]
    note = "The table gives the share of training sets that used each pipeline"
    note += ", its mean weight over all of them, and its final weight." if is_blend else "."
    return PaperTable("Pipelines that made up the primary model", rows, note)


def selection_table(study: Study) -> PaperTable:
    chosen = sorted(study.in_development("selection"), key=lambda row: -row["share"])
    parts: dict[str, list[dict[str, str]]] = {}
    for row in chosen:
        steps = ", then ".join(map(step_in_words, row["selector"].split("+")))
        among = ", ".join(step_in_words(row.get(key) or "") for key in ("features", "imputer"))
        parts.setdefault(
            capitalised(f"{steps} ({among.strip(', ')})").removesuffix(" ()"), []
        ).append(
            {
                "Predictor": row["feature"],
                "Training sets": percent(row["share"]),
                "In the final fit": "Yes" if row["locked"] else "No",
            }
        )
    rows = [
        row
        for title, own in parts.items()
        for row in [{"Predictor": title}] * (len(parts) > 1) + own[:MOST_SELECTED]
    ]
    is_cut = any(len(own) > MOST_SELECTED for own in parts.values())
    note = "The table gives the share of training sets that selected each predictor."
    note += f" The {MOST_SELECTED} most often selected are shown." * is_cut
    return PaperTable("Stability of predictor selection", rows, note)


def odds_table(study: Study) -> PaperTable | None:
    """Of one model: the primary one if it has them, or else the reference."""
    known = [row["pipeline"] for row in study.in_development("odds_ratios")]
    if not known:
        return None
    members = study.standings.members(study.primary)
    wanted = members if len(members) == 1 else []
    pipeline = next(n for n in (*wanted, study.reference or "", *known) if n in known)
    odds, rows = study.in_development("odds_ratios", pipeline=pipeline), []
    is_refitted = any(row["ratio"] > 0 for row in odds)
    for row in odds:
        cells = {"Predictor": row["feature"], "Contrast": row["contrast"]}
        cells["As fitted"] = number(row["model_ratio"])
        if is_refitted:
            cells["Unpenalised refit"] = with_interval(row, "ratio")
            cells["P value"] = p_value(row["p"]).text
        rows.append(cells)
    note = (
        "Each ratio is adjusted for the other predictors. For a continuous predictor it is for one "
        "standard deviation above the mean. The ratios as fitted include any penalty, and come "
        "before recalibration."
    )
    if is_refitted:
        note += f" The refit had no penalty, weights or resampling. {INTERVALS}"
        if any(pd.isna(row["ratio"]) for row in odds):
            note += " A term is undefined if others determine it, or if it separates the outcomes."
        if study.standings.selects(pipeline):
            note += " They are too narrow, because the same patients served to select predictors."
    return PaperTable(f"Odds ratios from {study.said(pipeline)}", rows, note, text_columns=2)


def _points(terms: list[Term], words: Dictionary) -> list[dict[str, str]]:
    rows = []
    for term in terms:
        bands = named_values(term, words)
        if shape := term.shape:
            bands[:0] = zip(stretches(shape.breaks), (row[0] for row in shape.powers), strict=True)
        name = words.title(term.name)
        rows += [{"Predictor": name, "Value": band, "Points": figure(n)} for band, n in bands]
    return _once(rows, "Predictor")


def _contributions(terms: list[Term], words: Dictionary) -> list[dict[str, str]]:
    added = {words.title(term.name): "\n".join(term_lines(term, words)) for term in terms}
    return [{"Predictor": name, "Contribution to the total": text} for name, text in added.items()]


def _equation_table(study: Study, equation: Equation) -> PaperTable:
    words, line = study.run.dictionary, equation.calibration
    terms = [by_codes(term, words) for term in equation.terms]
    rows = _points(terms, words) if equation.point else _contributions(terms, words)
    steps = [f"{name} = {formula}" for name, formula, _ in worked_steps(equation, 0)]
    rows += [{"Predictor": "From the total to the risk"}]
    rows += [dict.fromkeys(rows[0], "") | {list(rows[0])[1]: step} for step in steps]
    note = f"A risk of {percent(equation.threshold, 1)} or more raises an alert."
    note += " x is the predictor’s value." * (not equation.point)
    note += " asinh(v) is ln(v + √(v² + 1))." * any(t.shape and t.shape.asinh for t in terms)
    note += f" The software compresses z beyond ±{line.tail:g}." if line and line.tail else ""
    note += " Rare categories, and missing values that are not listed, need the software."
    what = "Scorecard" if equation.point else "Equation"
    return PaperTable(f"{what}: {study.said(equation.pipeline)}", rows, note, text_columns=2)


def equation_tables(study: Study) -> dict[str, PaperTable]:
    """Of the primary model, the reference and any scorecard. The first is `primary_equation`."""
    members, tables = study.standings.members(study.primary), {}
    for row in study.in_development("equations"):
        equation = Equation.model_validate_json(row["equation"])
        if not equation.terms:
            continue
        if members == [equation.pipeline]:
            tables["primary_equation"] = _equation_table(study, equation)
        elif equation.pipeline == study.reference or equation.point:
            tables[f"equation {equation.pipeline}"] = _equation_table(study, equation)
    return tables
