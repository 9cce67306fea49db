"""A study whose images are tiny arrays, with plugins that need no imaging library."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from penux_bench import Extractor, Model


def read(files):
    return np.load(files.image) * files.pixel_size


def measure(image, weights):
    return np.array([image.mean(), image.std()])


def columns():
    return ["mean", "sd"]


class Joined:
    def __init__(self, params, seed):
        self.inner = LogisticRegression()

    def features(self, examples):
        return np.column_stack([examples.images.reshape(len(examples.X), -1), examples.X])

    def train(self, examples, y, weights):
        self.inner.fit(self.features(examples), y)
        yield {"stage": "all", "loss": 0.5, "accuracy": 0.5}

    def predict_proba(self, examples):
        return self.inner.predict_proba(self.features(examples))


PLUGINS = [
    Extractor("toy", read, measure, columns),
    Model("joined", Joined, images="toy", with_table=True),
]
SETTINGS = {"outcome": "y", "image": "scan", "pixel_size": "mm", "extractors": "toy", "jobs": 1}
SETTINGS |= {"models": "logistic,joined", "preset": "quick", "explain": False, "plugins": PLUGINS}


def study(folder, seed, rows=80):
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    y = (np.arange(rows) % 3 == 0).astype(int)
    for row, event in enumerate(y):
        np.save(folder / f"{row}.npy", rng.normal(0.4 * event, 1, (2, 2)))
    table = {
        "scan": [f"{row}.npy" for row in range(rows)],
        "mm": rng.choice([0.8, 1.0, 1.1], rows),
        "crp": rng.normal(y, 1).round(3),
        "sex": rng.choice(["F", "M"], rows),
        "y": y,
    }
    pd.DataFrame(table).to_csv(folder / "cohort.csv", index=False)
    return folder / "cohort.csv"
