"""How a run set its threshold, recalibrated, blended and ranked, in its plugins' own words."""

from penux_bench.results.decision_facts import MetricFacts, PluginFacts
from penux_bench.results.run import Run
from penux_bench.settings.threshold import FIXED
from penux_leaderboard.wording import percent

INNER = "inner out-of-fold predictions"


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


def direction(metric: MetricFacts) -> str:
    ideal = metric["ideal"]
    return "higher is better" if ideal is None else f"nearer {ideal:g} is better"
