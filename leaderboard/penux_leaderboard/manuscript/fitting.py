"""What was done for each model, in sentences: its transform, its tuning and its refit."""

from collections.abc import Callable, Iterator

from penux_bench.plugin_api.metric import AUC
from penux_bench.results.manifest import ModelFacts
from penux_bench.results.run import Run
from penux_leaderboard.decisions import direction
from penux_leaderboard.wording import count, first_words, listed_in_full, phrase

SCALINGS = {
    "standard": "standardised",
    "robust": "centred on their medians, divided by a robust SD, arcsinh-transformed and "
    "standardised",
    "zero-one": "scaled to [0, 1]",
    "symmetric": "scaled to [−1, 1]",
    "none": "left unscaled",
}


def finished(run: Run, column: str) -> list[str]:
    board = run.leaderboard
    return sorted(set(board[column][(board["status"] == "ok") & (board["kind"] == "model")]))


def descriptions(run: Run) -> dict[str, str]:
    """Of every model in the plan."""
    plan = run.manifest["plan"]
    if "model_facts" in plan:
        return plan["models"]
    # Such a run recorded how the defaults fit a model, even where a space replaced them.
    return {
        name: f"{name} with stated settings" if name in run.manifest["settings"]["spaces"] else text
        for name, text in plan["models"].items()
    }


def labels(run: Run) -> dict[str, str]:
    """The models that finished."""
    models = finished(run, "model")
    return {name: phrase(name, text) for name, text in descriptions(run).items() if name in models}


def _facts(run: Run) -> dict[str, ModelFacts]:
    """Empty for a run that recorded none."""
    recorded = run.manifest["plan"].get("model_facts", {})
    facts = {name: recorded[name] for name in labels(run) if name in recorded}
    # The list of models describes each in full, so later sentences can be brief.
    brief = {name: first_words(own["title"]) for name, own in facts.items()}
    if len(set(brief.values())) < len(brief):
        return facts
    return {name: own | {"title": brief[name]} for name, own in facts.items()}


def _by_model(facts: dict[str, ModelFacts], words: Callable[[ModelFacts], str | None]) -> str:
    """Models that were treated alike share a clause."""
    alike: dict[str, list[str]] = {}
    for name, own in facts.items():
        if text := words(own):
            alike.setdefault(text, []).append(phrase(name, own["title"]))
    return "; ".join(f"{text} for {listed_in_full(titles)}" for text, titles in alike.items())


def transforms(run: Run) -> Iterator[str]:
    columns, facts = run.manifest["audit"]["columns"], _facts(run)
    kinds = {column["kind"] for column in columns if column["role"] == "predictor"}
    if facts:
        how = _by_model(facts, lambda own: SCALINGS.get(own["scaling"] or ""))
    else:
        stated = run.manifest["settings"]["scaling"]
        how = SCALINGS.get(stated, "scaled or transformed as each model requires")
    if how and (kinds - {"category"} or run.manifest["plan"].get("images")):
        yield f"Numbers were {how}."
    if how and "category" in kinds:
        yield "Categories were one-hot encoded."
    raw = "left as recorded, with any gaps and labels,"
    if whose := _by_model(facts, lambda own: raw if own.get("takes_table") else None):
        yield f"Predictors were {whose}."


def _search(own: ModelFacts) -> str | None:
    trials, path = count(own["trials"], "trial"), f"set values of {own['path']}"
    searches = {
        "tpe": f"{trials} (after the first {own['trials_before_tpe']}, from Optuna's TPE sampler)",
        "random": f"{trials} of random search",
        "grid": f"{trials} of grid search",
    }
    if search := searches.get(own["sampler"] or ""):
        return f"by {search}{f', each over {path},' * bool(own['path'])}"
    return own["path"] and f"over {path} alone"


def tuning(run: Run) -> Iterator[str]:
    settings, facts, names = run.manifest["settings"], _facts(run), labels(run)
    goal = run.decisions["tune_by"]
    by_auc = goal["name"] == AUC
    spaces, trials = run.tables.get("spaces"), run.manifest["plan"]["trials"]
    tuned = set() if spaces is None else set(spaces["model"][spaces["searched"]]) & set(names)
    if facts:
        names = {name: phrase(name, own["title"]) for name, own in facts.items()}
        tuned = {name for name in tuned if _search(facts[name])}
    if trials is None:
        how = ", by grid search"
    elif facts:
        how = f": {_by_model(facts, _search)}"
    else:
        how = f", with up to {count(trials, 'trial')} each"
    itself = {name for name, own in facts.items() if own.get("tunes_itself")}
    if itself:
        searchers = listed_in_full([names[name] for name in names if name in itself])
        yield f"Within each training set, {searchers} chose settings by a search of their own."
    if fixed := [label for name, label in names.items() if name not in tuned | itself]:
        yield f"The hyperparameters of {listed_in_full(fixed)} were fixed in advance."
    if tuned:
        subject = "The others" if fixed or itself - tuned else "Hyperparameters"
        aim = "chiefly for AUC" if by_auc else f"for {goal['label']} ({direction(goal)})"
        yield f"{subject} were tuned on the inner folds, {aim}{how}."
    raced = [own for own in facts.values() if own["sampler"] and own["trials"] > 1]
    if any(own["starts_from_defaults"] for own in raced):
        lead = ", kept unless another was clearly ahead" * by_auc
        yield f"The first trial was the default settings{lead}."
    if raced and settings["prune"]:
        yield "A trial that fell behind was stopped early."
    if refits := _by_model(facts, lambda own: own["refit"]):
        yield f"The fits that were tested and locked then used {refits}."
