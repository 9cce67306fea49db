"""The leaderboard's metrics for predictions that were made elsewhere."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from penux_bench.data.audit.patients import KeyInDoubt, find_group, key_codes, patient_keys
from penux_bench.data.audit.predictors import find_identifiers
from penux_bench.data.audit.unnamed_keys import check_unnamed_keys
from penux_bench.data.files.reading import read_table
from penux_bench.data.outcome import code_outcome
from penux_bench.data.roles import Declared, declare
from penux_bench.errors import InputError, suggestion
from penux_bench.phrases import counted
from penux_bench.plugin_api.metric import Metric
from penux_bench.plugin_api.registry import discover
from penux_bench.settings.experiment import validated
from penux_bench.stats.predictions import Predictions
from penux_bench.stats.summary import summarise
from penux_bench.stats.variance import FEWEST_EVENTS

SETTINGS = ("outcome", "positive", "group", "missing", "sheet", "header_row", "encoding", "decimal")
Thresholds = float | str | Sequence[float | str]


@dataclass(frozen=True)
class Scored:
    tables: dict[str, pd.DataFrame]
    cautions: list[str]


def score(
    source: str | Path | pd.DataFrame,
    *,
    score: str | Sequence[str],
    threshold: Thresholds,
    independent: bool = False,
    plugins: Iterable[object] = (),
    **settings: Any,
) -> pd.DataFrame:
    """One leaderboard row for each `score` column. An alert is a score at or above `threshold`.

    `threshold` is one number, or one for each score. `settings` are `outcome`, `positive`,
    `group`, `missing`, and those that say how a file is saved. A patient key that repeats is found
    and allowed for, unless `independent` is true.
    """
    scored = score_tables(source, score, threshold, settings, plugins, independent=independent)
    for caution in scored.cautions:
        warnings.warn(caution, stacklevel=2)
    return scored.tables["leaderboard"]


def score_tables(
    source: str | Path | pd.DataFrame,
    columns: str | Sequence[str],
    threshold: Thresholds,
    settings: dict[str, Any],
    plugins: Iterable[object] = (),
    *,
    independent: bool = False,
) -> Scored:
    declared, positive = _read(source, columns, settings)
    names, outcome = declared.scores, declared.outcome
    cuts = _cuts(threshold, len(names))
    y = code_outcome(declared.table, outcome, positive, missing_codes=declared.codes(outcome)).y
    values = np.array([_numbers(declared, name) for name in names])
    rows = np.flatnonzero(~np.isnan(y) & ~np.isnan(values).any(axis=0))
    if len(np.unique(y[rows])) < 2:
        raise InputError("The rows that have a score must hold both an event and a non-event.")
    patient, cautions = _patients(declared, rows, independent)
    if left_out := len(y) - len(rows):
        cautions.append(f"Left out {counted(left_out, 'row')} with no outcome or no score.")
    predictions = Predictions()
    for name, risk, cut in zip(names, values, cuts, strict=True):
        predictions.add(name, rows, y[rows], risk[rows], cut)
    blank = dict.fromkeys(("imbalance", "selector", "features", "reason"), "")
    pipelines = {"pipeline": names, "model": names, "kind": "score", "status": "ok"} | blank
    tables = summarise(
        predictions.table(),
        patient=pd.Series(patient, rows),
        pipelines=pd.DataFrame(pipelines),
        metrics=discover(plugins).all(Metric),
        reference=names[0],
        test_share=0.0,
        subgroups=pd.DataFrame(),
        target_sensitivity=None,
        predictors=0,
        seed=0,
    )
    return Scored(tables, cautions + _doubts(tables))


def _read(
    source: str | Path | pd.DataFrame, columns: str | Sequence[str], settings: dict[str, Any]
) -> tuple[Declared, tuple[str, ...]]:
    if unknown := sorted(set(settings) - set(SETTINGS)):
        raise InputError(f"score has no setting {unknown[0]!r}.{suggestion(unknown[0], SETTINGS)}")
    given = validated(settings | {"scores": columns})
    if not given.scores:
        raise InputError("Name the column of predictions with --score.")
    if not isinstance(source, pd.DataFrame):
        if not isinstance(source, str | Path) or not Path(source).expanduser().is_file():
            raise InputError(f"{str(source)[:200]!r} is not a file or a DataFrame.")
        source = Path(source).expanduser()
    return declare(read_table(source, given, expected=given.scores), given), given.positive


def _cuts(threshold: Thresholds, scores: int) -> np.ndarray:
    try:
        cuts = np.array(threshold, dtype=float).ravel()
    except (TypeError, ValueError):
        cuts = np.array([np.nan])
    if not np.isfinite(cuts).all():
        raise InputError(
            "--threshold must be a number that was fixed beforehand, such as 0.2. "
            "One chosen on these same rows would flatter the score."
        )
    if len(cuts) not in (1, scores):
        raise InputError(f"Give one --threshold, or one for each --score; there are {len(cuts)}.")
    return np.broadcast_to(cuts, scores)


def _numbers(declared: Declared, name: str) -> np.ndarray:
    variable = declared.variable(name)
    if variable.kind != "number" or variable.problem:
        raise InputError(f"--score: {name!r} must hold only numbers, higher for higher risk.")
    return variable.values


def _patients(
    declared: Declared, rows: np.ndarray, independent: bool
) -> tuple[np.ndarray, list[str]]:
    def codes(key: str | None) -> np.ndarray:
        if key is None:
            return np.arange(len(rows))
        return key_codes(patient_keys(declared.table, key, declared.codes(key)).iloc[rows])

    group = declared.splitting.get("group")
    if group and independent:
        raise InputError("--group and --independent contradict each other. Give one of them.")
    if group or independent:
        return codes(group), []
    try:
        group = find_group(declared.table, find_identifiers(declared), ())
        patient = codes(group)
        check_unnamed_keys(declared, rows, patient, group_is_named=False)
    except KeyInDoubt as error:
        # The audit's other way out, --drop or --keep, is about predictors, and there are none.
        raise InputError(
            f"{error.doubt} If each row is a different patient, use --independent."
        ) from None
    if (patients := patient.max() + 1) == len(rows):
        return patient, []
    return patient, [
        f"Took {group!r} as the patient key: {len(rows):,} rows come from "
        f"{counted(patients, 'patient')}, and the intervals allow for that. Name another key with "
        "--group, or use --independent if each row is a different patient."
    ]


def _doubts(tables: dict[str, pd.DataFrame]) -> list[str]:
    doubts = []
    if tables["overview"]["exploratory"].item():
        doubts.append(f"Exploratory: fewer than {FEWEST_EVENTS} patients have the rarer outcome.")
    board, confusion = tables["leaderboard"], tables["confusion"]
    for name in board["pipeline"][board["auc_high"] < 0.5]:
        doubts.append(f"{name!r} is lower in events. Check its direction, and --positive.")
    for name in confusion["pipeline"][confusion["alerts_per_100"].isin([0, 100])]:
        doubts.append(
            f"Every {name!r} is on one side of the threshold. Check that their scales agree."
        )
    return doubts
