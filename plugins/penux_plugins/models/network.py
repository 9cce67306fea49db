"""scikit-learn's network, with its steps in single precision and without their checks."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.neural_network import MLPClassifier


class Network(MLPClassifier):
    def _loss_grad_lbfgs(self, packed: np.ndarray, X: np.ndarray, *rest: Any) -> Any:
        """The same loss and gradient, written out for one layer of ReLUs."""
        if self.n_layers_ != 3 or self.activation != "relu":
            return super()._loss_grad_lbfgs(packed, X, *rest)
        y, weights, single = rest[0][:, 0], rest[1], packed.astype(np.float32)
        columns, width = self.coefs_[0].shape
        edge, last = columns * width, (columns + 1) * width
        inner, outer = single[:edge].reshape(columns, width), single[edge:last]
        hidden = inner.T @ X.T
        hidden += single[last:-1, None]
        active = hidden > 0
        hidden *= active
        margin = (outer @ hidden).astype(float) + packed[-1]
        risk, share = expit(margin), np.ones(len(y)) if weights is None else weights
        losses = np.maximum(margin, 0) - y * margin - np.log(np.maximum(risk, 1 - risk))
        error = ((risk - y) * share).astype(np.float32)
        blame = active * error
        slopes = (X.T @ blame.T * outer).ravel(), hidden @ error, blame.sum(axis=1) * outer
        gradient = np.concatenate([*slopes, [error.sum()]], dtype=float)
        gradient[:last] += self.alpha * packed[:last]
        loss = losses @ share + self.alpha / 2 * (packed[:last] @ packed[:last])
        return loss / share.sum(), gradient / share.sum()
