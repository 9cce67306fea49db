"""A cohort in which one patient with many rows has a word of their own in each kind of cell."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

TEXT_COLUMNS = ["Patient", "Nombre", "cause", "flag", "ward", "hospital", "diagnosis", "remark"]
EXTREME = 987654.0
SETTINGS = {
    "outcome": "severe",
    "positive": "yes",
    "group": "Patient",
    "site": "hospital",
    "subgroups": ["ward", "cause", "crp"],
    "subtype": "diagnosis",
    "keep": ["Nombre"],
    "imbalance": "none",
    "trials": 1,
    "jobs": 1,
}


def planted(seed):
    """The table, and the words."""
    rng = np.random.default_rng(seed)
    patients, own = 150, int(rng.integers(25, 70))
    who = np.append(np.zeros(own, int), rng.integers(1, patients, 260))

    def by_patient(*labels):
        return rng.choice(labels, patients)[who]

    crp = rng.lognormal(3.5, 0.6, len(who)).round(1)
    table = pd.DataFrame(
        {
            "Patient": [f"K{seed}x{each:04}" for each in who],
            "Nombre": by_patient(*(f"group {letter}" for letter in "abcdefg")),
            "crp": crp,
            "calcium": rng.normal(2.2, 0.2, len(who)).round(2),
            "cause": by_patient("biliary", "alcohol", "other"),
            "flag": "no",
            "ward": by_patient("east", "west"),
            "hospital": by_patient("north", "south"),
            "diagnosis": by_patient("acute", "chronic"),
            "remark": [f"seen on day {day} of the stay by the team" for day in range(len(who))],
            "severe": np.where(rng.logistic(size=len(who)) < np.log(crp) * 2 - 8, "yes", "no"),
        }
    ).astype({"flag": object, "severe": object})
    words = ["".join(rng.choice(list("qxzjvkw"), 9)) for _ in range(len(TEXT_COLUMNS) + 1)]
    for column, word in zip(TEXT_COLUMNS, words, strict=False):
        table.loc[: own - 1, column] = word
    table.loc[: own - 1, "severe"] = rng.permuted(np.resize(["yes", words[-1], None], own))
    table.loc[: own - 1, "crp"] = EXTREME
    return table.sample(frac=1, random_state=seed, ignore_index=True), words


def admissions(who, seed=0):
    """No column is named as a key. `qzx` is in every name, and in patient 0's cause."""
    rng, people = np.random.default_rng(seed), who.max() + 1
    names = np.array([f"Qzx{''.join(rng.choice(list('abcdefgh'), 9))} Li" for _ in range(people)])
    cause = np.where(who, rng.choice(["biliary", "alcohol"], people)[who], "qzxcause")
    crp = rng.lognormal(3.5, 0.6, len(who)).round(1)
    severe = rng.logistic(size=len(who)) < 2 * np.log(crp) - 7.5
    severe = np.where(who, severe, np.arange(len(who)) % 2)
    age = rng.integers(20, 90, people)[who]
    return pd.DataFrame(
        {"Nombre": names[who], "age": age, "crp": crp, "cause": cause, "severe": severe}
    )


def shared_text(*folders):
    """Every file outside private/, by path, as text. A PNG is drawn from the SVG beside it."""
    found = {}
    for file in (f for folder in folders for f in Path(folder).rglob("*")):
        if not file.is_file() or "private" in file.parts or file.suffix == ".png":
            continue
        if file.suffix == ".parquet":
            found[file] = pd.read_parquet(file).to_csv()
        elif file.suffix == ".docx":
            with zipfile.ZipFile(file) as package:
                parts = (name for name in package.namelist() if not name.endswith(".png"))
                found[file] = "".join(package.read(name).decode() for name in parts)
        else:
            found[file] = file.read_text("utf-8")
    return found


def leaks(words, *folders):
    texts = {file: text.lower() for file, text in shared_text(*folders).items()}
    assert len(texts) > 20
    # Not as the later digits of another number.
    patterns = {
        word: re.compile(rf"{re.escape(word)}(?<![\d.]{re.escape(word)})") for word in words
    }
    return [(w, str(f)) for f, text in texts.items() for w in words if patterns[w].search(text)]
