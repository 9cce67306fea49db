"""Settings are stored as JSON, but a model's own may be any object. These go there and back."""

import json
import re
from typing import Any

import numpy as np

from penux_bench.plugin_api.model import Model, Params


def _named(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else re.sub(r" at 0x\w+", "", repr(value))


def stored(value: Any) -> Any:
    return json.loads(json.dumps(value, default=_named, skipkeys=True))


def restored(model: Model, params: Params) -> Params:
    """Each stored value gives way to the model's own object that it stands for."""

    def own(name: str, value: Any) -> Any:
        span = model.space.get(name)
        options = [model.defaults[name]] if name in model.defaults else []
        options += getattr(span, "choices", ())
        options += model.path.values if model.path and model.path.name == name else ()
        text = json.dumps(stored(value))
        return next((option for option in options if json.dumps(stored(option)) == text), value)

    return {name: own(name, value) for name, value in params.items()}
