"""Which libraries have changed since a model was pickled."""

import platform
from collections.abc import Mapping
from importlib import metadata

# These have no part in a fitted model.
BYSTANDERS = {"charset-normalizer", "click", "filelock", "jinja2", "plotly", "pluggy", "rich"}
BYSTANDERS |= {"optuna", "pyarrow", "pydantic", "python-calamine", "shap", "statsmodels"}
BYSTANDERS |= {"platformdirs", "python-docx", "vl-convert-python"}


def changes_since(versions: Mapping[str, str]) -> list[str]:
    changes = []
    for name, then in versions.items():
        if name == "python":
            then, now = (v.rpartition(".")[0] for v in (then, platform.python_version()))
        else:
            now = next((found.version for found in metadata.distributions(name=name)), "none")
        if name not in BYSTANDERS and then != now:
            changes.append(f"{name} was {then} and is now {now}")
    return changes
