"""The result to quote, in sentences that the pages, the terminal and the manuscript share."""

import pandas as pd
from markupsafe import Markup

from penux_leaderboard.blocks import Cell
from penux_leaderboard.standings import ENSEMBLE, Standings, as_title
from penux_leaderboard.wording import count, estimate, in_words, interval, listed, number

VERDICTS = {"better": "beat", "worse": "did worse than", "tied": "was not shown to beat"}


def stored_name(name: str, role: str = "") -> Markup:
    """For under a pipeline's name in words: what `--pipeline` takes."""
    return Markup("<code>{}</code>{}").format(name, f" · {role}" * bool(role))


def named_cell(name: str, role: str = "") -> Cell:
    return Cell(as_title(name), stored_name(name, role))


def answer_text(standings: Standings) -> str:
    """With no markup, for the terminal, whose tables have stored names."""
    sentences = (
        recommended_figure(standings, f" ({standings.recommended})"),
        against_reference(standings),
    )
    return Markup(" ").join(sentences).striptags()


def recommended_figure(standings: Standings, stored: str = "") -> Markup:
    if standings.recommended not in standings.ranked:
        return Markup("AUC is undefined, so nothing is ranked: no test set holds both outcomes.")
    row, models = standings.rows[standings.recommended], standings.of_kind("model")
    chance = ", which is not clearly better than chance" if row["auc_low"] <= 0.5 else ""
    where = " within the training cohort" * ("validation" in standings.tables)
    reached = Markup("reached an <b>AUC of {}</b>{}{}.").format(
        in_words(estimate(row, "auc")), where, chance
    )
    if len(models) == 1:
        return Markup("One pipeline was scored. <b>{}</b> {}").format(models[0], reached)
    if standings.recommended == ENSEMBLE:
        what = (
            "a blend of several"
            if standings.has_blend
            else "a blend that had only one model to blend"
        )
        return Markup("The recommended model, {}{}, {}").format(what, stored, reached)
    return Markup("{} {}").format(best_of_all(standings, stored), reached)


def best_of_all(standings: Standings, stored: str = "") -> str:
    by = "" if standings.by_auc else f" by {standings.rank_by['label']}"
    pipelines = count(len(standings.of_kind("model")), "pipeline")
    return f"The best of {pipelines}, chosen{by} without seeing the test patients{stored},"


def against_reference(standings: Standings, subject: str = "It") -> str:
    compared, name = standings.against("reference"), standings.reference_in_words
    if standings.ranked and not standings.reference:
        if standings.plan["reference"] is None:
            return "This run has no reference pipeline to compare it with."
        return f"There is no result for the reference, {name}, to compare it with."
    models = standings.of_kind("model")
    if models == [standings.reference] or (own := compared.get(standings.recommended)) is None:
        return ""
    verdict = f"{VERDICTS[own['verdict']]} {name}"
    if own["verdict"] == "tied" and own["low"] > 0:
        verdict += " once all the comparisons are allowed for"
    theirs = f", whose AUC was {number(standings.rows[standings.reference]['auc'], 3)}"
    if pd.notna(own.get("recorded_rows")):
        aucs = " against ".join(number(own[side], 3) for side in ("value", "baseline_value"))
        rows = count(int(own["recorded_rows"]), "row")
        theirs = f" in the {rows} that have the score, with an AUC of {aucs}"
    text = Markup("<b>{}</b>{} (difference {}, 95% CI {}{}).").format(
        f"{subject} {verdict}" if standings.by_auc else f"In AUC, {subject.lower()} {verdict}",
        theirs,
        number(own["difference"], 3, "+"),
        interval(own["low"], own["high"], 3, "+"),
        f"; the one {standings.main_test} test" * bool(own.get("prespecified")),
    )
    better = [n for n in models if compared.get(n, {}).get("verdict") == "better"]
    if own["verdict"] != "better" and better:
        text += f" Taken singly, {listed(better, 3)} did beat it."
    return text
