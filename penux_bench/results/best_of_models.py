"""Which pipeline stands for each model, on the page, in the paper and in a notebook."""

import pandas as pd


def best_of_models(tables: dict[str, pd.DataFrame]) -> set[str]:
    """As the inner folds chose or, where the run did not record that, by rank."""
    if "best_of_model" in (tuned := tables.get("hyperparameters", pd.DataFrame())):
        return set(tuned["pipeline"][tuned["best_of_model"]])
    board = tables["leaderboard"]
    return set(board[board["kind"] == "model"].drop_duplicates("model")["pipeline"])
