"""Draw a run's or a validation's page from the registered sections."""

from collections.abc import Iterable
from typing import NamedTuple

from penux_bench.errors import describe
from penux_bench.notes import BrokenSection, notify
from penux_bench.plugin_api.page import PageSection
from penux_bench.plugin_api.registry import Registry, discover
from penux_bench.results.manifest import UNNAMED_TABLE, Manifest
from penux_bench.results.run import Run
from penux_leaderboard.blocks import Section, Text
from penux_leaderboard.document import Document
from penux_leaderboard.names import Names
from penux_leaderboard.provenance import drawn_from, signature
from penux_leaderboard.readers_words import in_readers_words
from penux_leaderboard.standings import Standings
from penux_leaderboard.wording import design


class Heading(NamedTuple):
    title: str
    subtitle: str
    footer: str


def page_html(run: Run, registry: Registry | None = None) -> str:
    """A section that fails is left out whole, and named on the page and in a warning."""
    # A damaged table is no section's fault, so it stops the drawing here.
    worded = in_readers_words(run)
    registry, faults = registry or discover(), {}
    document = Document(Names(run), Standings(run).detailed)
    for section in registry.all(PageSection):
        if ("validation" if run.is_validation else "run") not in section.pages:
            continue
        try:
            document.add(_drawn(section, worded))
        except (Exception, SystemExit) as error:
            faults[f"The page section {section.name} could not be drawn."] = error
    # A section can read the predictions, so its message may hold anything.
    said = [Text(f"{what} {type(why).__name__}.", "warning") for what, why in faults.items()]
    document.add([Section("Missing from this page", said, order=20)])
    notify((f"{what} {describe(why)}" for what, why in faults.items()), BrokenSection)
    heading = _validation_heading if run.is_validation else _run_heading
    source = None if faults else drawn_from(run, registry)
    return document.html(*heading(run)) + (signature(source) if source else "")


def _drawn(section: PageSection, run: Run) -> Iterable[Section]:
    drawn = section.draw(run.copy())
    if not isinstance(drawn, Iterable):
        raise TypeError(f"it must yield Sections, but returned a {type(drawn).__name__}")
    return drawn


def _run_heading(run: Run) -> Heading:
    manifest, outcome = run.manifest, run.manifest["audit"]["outcome"]
    target = f": {run.dictionary.event}" if outcome in run.dictionary.entries else f" {outcome}"
    settings, dataset = manifest["settings"], manifest["dataset"]
    about = dataset["about"] if dataset else ""
    title = settings["title"] or (dataset and dataset.get("title")) or about
    source = settings["data"] + " (simulated)" * bool(dataset and dataset["simulated"])
    subtitle = [
        about.removeprefix(f"{title} in ") * (about != title),
        f"Prediction models compared using {design(manifest['plan'])}",
        source,
    ]
    return Heading(
        title or f"Predicting{target}",
        " · ".join(
            part for part in (*subtitle, manifest["date"]) if part not in ("", UNNAMED_TABLE)
        ),
        _credit("Data", manifest),
    )


def _validation_heading(run: Run) -> Heading:
    manifest = run.manifest
    settings, origin = manifest["settings"], manifest["validation"]["run"]
    source = "" if origin["name"] == UNNAMED_TABLE else f" on {origin['name']}"
    return Heading(
        settings["title"] or f"Validation on {settings['data']}",
        f"Models locked{source}, {origin['date']} · validated {manifest['date']}",
        _credit("Development data", manifest),
    )


def _credit(label: str, manifest: Manifest) -> str:
    dataset = manifest["dataset"]
    return f"{label}: {dataset['credit']}" if dataset and dataset["credit"] else ""
