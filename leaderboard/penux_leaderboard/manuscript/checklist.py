"""The items of TRIPOD+AI in our own words: where the page answers each, and what is left."""

import csv
from importlib.resources import files

from penux_bench.results.run import Run
from penux_leaderboard.manuscript.tables import PaperTable, titled


def checklist_table(run: Run) -> PaperTable:
    """An item falls wholly to the author if this run lacks its table, site or subgroup."""
    lines = files(__package__).joinpath("tripod.csv").read_text("utf-8").splitlines()
    settings, rows = run.manifest["settings"], []
    present = {"", *run.tables}
    if "subgroups" in run.tables:
        present |= {"site" * bool(settings["site"]), "subgroup" * bool(settings["subgroups"])}
    for item in csv.DictReader(lines, delimiter="|"):
        answered = bool(item["where"]) and item["needs"] in present
        rows.append(
            {
                "Item": item["item"],
                "Asks for": item["topic"],
                "On the page": item["where"] if answered else "",
                "Only you can supply": item["author"] if answered else "All of it",
            }
        )
    note = (
        "The numbers follow TRIPOD+AI (Collins GS et al., BMJ, 2024), and the wording is ours. "
        "Journals ask for the official form, with page numbers from your manuscript."
    )
    return PaperTable(titled(run, "TRIPOD+AI checklist"), rows, note)
