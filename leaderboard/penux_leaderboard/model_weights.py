"""What `model-weights.json` holds."""

import json
from typing import Any

from penux_bench.results.run import Run


def model_weights(run: Run) -> dict[str, Any]:
    """The best boosted model on development rows, with any others under `other_models`."""
    gain = run.tables["gain"]
    models = json.loads(run.tables["gain_models"].to_json(orient="records", double_precision=15))
    for model in models:
        own = gain[gain["pipeline"] == model["pipeline"]]
        model["features"] = own.drop(columns="pipeline").to_dict("records")
    about = {"use": "Research use only", "simulated": run.is_simulated}
    return about | models[0] | {"other_models": models[1:]}
