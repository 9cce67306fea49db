"""Rows that are one locked model. `auto` ends as one of the pipelines, which has a row too."""

import numpy as np

from penux_leaderboard.standings import AUTO, ENSEMBLE, Standings


def stands_for(standings: Standings) -> dict[str, str]:
    """For each locked row, the one under which its model is shown beside new patients.

    Their figures differ only in development, where a pipeline's own may be lucky and `auto`'s
    allow for its having been chosen. The reference was named in advance, and keeps its own.
    """
    rows = {row["pipeline"]: row for row in standings.records("validation")}
    groups = {name: [name] for name in rows}
    for name in rows.keys() & {AUTO, ENSEMBLE}:
        member, *others = standings.members(name) or [""]
        # A blend of one model may still be calibrated afresh.
        briers = [rows.get(each, {}).get("brier", 0) for each in (name, member)]
        if member in rows and not others and np.isclose(*briers):
            groups[name] = groups[member]
            groups[member].append(name)
    preferred = (standings.quoted, standings.reference or "", AUTO)
    return {
        name: next((each for each in preferred if each in group), group[0])
        for name, group in groups.items()
    }
