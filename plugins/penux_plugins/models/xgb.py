"""XGBoost's booster, without the check of column names that it makes for each tree."""

from typing import Any

from xgboost import Booster


class UnnamedBooster(Booster):
    def _assign_dmatrix_features(self, data: Any) -> None:
        """Prepared rows have no names."""
