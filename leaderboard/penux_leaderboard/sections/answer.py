"""The answer in a few sentences, before any table."""

from collections.abc import Iterator

from markupsafe import Markup

from penux_bench.results.manifest import Manifest
from penux_bench.results.run import Run
from penux_bench.stats.variance import FEWEST_EVENTS
from penux_leaderboard.blocks import Block, Cell, Facts, Section, Text
from penux_leaderboard.cautions import cautions
from penux_leaderboard.decisions import threshold_kind
from penux_leaderboard.standings import AUTO, Standings, score_column
from penux_leaderboard.wording import (
    count,
    estimate,
    in_words,
    interval,
    listed,
    number,
    percent,
    share,
)

MEANINGS = {
    "auc": "AUC",
    "sensitivity": "Sensitivity: events caught",
    "specificity": "Specificity: non-events cleared",
    "ppv": "PPV: alerts that are right",
    "npv": "NPV: all-clears that are right",
}


def sections(run: Run) -> Iterator[Section]:
    standings = Standings(run)
    blocks: list[Block] = [Text(warning, "warning") for warning in _warnings(run, standings)]
    blocks += _paragraph(_cohort(run.manifest, standings))
    blocks += _paragraph(_honest_figure(standings), _reference(standings))
    blocks += [Text(caution, "warning") for caution in cautions(run)]
    blocks += _paragraph(_winner(standings), *_scores(run, standings))
    blocks += _paragraph(_holdouts(standings))
    blocks += _headline(run, standings)
    yield Section("", blocks, order=0)


def _paragraph(*sentences: str) -> list[Block]:
    return [Text(Markup(" ").join(sentences), "lead")] if any(sentences) else []


def _warnings(run: Run, standings: Standings) -> Iterator[str]:
    if run.is_simulated:
        yield Markup(
            "<b>This cohort is simulated.</b> No figure on this page describes real patients."
        )
    if standings.overview.get("exploratory"):
        events = standings.overview["event_patients"]
        fewest, side = min((events, "had"), (standings.overview["patients"] - events, "never had"))
        yield Markup(
            "<b>These results are exploratory.</b> Of the patients tested, only {} {} the event. "
            "With fewer than {}, the ranking is unstable and the intervals may be too narrow."
        ).format(fewest, side, FEWEST_EVENTS)


def _cohort(manifest: Manifest, standings: Standings) -> str:
    audit, has_holdouts = manifest["audit"], manifest["settings"].get("holdouts")
    rows, patients = audit["rows"], audit["patients"]
    size = count(patients, "patient")
    if rows != patients:
        size = f"{count(rows, 'record')} from {size}"
    text = Markup("The {} has {}, with {}. The event, <b>{} = {}</b>, occurred in {} ({}).").format(
        "training cohort" if has_holdouts else "cohort",
        size,
        count(audit["predictors"], "predictor"),
        audit["outcome"],
        audit["event"],
        number(audit["events"], 0),
        percent(audit["events"] / rows, 1),
    )
    if standings.plan["holdout"]:
        held_out = standings.plan["folds"][0]
        text += (
            f" All results come from {count(held_out['test_rows'], 'held-out record')}"
            f" with {count(held_out['test_events'], 'event')}."
        )
    if has_holdouts:
        text += " The hold-outs were set aside first."
    return text


def _holdouts(standings: Standings) -> str:
    # The first set is the training set.
    held = [row for row in standings.records("validation") if row["pipeline"] == AUTO][1:]
    figures = [
        Markup("<b>{}</b> on “{}” ({})").format(
            in_words(estimate(row, "auc")), row["cohort"], count(row["events"], "event")
        )
        for row in held
    ]
    opening = Markup(
        "Locked and then tested on held-out patients, the final model had an AUC of {}."
    )
    return opening.format(Markup("; ").join(figures)) if figures else ""


def _honest_figure(standings: Standings) -> str:
    if AUTO not in standings.ranked:
        return "AUC is undefined, so nothing is ranked: no test set holds both outcomes."
    auto, models = standings.rows[AUTO], standings.of_kind("model")
    chance = ", which is not clearly better than chance" if auto["auc_low"] <= 0.5 else ""
    where = " within the training cohort" * ("validation" in standings.tables)
    reached = Markup("reached an <b>AUC of {}</b>{}{}.").format(
        in_words(estimate(auto, "auc")), where, chance
    )
    if len(models) == 1:
        return Markup("One pipeline was scored. <b>{}</b> {}").format(models[0], reached)
    by = "" if standings.by_auc else f" by {standings.rank_by['label']}"
    return Markup("The best of {}, chosen{} without seeing the test patients, {}").format(
        count(len(models), "pipeline"), by, reached
    )


def _winner(standings: Standings) -> str:
    models = standings.of_kind("model")
    if len(models) < 2 or AUTO not in standings.ranked:
        return ""
    top, auto, text = standings.rows[models[0]], standings.rows[AUTO], Markup()
    if standings.locked:
        is_split = standings.plan["holdout"] or "validation" in standings.tables
        where = "the training set" if is_split else "the whole cohort"
        text += Markup("Chosen the same way on {}, the final model is <b>{}</b>. ").format(
            where, standings.locked
        )
    metric = standings.rank_by["name"]
    figure = standings.metric(top, metric).text
    lucky = top["rank"] < auto["rank"] and figure != standings.metric(auto, metric).text
    if not standings.by_auc:
        figure = f"{standings.rank_by['label']} {figure}"
    if standings.locked != models[0]:
        text += f"In hindsight, {models[0]} scored best of the models ({figure})"
    elif lucky:
        text += f"Its own row shows {figure}"
    else:
        return text
    return text + (", but a winner’s score includes luck." if lucky else ".")


def _reference(standings: Standings) -> str:
    compared, name = standings.against("reference"), standings.reference_in_words
    if standings.ranked and not standings.reference:
        if standings.plan["reference"] is None:
            return "This run has no reference pipeline to compare it with."
        return f"There is no result for the reference, {name}, to compare it with."
    if standings.of_kind("model") == [standings.reference] or AUTO not in compared:
        return ""
    auto = compared[AUTO]
    verdict = {
        "better": f"beat {name}",
        "worse": f"did worse than {name}",
        "tied": f"was not shown to beat {name}",
    }[auto["verdict"]]
    if auto["verdict"] == "tied" and auto["low"] > 0:
        verdict += " once all the comparisons are allowed for"
    text = Markup("<b>{}</b>, whose AUC was {} (difference {}, 95% CI {}).").format(
        f"It {verdict}" if standings.by_auc else f"In AUC, it {verdict}",
        number(standings.rows[standings.reference]["auc"], 3),
        number(auto["difference"], 3, "+"),
        interval(auto["low"], auto["high"], 3, "+"),
    )
    better = [
        n for n in standings.of_kind("model") if compared.get(n, {}).get("verdict") == "better"
    ]
    if auto["verdict"] != "better" and better:
        text += f" Taken singly, {listed(better, 3)} did beat it."
    return text


def _scores(run: Run, standings: Standings) -> Iterator[str]:
    compared = standings.against("leader")
    for name in standings.of_kind("score"):
        verdict = compared.get(name, {}).get("verdict")
        standing = {
            "tied": ", which cannot be told apart from the top row’s",
            "worse": ", clearly below the top row’s",
            "better": ", clearly above the top row’s",
        }.get(str(verdict), ", and is the top row" if name == standings.leader else "")
        yield Markup("The clinical score <b>{}</b> had an AUC of {}{}.").format(
            score_column(run, name), in_words(estimate(standings.rows[name], "auc")), standing
        )


def _headline(run: Run, standings: Standings) -> list[Block]:
    if AUTO not in standings.finished:
        return []
    auto = standings.rows[AUTO]
    facts = {}
    for name in run.headline:
        is_share = name in MEANINGS and name != "auc"
        cell = share(auto, name) if is_share else standings.metric(auto, name)
        label = MEANINGS.get(name, standings.rank_by["label"])
        facts[label] = Cell(cell.text, cell.detail and f"95% CI {cell.detail}")
    row = Markup("the row <b>auto</b>, the one to quote for “the best model”, ")
    note = Markup(
        "These {}figures are {}at an alert threshold that was {} before testing. AUC is the "
        "chance that a patient with the event gets a higher risk than one without: 0.5 is a coin "
        "toss, 1 is perfect."
    ).format(
        "training cohort " * ("validation" in standings.tables),
        row * (not standings.echoes),
        threshold_kind(run),
    )
    return [Facts(facts), Text(note, "note")]
