"""How a run set its threshold, recalibrated, blended and ranked, in sentences."""

from collections.abc import Sequence
from math import ceil, log

from penux_bench.results.decision_facts import MetricFacts, PluginFacts
from penux_bench.results.run import Run
from penux_bench.settings.threshold import FIXED
from penux_bench.stats.comparisons import HOLM, MAX_T
from penux_leaderboard.wording import listed_in_full, percent, phrase

INNER = "inner out-of-fold predictions"
CORRECTIONS = {
    MAX_T: "the step-down max-T method, which uses the correlation between pipelines",
    HOLM: "Holm’s method",
}
# The built-in plugins as a paper describes them. Any other is named, with its own description.
RULES = {
    "prevalence": "as the prevalence of the outcome, where Youden’s index is highest for "
    "calibrated risks (or as the mean predicted risk, if the two were far apart)",
    "youden": "as the risk that maximised the sum of sensitivity and specificity (Youden’s index)",
    "sensitivity": "as a kernel-smoothed quantile of the risks of patients with the outcome",
    "empirical_sensitivity": "as high as possible",
}
CALIBRATORS = {"logistic": "by Platt scaling (a logistic slope and intercept)"}
BLENDERS = {
    "shrunk": "to lower the log loss; they were non-negative, and shrunk towards prior weights "
    "that the software fixes for each method",
    "votes": "by greedy selection, which starts from the best models and adds whichever most "
    "lowers the log loss",
}


def _how(plugin: PluginFacts, known: dict[str, str], values: Sequence[float] = ()) -> str:
    name, about = plugin["name"], plugin["about"].strip()
    at = f" at {listed_in_full(f'{value:g}' for value in values)}" * bool(values)
    described = f" ({phrase(name, about)})" * bool(about)
    return known.get(name) or f"by the {name.replace('_', ' ')} method{at}{described}"


def threshold_kind(run: Run) -> str:
    """A threshold is `fixed` by the user, or `locked` on training rows."""
    return "fixed" if run.decisions["threshold"]["fixed"] else "locked"


def threshold_rule(run: Run) -> str:
    rule = run.decisions["threshold"]
    how = _how(rule, RULES, rule["values"])
    if rule["fixed"]:
        # A rule's number need not be the threshold itself, so this is read from the results.
        used = run.tables.get("confusion")
        at = "" if used is None else f" at a risk of {percent(used['threshold'].iloc[0], 1)}"
        # Only they know whether they chose it before they saw any result.
        return f"The authors fixed the alert threshold{at}{f', {how}' * (rule['name'] != FIXED)}."
    target = rule["target_sensitivity"]
    aim = f"to reach a sensitivity ≥ {target:g}" if target else ""
    if assurance := rule.get("assurance"):
        aim += f" in new patients with {percent(assurance)} assurance"
        if needed := events_for_assurance(run):
            aim += f" (a nominal figure, since it takes {needed:,} events to support it)"
    return f"The alert threshold was set before testing, on {INNER}, {how}{f', {aim}' * bool(aim)}."


def threshold_source(run: Run) -> str:
    if threshold_kind(run) == "fixed":
        return "The threshold was fixed by the authors."
    return "Thresholds were chosen on training data, never on the patients who were scored."


def recalibration(run: Run) -> str:
    calibrator = run.decisions["calibrator"]
    how = f"{_how(calibrator, CALIBRATORS)}, fitted to {INNER} at the natural prevalence"
    if calibrator["probabilities"]:
        return f"Predicted risks were recalibrated {how}."
    return (
        "Predicted probabilities were not recalibrated; where a model gives only a score, this "
        f"was converted to a risk {how}."
    )


def blending(run: Run) -> str:
    blender = run.decisions["blender"]
    averaged = "risks" if blender["scale"] == "risk" else "log-odds"
    return (
        f"The blend was a weighted mean of the {averaged} that several models predicted. Its "
        f"weights were chosen on {INNER} {_how(blender, BLENDERS)}."
    )


def main_test(run: Run) -> str:
    """Only the author knows whether they named their reference before they saw any result."""
    return "primary" if run.manifest["settings"].get("reference") else "prespecified"


def events_for_assurance(run: Run) -> int | None:
    """Wilks's minimum, if the run asked for an assurance and has fewer events."""
    rule = run.decisions["threshold"]
    if not (assurance := rule.get("assurance")) or not (target := rule["target_sensitivity"]):
        return None
    first, *others = run.manifest["plan"]["folds"]
    # With several folds, the locked model learns from the tested rows too.
    events = first["training_events"] + first["test_events"] * bool(others)
    needed = ceil(log(1 - assurance) / log(target))
    return needed if events < needed else None


def multiplicity(run: Run, model: str = "the recommended model") -> str:
    """How the paired differences in AUC allowed for their number."""
    if (table := run.tables.get("comparisons")) is None:
        return ""
    is_planned = (table["prespecified"] & (table["against"] == "reference")).any()
    planned = f"The comparison of {model} with the reference was the {main_test(run)} test"
    said = [f"{planned}, and needed no correction."] * bool(is_planned)
    said += [
        f"{'The other' if said else 'The'} tests were corrected for multiplicity by {words}."
        for name, words in CORRECTIONS.items()
        if (table["correction"] == name).any()
    ]
    said = said or ["There was one test, which needed no correction."]
    return " ".join(filter(None, [*said, score_gaps(run)]))


def score_gaps(*runs: Run | None) -> str:
    if not any(run and "recorded_rows" in run.tables.get("comparisons", ()) for run in runs):
        return ""
    return (
        "A clinical score was compared only where it was recorded. Its own figures cover all "
        "records, with its gaps filled by the training median, which can make it look worse."
    )


def direction(metric: MetricFacts) -> str:
    ideal = metric["ideal"]
    return "higher is better" if ideal is None else f"nearer {ideal:g} is better"
