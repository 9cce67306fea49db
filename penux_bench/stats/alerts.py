"""What happened at the locked threshold: confusion counts, each class, the target sensitivity."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from penux_bench.stats.curves import ratio
from penux_bench.stats.proportions import alert_share
from penux_bench.stats.sample import Predicted, Sample
from penux_bench.stats.sample_size import certified_sensitivity, events_to_certify


def confusion_table(sample: Sample, predicted: Mapping[str, Predicted]) -> pd.DataFrame:
    rows = []
    for name, one in predicted.items():
        tn, fp, fn, tp = np.bincount(2 * sample.y + one.alert, minlength=4) * sample.weight
        locked = np.quantile(one.locked(sample), [0.5, 0, 1])
        rows.append((name, tp, fp, fn, tn, 100 * one.alert.mean(), *locked))
    counts = ["pipeline", "tp", "fp", "fn", "tn", "alerts_per_100"]
    return pd.DataFrame(rows, columns=[*counts, "threshold", "threshold_min", "threshold_max"])


def class_table(confusion: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for name, tp, fp, fn, tn in confusion[["pipeline", "tp", "fp", "fn", "tn"]].to_numpy():
        for label, right, extra, missed in (("event", tp, fp, fn), ("non-event", tn, fn, fp)):
            shares = ratio(right, right + np.array([extra, missed, (extra + missed) / 2]))
            rows.append((name, label, *shares, round(right + missed)))
    return pd.DataFrame(rows, columns=["pipeline", "class", "precision", "recall", "f1", "n"])


def target_table(
    sample: Sample, predicted: Mapping[str, Predicted], target: float | None
) -> pd.DataFrame:
    if target is None or not sample.events:
        return pd.DataFrame(columns=["pipeline"])
    # A patient's admissions are not independent trials, so each patient counts once.
    patients = sample.class_patients[0]
    folds = [part for part in sample.splits if sample.event[part].any()]
    rows = []
    for name, one in predicted.items():
        achieved = alert_share(lambda event, alert: (event & alert, event), sample, one)
        by_fold = np.array([one.alert[part][sample.event[part]].mean() for part in folds])
        size = min(achieved.size, patients)
        certified = certified_sensitivity(achieved.value * size, size)
        rows.append(
            {"pipeline": name, "target": target}
            | achieved.estimate().columns("achieved")
            | {
                "worst_fold": by_fold.min(),
                "folds_met": int((by_fold >= target - 1e-12).sum()),
                "folds": len(folds),
                "events": sample.events,
                "missed": (1 - achieved.value) * sample.events,
                "certified": certified,
                "is_certified": certified >= target,
                "certifiable": certified_sensitivity(patients, patients),
                "events_needed": events_to_certify(target),
            }
        )
    return pd.DataFrame(rows)
