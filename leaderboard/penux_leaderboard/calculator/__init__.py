"""The calculator for one patient: one page, alone in a file or with Python behind it."""

from penux_leaderboard.calculator.page import calculator_page

__all__ = ["calculator_page"]
