"""An export's risks as its calculator gives them, on rows that are typed into its fields."""

import numpy as np
import pandas as pd
from playwright.sync_api import Page

from penux_bench.apply.export.document import Document

CUTS = 8
TYPE_IN = """(rows) => {
  const { fields } = JSON.parse(document.getElementById("payload").textContent).form;
  const inputs = document.querySelectorAll(".field :is(input, select)");
  return rows.map((row) => {
    fields.forEach(({ name, options }, at) => {
      const value = row[name] ?? "";
      inputs[at].value = options.length ? options.findIndex((o) => o.value === value) : value;
    });
    const start = performance.now();
    inputs[0].dispatchEvent(new Event("input"));
    const { risk } = document.getElementById("result").dataset;
    return [Number(risk), document.body.offsetHeight && performance.now() - start];
  });
}"""


def typed_risks(page: Page, document: Document, rows: pd.DataFrame) -> np.ndarray:
    """Each row's risk, and the milliseconds that it took to show."""
    values = rows[[given.name for given in document.inputs]].copy()
    for given in document.inputs:
        if given.kind == "category":
            codes = {level.text: level.value for level in given.levels}
            values[given.name] = values[given.name].map(codes)
    values = values.astype(float).astype(object).where(values.notna(), None)
    return np.array(page.evaluate(TYPE_IN, values.to_dict("records"))).T


def at_cut_points(document: Document, rows: pd.DataFrame) -> pd.DataFrame:
    """Copies of the rows with a value at one of the model's cuts, and a hair to each side of it
    in 32 and in 64 bits. Only unscaled columns have cuts that can be hit exactly."""
    found, rng = [], np.random.default_rng(0)
    for member in document.members:
        trees, cuts = member.formula.trees, []
        if trees:
            splits = np.flatnonzero(trees.column >= 0)
            cuts += zip(trees.column[splits], trees.number[splits], strict=True)
        cuts += [(curve.column, cut) for curve in member.formula.curves for cut in curve.breaks]
        for place in rng.permutation(len(cuts))[:CUTS]:
            column, cut = member.columns[cuts[place][0]], np.float32(cuts[place][1])
            given = document.inputs[column.input]
            if column.kind != "number" or column.shifts or given.levels:
                continue
            beside = [float(np.nextafter(cut, np.float32(end))) for end in (-np.inf, np.inf)]
            values = [
                float(cut),
                float(str(cut)),
                *beside,
                *(float(cut) * (1 + s * 1e-12) for s in (-1, 1)),
            ]
            row = rows.iloc[rng.integers(len(rows))].to_dict()
            found += [row | {given.name: v} for v in values if v >= (given.usual or [v])[0]]
    return pd.DataFrame(found, columns=rows.columns)
