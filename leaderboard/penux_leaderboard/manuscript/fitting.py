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


def _alike(
    facts: dict[str, ModelFacts], words: Callable[[ModelFacts], str | None]
) -> dict[str, str]:
    """Each treatment, with the models that had it."""
    alike: dict[str, list[str]] = {}
    for name, own in facts.items():
        if text := words(own):
            alike.setdefault(text, []).append(phrase(name, own["title"]))
    return {text: listed_in_full(titles) for text, titles in alike.items()}


def _by_model(facts: dict[str, ModelFacts], words: Callable[[ModelFacts], str | None]) -> str:
    return "; and ".join(f"{text} for {models}" for text, models in _alike(facts, words).items())


def transforms(run: Run) -> Iterator[str]:
    columns, facts = run.manifest["audit"]["columns"], _facts(run)
    kinds = {column["kind"] for column in columns if column["role"] == "predictor"}
    if facts:
        how = _by_model(facts, lambda own: SCALINGS.get(own["scaling"] or ""))
    else:
        stated = run.manifest["settings"]["scaling"]
        how = SCALINGS.get(stated, "scaled or transformed as each model requires")
    if how and (kinds - {"category"} or run.manifest["plan"].get("images")):
        yield f"Continuous predictors were {how}."
    if how and "category" in kinds:
        yield "Categorical predictors were one-hot encoded."
    raw = "left as recorded, with any missing values and labels,"
    if whose := _by_model(facts, lambda own: raw if own.get("takes_table") else None):
        yield f"Predictors were {whose}."


def _search(own: ModelFacts) -> str | None:
    trials, path = count(own["trials"], "trial"), f"preset values of {own['path']}"
    searches = {
        "tpe": f"{trials} (after the first {own['trials_before_tpe']}, from Optuna’s TPE sampler)",
        "random": f"{trials} of random search",
        "grid": f"{trials} of grid search",
    }
    if search := searches.get(own["sampler"] or ""):
        return f"{search}{f', each over {path}' * bool(own['path'])}"
    return own["path"] and f"a search over {path}"


def tuned_models(run: Run) -> set[str]:
    spaces, facts = run.tables.get("spaces"), _facts(run)
    tuned = set() if spaces is None else set(spaces["model"][spaces["searched"]]) & set(labels(run))
    return {name for name in tuned if not facts or _search(facts[name])}


def tuning_aim(run: Run) -> str:
    goal = run.decisions["tune_by"]
    return "chiefly for AUC" if goal["name"] == AUC else f"for {goal['label']} ({direction(goal)})"


def tuning(run: Run) -> Iterator[str]:
    settings, facts, tuned = run.manifest["settings"], _facts(run), tuned_models(run)
    names = labels(run) | {name: phrase(name, own["title"]) for name, own in facts.items()}
    itself = {name for name, own in facts.items() if own.get("tunes_itself")}
    if itself:
        searchers = listed_in_full([names[name] for name in names if name in itself])
        yield f"Within each training set, {searchers} chose settings by a search of their own."
    if fixed := [label for name, label in names.items() if name not in tuned | itself]:
        yield f"The hyperparameters of {listed_in_full(fixed)} were fixed in advance."
    if tuned:
        subject = "Those of the other methods" if fixed or itself - tuned else "Hyperparameters"
        trials, how = run.manifest["plan"]["trials"], ""
        if trials is None or not facts:
            how = f", with up to {count(trials, 'trial')} each" if trials else ", by grid search"
        yield f"{subject} were tuned on the inner folds, {tuning_aim(run)}{how}."
        for search, models in _alike({} if how else facts, _search).items():
            yield f"For {models}, we used {search}."
    raced = [own for own in facts.values() if own["sampler"] and own["trials"] > 1]
    if any(own["starts_from_defaults"] for own in raced):
        by_auc = run.decisions["tune_by"]["name"] == AUC
        lead = ", which were kept unless another trial was clearly ahead" * by_auc
        yield f"The first trial used the default settings{lead}."
    if raced and settings["prune"]:
        yield "A trial that fell behind was stopped early."
    if refits := _by_model(facts, lambda own: own["refit"]):
        yield f"After tuning, the models were fitted with {refits}."
