"""Which runs count as independent evidence, and why the others do not."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from penux_leaderboard.site.entries import Entry
from penux_leaderboard.site.overlap import Rows, same_summaries
from penux_leaderboard.wording import count, listed

Tables = Mapping[str, pd.DataFrame]


@dataclass
class Counting:
    counted: dict[Entry, Tables] = field(default_factory=dict)
    """Each with its evidence, to which a rerun on the same folds may have added pipelines."""
    reasons: dict[Entry, str] = field(default_factory=dict)
    """For all the others."""
    unchecked: list[Entry] = field(default_factory=list)
    """Counted, though their rows were not there to compare."""


def _finished(tables: Tables) -> pd.DataFrame:
    board = tables["leaderboard"]
    return board[(board["kind"] == "model") & board["auc"].notna()]


def _unfit(entry: Entry) -> str:
    if entry.run.is_validation:
        return "A validation tests models that are already locked, not the methods that made them."
    if entry.run.is_simulated:
        return "Its patients are simulated."
    return "" if len(_finished(entry.tables)) else "No model has an AUC in it."


def _budget(entry: Entry) -> int:
    """A grid search states no number of trials."""
    return entry.run.manifest["plan"]["trials"] or 0


def budget_in_words(entry: Entry) -> str:
    return count(_budget(entry), "tuning trial") if _budget(entry) else "a whole grid"


def _other_budgets(entries: list[Entry]) -> Iterator[tuple[Entry, str]]:
    """Tuning helps some methods more than others, so budgets are not pooled."""
    cohorts = {(_budget(entry), entry.run.manifest["data_hash"]) for entry in entries}
    votes = Counter(budget for budget, _ in cohorts)
    usual = max(entries, key=lambda entry: (votes[_budget(entry)], _budget(entry)), default=None)
    for entry in entries:
        if usual and _budget(entry) != _budget(usual):
            given, others = budget_in_words(entry), budget_in_words(usual)
            yield entry, f"Its budget differs: {given}, where the runs that count had {others}."


def count_entries(entries: list[Entry]) -> Counting:
    """Of runs that share patients, the largest counts. No result has a say in that."""
    counting = Counting(reasons={entry: why for entry in entries if (why := _unfit(entry))})
    counting.reasons.update(_other_budgets([e for e in entries if e not in counting.reasons]))
    waiting = [entry for entry in entries if entry not in counting.reasons]
    waiting.sort(key=lambda entry: (-entry.size, -len(_finished(entry.tables)), entry.name))
    probes = {entry: rows.probes() for entry in waiting[1:] if (rows := Rows.of(entry.run))}
    for place, entry in enumerate(waiting, 1):
        if entry in counting.reasons:
            continue
        counting.counted[entry] = entry.tables
        if (rows := Rows.of(entry.run)) is None and len(waiting) > 1:
            counting.unchecked.append(entry)
        for other in waiting[place:]:
            if other in counting.reasons:
                continue
            if entry.run.manifest["data_hash"] == other.run.manifest["data_hash"]:
                counting.reasons[other] = _take_rerun(counting, entry, other)
            elif same_summaries(entry.run, other.run) or _shares_rows(rows, other, probes):
                counting.reasons[other] = f"It shares patients with {entry.name}, which counts."
    counting.counted = {e: counting.counted[e] for e in entries if e in counting.counted}
    return counting


def _shares_rows(rows: Rows | None, other: Entry, probes: dict[Entry, Rows]) -> bool:
    if rows is None or other not in probes:
        return False
    return any(
        (theirs := Rows.of(other.run)) and rows.holds_part_of(theirs, pairs)
        for pairs in rows.alignments(probes[other])
    )


def _take_rerun(counting: Counting, entry: Entry, rerun: Entry) -> str:
    """With the same folds and settings, its other pipelines are as if they had run together."""
    reason, tables = f"It is a rerun of {entry.name}, which counts once.", counting.counted[entry]
    fixed = [each.run.manifest["identity"]["fixed"] for each in (entry, rerun)]
    new = sorted(set(_finished(rerun.tables)["pipeline"]) - set(_finished(tables)["pipeline"]))
    if fixed[0] != fixed[1] or not new:
        return reason
    joined = {}
    for name, table in tables.items():
        more = rerun.tables[name]
        if "pipeline" in table:
            table, more = table[~table["pipeline"].isin(new)], more[more["pipeline"].isin(new)]
        joined[name] = pd.concat([table, more], ignore_index=True)
    counting.counted[entry] = joined
    return f"{reason} It ran on the same folds, so it adds {listed(new, 3)} to that cohort."
