"""The items of TRIPOD+AI in our own words: where the paper answers each, and what is left."""

import csv
from collections.abc import Iterator
from importlib.resources import files

from penux_leaderboard.cautions import cautions
from penux_leaderboard.decisions import threshold_kind
from penux_leaderboard.manuscript.evaluation import subgroup_variables
from penux_leaderboard.manuscript.parts import Heading, Manuscript, PaperTable, Paragraph, Part
from penux_leaderboard.manuscript.study import Study

SOURCE = (
    "The numbers follow TRIPOD+AI (Collins GS et al., BMJ, 2024), and the wording is ours. "
    "Journals ask for the official form, with page numbers from your manuscript."
)


def pointers(places: dict[str, str], keys: str) -> str:
    return "\n".join(places[key] for key in keys.split() if key in places)


def _conditions(study: Study, places: dict[str, str]) -> set[str]:
    """A site is a subgroup to the tables, but does not show that fairness was examined."""
    settings = (study.development or study.run).manifest["settings"]
    examined = bool(subgroup_variables(study))
    holds = {
        "sites": bool(study.sites) or (examined and bool(settings.get("site"))),
        "subgroups": examined and bool(settings.get("subgroups")),
        "compared": "by_outcome" in places or (study.run.is_validation and not study.is_of_export),
    }
    return {"", *(places.keys() - holds.keys()), *(name for name in holds if holds[name])}


def _to_check(study: Study) -> Iterator[str]:
    if study.run.is_validation:
        yield from (note["text"] for note in study.run.manifest["validation"]["notes"])
    if threshold_kind(study.run) == "fixed":
        yield (
            "You fixed the threshold yourself. If you had seen any result on these patients, say "
            "so, because its sensitivity, specificity and predictive values are then too good."
        )
    runs = [study.run, *[study.development] * study.run.is_validation]
    yield from dict.fromkeys(caution for run in runs if run for caution in cautions(run))


def tripod(study: Study, places: dict[str, str]) -> Manuscript:
    lines = files(__package__).joinpath("tripod.csv").read_text("utf-8").splitlines()
    rows, left, met = [], [], _conditions(study, places)
    for item in csv.DictReader(lines, delimiter="|"):
        if item["needs"] in met and (where := pointers(places, item["where"])):
            cells = {"Item": item["item"], "Topic": item["topic"], "Reported in": where}
            rows.append(cells | {"For you to add": item["author"]})
        else:
            left.append(f"{item['item']}, {item['topic'][0].lower()}{item['topic'][1:]}")
    parts: list[Part] = [
        PaperTable("Items that the paper and its supplement report", rows, SOURCE, text_columns=4),
        Heading("Items left to you, where they apply"),
        Paragraph(f"{'; '.join(left)}."),
    ]
    if warnings := list(_to_check(study)):
        parts += [Heading("Check before you submit"), *map(Paragraph, warnings)]
    return Manuscript(study.titled("TRIPOD+AI checklist"), parts)
