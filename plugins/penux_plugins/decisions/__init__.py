"""The built-in threshold rules, calibrators and blenders."""

from penux_plugins.decisions.blenders import register_blenders
from penux_plugins.decisions.calibrators import register_calibrators
from penux_plugins.decisions.thresholds import register_thresholds

__all__ = ["register_blenders", "register_calibrators", "register_thresholds"]
