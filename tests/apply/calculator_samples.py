"""A cohort with each kind of field, and the calculator as a person works it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

import numpy as np
import pandas as pd
from playwright.sync_api import Locator, Page, expect

from penux_bench.api.serving import calculator_server

MARKUP = "<img src=x onerror=alert(1)> </script>"
LABS = [*(f"Lab {letter}" for letter in "ABCDE"), "PCT"]


def admissions(count: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    height, index = rng.normal(168, 9, count).round(), rng.normal(26, 4, count)
    table = pd.DataFrame(
        {
            "Ca": rng.normal(2.2, 0.2, count).round(2),
            "CRP": rng.lognormal(3.5, 1, count).round(1),
            "Amylase": rng.lognormal(6.5, 0.8, count).round(),
            "HCT": rng.normal(41, 5, count).round(1),
            "Height": height,
            "Weight": (index * (height / 100) ** 2).round(1),
            "BMI": index.round(1),
            "Sex": rng.choice([1, 2], count, p=[0.6, 0.4]),
            "Cause": rng.choice(["biliary", "alcohol", MARKUP], count),
            "Smoker": rng.choice(["x", None], count),
            MARKUP: rng.normal(0, 3, count).round(1),
            **{name: rng.lognormal(1, 0.4, count).round(2) for name in LABS},
        }
    )
    log_odds = -2.3 - 7 * (table["Ca"] - 2.2) + 0.7 * (np.log(table["CRP"]) - 3.5)
    log_odds += 0.15 * (index - 26) + (table["Cause"] == "alcohol") + table["Smoker"].notna()
    table["Diagnostic Result"] = np.where(rng.logistic(size=count) < log_odds, 0, 1)
    table.loc[rng.random(count) < 0.1, "CRP"] = 999
    table.loc[rng.random(count) < 0.1, "Cause"] = None
    return table


@contextmanager
def served(
    folder: Path, pipeline: str | None = None, fewest: int = 5, mapping: str | None = None
) -> Iterator[str]:
    """Gives the address."""
    with calculator_server(str(folder), pipeline, 0, fewest, mapping) as server:
        Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server.address
        finally:
            server.shutdown()


FILL_IN = """(values) => {
  for (const input of document.querySelectorAll(".field :is(input, select)")) {
    const text = values[input.labels[0].querySelector("bdi").textContent] ?? "";
    const options = [...(input.options ?? [])];
    const chosen = options.find((option) => text && option.text.startsWith(text));
    input.value = chosen?.value ?? text;
  }
  document.querySelector(".field :is(input, select)").dispatchEvent(new Event("input"));
}"""


class Calculator:
    def __init__(self, page: Page) -> None:
        self.page, self.result = page, page.locator("#result")

    def field(self, label: str) -> Locator:
        return self.page.get_by_label(label, exact=True)

    def box(self, label: str) -> Locator:
        return self.field(label).locator("..")

    def type(self, label: str, text: object) -> None:
        self.field(label).evaluate("input => input.closest('details')?.setAttribute('open', '')")
        self.field(label).fill(str(text))

    def fill_in(self, patient: dict[str, object]) -> None:
        """The whole form at once, with the other fields empty."""
        texts = {k: "Yes" if v == "x" else str(v) for k, v in patient.items() if pd.notna(v)}
        self.page.evaluate(FILL_IN, texts)

    @property
    def risk(self) -> float | None:
        expect(self.result).not_to_contain_text("Working…", timeout=60_000)
        shown, exact = self.page.inner_text("#risk"), self.result.get_attribute("data-risk")
        assert bool(shown) == bool(exact)
        assert not shown or abs(float(shown[:-1]) - 100 * float(exact)) <= 0.05
        return exact and float(exact)

    def said(self, label: str) -> tuple[str, str]:
        """The field's state, and its message."""
        box = self.box(label)
        return box.get_attribute("data-state"), box.locator(".said").text_content()
