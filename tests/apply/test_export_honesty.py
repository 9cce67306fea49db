"""An export flatters neither its model nor a patient of whom little is known."""

import json

import numpy as np
import pandas as pd
import pytest

import penux_bench
from penux_bench import InputError
from penux_bench.apply.export.opening import read_document
from penux_bench.notes import Notice
from tests.apply.in_chromium import typed_risks
from tests.leaderboard.chromium import opened

pytestmark = pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
LABS = [f"Lab {letter}" for letter in "ABCDEFGHIJ"]
WORDS = "column,unit,levels\nASA,,1=Fit; 2=Mild; 3=Severe; 4=Grave\nPain,,0=None; 9=Worst\n"


def cohort(count: int, seed: int) -> pd.DataFrame:
    """The labs rise together."""
    rng = np.random.default_rng(seed)
    illness = rng.normal(size=(count, 1))
    table = pd.DataFrame(10 + illness + rng.normal(size=(count, 10)), columns=LABS).round(2)
    table["Height"], table["Pain"] = rng.integers(150, 195, count), rng.integers(0, 10, count)
    table["ASA"], table["Dialysis"] = rng.integers(1, 5, count), rng.choice(["x", None], count)
    log_odds = 1.7 * (table[LABS].mean(axis=1) - 10) + 0.7 * table["ASA"] - 3.5
    return table.assign(Died=(rng.logistic(size=count) < log_odds).astype(int))


def scored(source, table, pipeline="logistic"):
    return penux_bench.predict(source, table, pipeline=pipeline, contributions=0)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("honest")
    (words := folder / "words.csv").write_text(WORDS + "Lab A,10⁹/L,", "utf-8")
    small = {"imbalance": "none", "trials": 1, "folds": 3, "inner_folds": 2, "jobs": 1}
    small |= {"models": "logistic,points,naive_bayes", "explain": False}
    return penux_bench.run(
        cohort(600, 1), outcome="Died", dictionary=words, out=folder / "run", **small
    )


@pytest.fixture(scope="module")
def export(run):
    return penux_bench.export(run, run.path.with_name("sent"), pipeline="logistic")


def test_a_winner_is_quoted_with_the_figure_that_allows_for_choosing_it(run, tmp_path):
    board = run.leaderboard.set_index("pipeline")
    best, *_, worst = board[board["kind"] == "model"].sort_values("auc", ascending=False).index
    assert board["auc"][worst] < board["auc"]["auto"] < board["auc"][best]
    fair = f"without hindsight gave an AUC of {board['auc']['auto']:.3f}"
    for at, name in enumerate((best, worst, "auto")):
        out = penux_bench.export(run, tmp_path / str(at), pipeline=name)
        for page in ("model-card.html", "calculator.html"):
            text = (out / page).read_text("utf-8")
            assert ("may be lucky" in text, fair in text) == (name != "auto", name == best)


def test_a_half_filled_form_does_not_understate_the_sick(run, export):
    new, document = cohort(400, 2), read_document(export / "model.json")
    lesser = sorted(
        (each for each in document.inputs if each.name in LABS), key=lambda e: e.importance
    )
    spared = np.cumsum([each.importance for each in lesser]) < document.most_unknown
    half = new.assign(**{each.name: np.nan for each in lesser[: spared.sum()]})
    whole, ours, theirs = (scored(*p)["risk"] for p in ((run, new), (export, half), (run, half)))
    for rows in (whole > 0.5, whole < 0.1):
        assert ours[rows].mean() == pytest.approx(theirs[rows].mean(), abs=0.02)
    with opened(export / "calculator.html") as page:
        assert typed_risks(page, document, half[:20])[0] == pytest.approx(ours[:20], abs=1e-6)


def test_what_the_calculator_refuses_is_marked_or_dropped(run, export):
    new, found = cohort(40, 3), []
    new.loc[0, "Height"], new.loc[1, "Height"], new.loc[2, "ASA"] = 700, 201, 9
    new.loc[3, "Pain"] = 10
    for source in (run, export):
        with pytest.warns(Notice, match="Implausible values.* 1 row: 'Height'"):
            found.append(table := scored(source, new))
        assert list(table["implausible"]) == [1, *[0] * 39] and table["outside_range"][1]
        assert list(table["missing_predictors"]) == [0, 0, 1, *[0] * 37]
        with pytest.raises(InputError, match="'ASA' has 1 value outside the dictionary's levels"):
            scored(source, new[2:3])
    assert found[0]["risk"][0] == pytest.approx(found[1]["risk"][0], abs=1e-6)


def test_the_pages_use_the_dictionarys_names(export):
    sheet, card = ((export / f"{n}.html").read_text("utf-8") for n in ("equation", "model-card"))
    assert "Grave: " in sheet and "Yes: " in sheet
    assert "x = Yes" in card and "(10⁹/L)" in card


def test_the_checksum_covers_the_outcomes_coding(export, tmp_path):
    content = json.loads((export / "model.json").read_bytes())
    content["outcome"] |= {"event_values": ["0"], "other_values": ["1"]}
    (tmp_path / "model.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="has changed since"):
        penux_bench.load(tmp_path)
