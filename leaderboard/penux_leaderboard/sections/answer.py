"""The answer in a few sentences, before any table."""

from collections.abc import Iterator

from markupsafe import Markup

from penux_bench.results.run import Run
from penux_bench.stats.variance import FEWEST_EVENTS
from penux_leaderboard.blocks import Block, Cell, Facts, Section, Text
from penux_leaderboard.cautions import cautions
from penux_leaderboard.decisions import threshold_kind
from penux_leaderboard.headline import against_reference, best_of_all, recommended_figure
from penux_leaderboard.standings import AUTO, Standings, in_prose, score_column
from penux_leaderboard.wording import (
    count,
    estimate,
    in_words,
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
    blocks += _paragraph(_cohort(run, standings))
    blocks += _paragraph(recommended_figure(standings), against_reference(standings))
    blocks += [Text(caution, "warning") for caution in cautions(run)]
    blocks += _paragraph(_best_single(standings), _winner(standings), *_scores(run, standings))
    blocks += _paragraph(_holdouts(standings))
    blocks += _headline(run, standings)
    yield Section("", blocks, order=0)


def _paragraph(*sentences: str) -> list[Block]:
    return [Text(Markup(" ").join(filter(None, sentences)), "lead")] if any(sentences) else []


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


def _cohort(run: Run, standings: Standings) -> str:
    audit, has_holdouts = run.manifest["audit"], run.manifest["settings"].get("holdouts")
    rows, patients = audit["rows"], audit["patients"]
    size = count(patients, "patient")
    if rows != patients:
        size = f"{count(rows, 'record')} from {size}"
    text = Markup("The {} has {}, with {}. The event, <b>{}</b>, occurred in {} ({}).").format(
        "training cohort" if has_holdouts else "cohort",
        size,
        count(audit["predictors"], "predictor"),
        run.dictionary.event,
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
    held = [r for r in standings.records("validation") if r["pipeline"] == standings.recommended][
        1:
    ]
    figures = [
        Markup("<b>{}</b> on “{}” ({})").format(
            in_words(estimate(row, "auc")), row["cohort"], count(row["events"], "event")
        )
        for row in held
    ]
    opening = Markup(
        "Locked and then tested on held-out patients, the recommended model had an AUC of {}."
    )
    return opening.format(Markup("; ").join(figures)) if figures else ""


def _best_single(standings: Standings) -> str:
    if standings.recommended == AUTO or AUTO not in standings.ranked or standings.echoes:
        return ""
    figure = in_words(estimate(standings.rows[AUTO], "auc"))
    return f"{best_of_all(standings)} reached {figure}."


def _winner(standings: Standings) -> str:
    models = standings.of_kind("model")
    if len(models) < 2 or AUTO not in standings.ranked:
        return ""
    top, auto, text = standings.rows[models[0]], standings.rows[AUTO], Markup()
    if standings.locked:
        is_split = standings.plan["holdout"] or "validation" in standings.tables
        how = f"Chosen the same way on {'the training set' if is_split else 'the whole cohort'}"
        text += Markup("{}, the final {} is <b>{}</b>. ").format(
            "Picked for its test results" if standings.locked_by_test_folds else how,
            "model" if standings.recommended == AUTO else "single pipeline",
            standings.locked,
        )
    metric = standings.rank_by["name"]
    figure = standings.metric(top, metric).text
    lucky = top["rank"] < auto["rank"] and figure != standings.metric(auto, metric).text
    if not standings.by_auc:
        figure = f"{standings.rank_by['label']} {figure}"
    if standings.locked != models[0]:
        text += f"In hindsight, {models[0]} scored best of the single pipelines ({figure})"
    elif lucky:
        text += f"Its own row shows {figure}"
    else:
        return text
    return text + (", but a winner’s score includes luck." if lucky else ".")


def _scores(run: Run, standings: Standings) -> Iterator[str]:
    compared = standings.against("leader")
    for name in standings.of_kind("score"):
        if name == standings.reference:
            continue
        verdict = compared.get(name, {}).get("verdict")
        standing = {
            "tied": ", which cannot be told apart from the top row’s",
            "worse": ", clearly below the top row’s",
            "better": ", clearly above the top row’s",
        }.get(str(verdict), ", and is the top row" if name == standings.leader else "")
        yield Markup("The clinical score <b>{}</b> had an AUC of {}{}.").format(
            run.dictionary.label(score_column(name)),
            in_words(estimate(standings.rows[name], "auc")),
            standing,
        )


def _headline(run: Run, standings: Standings) -> list[Block]:
    if standings.recommended not in standings.finished:
        return []
    quoted = standings.rows[standings.recommended]
    facts = {}
    for name in run.headline:
        is_share = name in MEANINGS and name != "auc"
        cell = share(quoted, name) if is_share else standings.metric(quoted, name)
        label = MEANINGS.get(name, standings.rank_by["label"])
        facts[label] = Cell(cell.text, cell.detail and f"95% CI {cell.detail}")
    row = Markup("for <b>{}</b>, the row to quote, ").format(in_prose(standings.recommended))
    note = Markup(
        "These {}figures are {}at an alert threshold that was {}. AUC is the "
        "chance that a patient with the event gets a higher risk than one without: 0.5 is a coin "
        "toss, 1 is perfect."
    ).format(
        "training cohort " * ("validation" in standings.tables),
        row * (not standings.echoes),
        "fixed by the authors" if threshold_kind(run) == "fixed" else "locked before testing",
    )
    return [Facts(facts), Text(note, "note")]
