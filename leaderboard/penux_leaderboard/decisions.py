"""How a run set its threshold, recalibrated, blended and ranked, in its plugins' own words."""

from math import ceil, log

from penux_bench.results.decision_facts import MetricFacts, PluginFacts
from penux_bench.results.run import Run
from penux_bench.settings.threshold import FIXED
from penux_bench.stats.comparisons import HOLM, MAX_T
from penux_leaderboard.wording import percent

INNER = "inner out-of-fold predictions"
CORRECTIONS = {
    MAX_T: "the step-down max-T method, which uses the correlation between pipelines",
    HOLM: "Holm’s method",
}


def _own_words(plugin: PluginFacts) -> str:
    """The plugin's name and its `about`, to end a sentence."""
    about = plugin["about"].strip().rstrip(".")
    return f"“{plugin['name']}”: {about}." if about else f"“{plugin['name']}”."


def threshold_kind(run: Run) -> str:
    """A threshold is `fixed` in advance, or `locked` on training rows."""
    return "fixed" if run.decisions["threshold"]["fixed"] else "locked"


def threshold_rule(run: Run) -> str:
    rule = run.decisions["threshold"]
    written = ":".join([rule["name"], *(f"{value:g}" for value in rule["values"])])
    named = f"by the rule {_own_words({'name': written, 'about': rule['about']})}"
    if rule["fixed"]:
        # A rule's number need not be the threshold itself, so this is read from the results.
        used = run.tables.get("confusion")
        at = "" if used is None else f" at a risk of {percent(used['threshold'].iloc[0], 1)},"
        is_bare = rule["name"] == FIXED
        return "The alert threshold was fixed in advance" + (
            f"{at.rstrip(',')}." if is_bare else f"{at} {named}"
        )
    target = rule["target_sensitivity"]
    aim = f", to reach a sensitivity ≥ {target:g}" if target else ""
    if assurance := rule.get("assurance"):
        aim += f" in new patients with {percent(assurance)} assurance"
        if needed := events_for_assurance(run):
            aim += f" (a nominal figure, since it takes {needed:,} events to support it)"
    return f"The alert threshold was locked before testing, on {INNER}{aim}, {named}"


def recalibration(run: Run) -> str:
    calibrator = run.decisions["calibrator"]
    how = f"on {INNER}, at the natural prevalence, by the calibrator {_own_words(calibrator)}"
    if calibrator["probabilities"]:
        return f"Risks were recalibrated {how}"
    return f"Probabilities were not recalibrated; any model's score was made a risk {how}"


def blending(run: Run) -> str:
    blender = run.decisions["blender"]
    averaged = "risks" if blender["scale"] == "risk" else "log-odds"
    return (
        f"The ensemble was a weighted mean of several models' {averaged}, with shares set on "
        f"{INNER} by the blender {_own_words(blender)}"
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


def multiplicity(run: Run) -> str:
    """How the paired differences in AUC allowed for their number."""
    if (table := run.tables.get("comparisons")) is None:
        return ""
    planned = table[table["prespecified"] & (table["against"] == "reference")]
    said = [
        f"The test of {name} against {baseline} was {main_test(run)}, and needed no correction."
        for name, baseline in planned[["pipeline", "baseline"]].to_numpy()
    ]
    said += [
        f"{'The other' if said else 'The'} tests were corrected for their number by {words}."
        for name, words in CORRECTIONS.items()
        if (table["correction"] == name).any()
    ]
    said = said or ["There was one test, which needed no correction."]
    if "recorded_rows" in table:
        said.append("A clinical score was compared only on the rows where it was recorded.")
    return " ".join(said)


def direction(metric: MetricFacts) -> str:
    ideal = metric["ideal"]
    return "higher is better" if ideal is None else f"nearer {ideal:g} is better"
