"""TabICL's classifier, with weights that come as bytes and so name no path."""

import io

import torch
from tabicl import TabICLClassifier
from tabicl._model.tabicl import TabICL

from penux_bench import Weights


class InContext(TabICLClassifier):
    weights: Weights

    def _load_model(self) -> None:
        """The library calls this to fit, and again when it is unpickled."""
        # With `weights_only`, the file cannot run code.
        saved = torch.load(io.BytesIO(self.weights.content.tobytes()), "cpu", weights_only=True)
        self.model_ = TabICL(**saved["config"])
        self.model_.load_state_dict(saved["state_dict"])
        self.model_.eval()
