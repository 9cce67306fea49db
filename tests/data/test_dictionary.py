"""Reading a data dictionary, checking it against its cohort, and drafting one."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import penux_bench
from penux_bench.cli import main
from penux_bench.data.dictionary.entries import Dictionary, Entry
from penux_bench.data.dictionary.reading import read_dictionary
from penux_bench.errors import InputError
from penux_bench.notes import Notice
from tests.support import cohort

HEADER = "column,label,unit,levels,min,max\n"
ROWS = [
    HEADER.strip().split(","),
    ["sex", "Sex", "", "2=Woman; 1=Man, or boy", "", ""],
    ["calcium", 'Calcium, "total"', "µmol/L", "", "-9.5", "9"],
]
ENTRIES = {
    "sex": Entry(label="Sex", levels={"2": "Woman", "1": "Man, or boy"}),
    "calcium": Entry(label='Calcium, "total"', unit="µmol/L", low=-9.5, high=9),
}


@pytest.fixture(scope="module")
def table():
    table = cohort(120)
    table["sex"] = np.random.default_rng(0).integers(1, 3, len(table))
    table.loc[:1, "cause"] = "Smith"
    return table


@pytest.fixture
def checked(table, tmp_path):
    def check(text=None, source=table):
        (file := tmp_path / "words.csv").write_text(text or "")
        given = {"dictionary": file} if text else {}
        plan = penux_bench.check(source, "severe", models="logistic", **given)
        return Dictionary.of(plan.cohort.audit)

    return check


def test_it_reads_the_same_however_it_was_saved(tmp_path):
    rng, file = random.Random(0), tmp_path / "words.csv"
    for _ in range(60):
        separator, order = rng.choice(",;\t|"), rng.sample(range(6), 6)
        rows = [[row[at] for at in order] for row in ROWS]
        rows[0] = [rng.choice([str.upper, str.title, " {} ".format])(cell) for cell in rows[0]]
        if separator == ";":
            rows = [[cell.replace("9.5", "9,5") for cell in row] for row in rows]
        between = rng.choice(["; ", " | ", "\n", ", "])
        rows = [[cell.replace("; ", between) for cell in row] for row in rows]
        text = io.StringIO()
        csv.writer(text, delimiter=separator, quoting=rng.choice([0, csv.QUOTE_ALL])).writerows(
            [["Codebook"], []] * rng.randrange(2) + rows + [[""] * 6] * rng.randrange(2)
        )
        file.write_bytes(text.getvalue().encode(rng.choice(["utf-8-sig", "utf-16", "utf-8"])))
        assert read_dictionary(file).entries == ENTRIES, text.getvalue()
    pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_excel(book := tmp_path / "words.xlsx", index=False)
    assert read_dictionary(book).entries == ENTRIES


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("calcuim,Calcium", "no column 'calcuim'. Did you mean 'calcium'"),
        (",Height", "it has no row that names a column"),
        ("height,Height", "describes none of the cohort's columns"),
        ("calcium,,,,9,1", "row 2, 'calcium': its min, 9, is not below its max, 1"),
        ("calcium,,,,low,1", "its min 'low' is not a number"),
        ('calcium,,,,0,"1,000"', "decimal mark or a thousands separator"),
        ("calcium,,,,8,11", "120 of its 120 values outside 8 to 11"),
        ("sex,,,1=Man 2=Woman", "is not one value with its name. Write them as 1=Man; 2=Woman"),
        ("sex,,,1=Man; Woman", "'Woman' is not one value with its name"),
        ("sex,,,1=Man; 1.0=Woman", "'1.0' is listed twice"),
        ("sex,,,0=Man; 1=Woman", "'sex' holds '1', '2', but its levels name '0', '1'"),
        ("sex,Sex\nsex,Gender", "row 3, 'sex': an earlier row describes it otherwise"),
        ("sex,Sex,,1=Man, 2=Woman,1,2", "row 2 has more cells than the header"),
    ],
)
def test_a_mistake_is_named(checked, row, message):
    with pytest.raises(InputError, match=message):
        checked(HEADER + row)


def test_a_wider_studys_dictionary_is_no_mistake(checked):
    with pytest.warns(Notice, match="'crp2', 'height' matched no column"):
        found = checked(
            HEADER + "CALCIUM,Level,,,-Inf\nurea,Level\ncrp2,Later\nheight,Height\npatient,Id"
        )
    assert [found.title(name) for name in found.entries] == ["Level [calcium]", "Level [urea]"]


def test_a_redcap_dictionary(checked, table):
    found = checked(
        '"Variable / Field Name","Form Name","Field Type","Field Label","Choices, Calculations, OR '
        'Slider Labels","Field Note","Text Validation Type OR Show Slider Number",'
        '"Text Validation Min","Text Validation Max"\n'
        'sex,f,radio,"<div><p>Sex:</p></div>","1, Man | 2, Woman, or girl",,,,\n'
        "calcium,f,text,Calcium,,mmol/L,number,-9,9\n"
        "crp,f,calc,CRP,[a]*2,Ask the nurse,,,\n"
        "seen,f,text,Seen on,,,date_ymd,2020-01-01,today\n"
        'pain,f,checkbox,Pain,"1, Back | 2, Chest",,,,\n'
        "severe,f,yesno,Severe pancreatitis,,,,,\n",
        table.assign(pain___2=np.arange(len(table)) % 2),
    )
    assert found.entry("sex") == Entry(label="Sex", levels={"1": "Man", "2": "Woman, or girl"})
    assert found.title("calcium") == "Calcium (mmol/L)" and found.limits == {"calcium": (-9, 9)}
    assert found.entry("crp") == Entry(label="CRP")
    assert (found.label("pain___2"), found.level("pain___2", 1.0)) == ("Pain: Chest", "Yes")
    assert found.with_event("severe", ["1"]).event == "Severe pancreatitis"


@pytest.mark.parametrize(("suffix", "writer"), [("sav", "write_sav"), ("dta", "write_dta")])
def test_labels_inside_the_cohorts_file_yield_to_the_users(
    checked, table, tmp_path, suffix, writer
):
    file, labels = tmp_path / f"cohort.{suffix}", {"calcium": "Calcium", "sex": "Sex"}
    getattr(pytest.importorskip("pyreadstat"), writer)(
        table.drop(columns="cause"),
        str(file),
        column_labels=labels,
        variable_value_labels={"sex": {1: "Woman", 2: "Man", 3: "Jones"}},
    )
    assert checked(source=file).entry("sex").levels == {"Woman": "Woman", "Man": "Man"}
    found = checked(HEADER + "calcium,,mmol/L\nsex,Gender", file)
    assert (found.title("calcium"), found.label("sex")) == ("Calcium (mmol/L)", "Gender")
    assert found.ordered("sex", ["Man", "Woman"]) == ["Woman", "Man"]


@pytest.mark.parametrize(
    ("entry", "value", "event"),
    [
        (Entry(), "0", "y = 0"),
        (Entry(label="Survived"), "1", "Survived"),
        (Entry(label="Survived"), "0", "Survived = 0"),
        (Entry(label="Survived", levels={"0": "No"}), "False", "Survived: No"),
        (Entry(label="Status"), "Dead", "Status: Dead"),
        (Entry(label="Result", levels={"0": "Severe pancreatitis"}), "0", "Severe pancreatitis"),
    ],
)
def test_the_event_is_never_named_for_its_opposite(entry, value, event):
    assert Dictionary(entries={"y": entry}).with_event("y", [value]).event == event


def test_a_dataset_names_only_its_own_event():
    def name(**settings):
        return penux_bench.check("post-ercp", models="logistic", **settings).source.dataset

    assert name().outcome_name == "Pancreatitis after ERCP"
    assert name(positive="0_no").outcome_name == ""


def test_the_draft_holds_no_patients_value_and_replaces_no_file(checked, table, tmp_path):
    source, draft = tmp_path / "cohort.csv", tmp_path / "draft.csv"
    table.rename(columns={"noise": "=noise"}).to_csv(source, index=False)
    line = f"check {source} --outcome severe --models logistic --draft-dictionary {draft}".split()
    assert CliRunner().invoke(main, line).exit_code == 0
    text = draft.read_text("utf-8-sig")
    assert text == HEADER + (
        "crp,,,,,\ncalcium,,,,,\n'=noise,,,,,\nurea,,,,,\ncause,,,alcohol=; gallstone=; other=,,\n"
        "severe,,,1=; 0=,,\nsex,,,1=; 2=,,\n"
    )
    filled = text.replace("noise,", "noise,Noise").replace("1=; 2=", "1=Man; 2=Woman")
    found = checked(filled, source)
    assert (found.label("=noise"), found.level("sex", 2.0)) == ("Noise", "Woman")
    draft.write_text(filled)
    again = CliRunner().invoke(main, line)
    assert again.exit_code == 2 and "would overwrite" in again.output
    assert draft.read_text() == filled


def test_a_datasets_own_words_are_used_and_the_users_win(tmp_path):
    (file := tmp_path / "words.csv").write_text(HEADER + "age,Age at ERCP,,,,\n")
    plan = penux_bench.check("post-ercp", models="logistic", dictionary=file)
    words = Dictionary.of(plan.cohort.study.audit)
    assert words.title("age") == "Age at ERCP (years)"
    assert words.level("rx", "1_indomethacin") == "Indomethacin"
    assert all(words.label(column.name) != column.name for column in plan.cohort.columns)
    # Three patients came from the fourth centre.
    assert "Case" not in str(words.stored())
