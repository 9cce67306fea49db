"""However a table is saved, it gives the clean table's cohort or a message with the cause."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from cohort_samples import assert_same, clinic, levels, names, notes, read, refusal, values

from penux_bench.data.cells import limits

TABLE = clinic().assign(patient_id=[f"P{row // 2:03}" for row in range(120)])
TABLE.loc[7, "CRP"] = np.nan
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


def saved(folder, text, encoding="utf-8"):
    path = folder / "cohort.csv"
    path.write_bytes(text.encode(encoding))
    return path


SAVED_AS = {
    "plain": CSV,
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": TABLE.assign(amylase=TABLE.amylase.map("{:,}".format)).to_csv(index=False),
    "separator hint": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "title": "Pancreatitis, 2024\nExported by,Lab\n\n" + CSV,
    "units row": f"{HEADER}\nyears,mg/L,U/L,mmol/L,,,\n{BODY}",
    "two header rows": f"Patient,Lab,Lab,Lab,History,Result,Key\n{CSV}",
    "empty rows": CSV.replace("\n", "\n,,,,,,\n\n", 5),
    "total and remark": CSV + "Total,1,2,3,,36,\nPrinted on Monday\n",
    "trailing separators": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "padding": CSV.replace(",", " , "),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "label case": CSV.replace("Biliary", "BILIARY", 3).replace("P001", "p001", 1),
    "minus sign": CSV.replace(",-", ",−"),
    "negatives in brackets": TABLE.assign(
        **{"base excess": [f"({-x})" if x < 0 else x for x in TABLE["base excess"]]}
    ).to_csv(index=False),
    "gaps spelled out": TABLE.to_csv(index=False, na_rep="not done"),
    "row numbers": TABLE.to_csv(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_gives_the_clean_cohort(tmp_path, way):
    assert_same(read(saved(tmp_path, SAVED_AS[way])), read(TABLE))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("utf-8-sig", "CO₂-CP"), ("utf-16", "α-HBDH"), ("cp1252", "Größe"), ("gb18030", "年龄")],
)
def test_usual_encodings_keep_names(tmp_path, encoding, name):
    assert names(read(saved(tmp_path, CSV.replace("age", name), encoding)))[0] == name


def test_utf_8_stays_utf_8_however_odd_its_cells(tmp_path):
    text = CSV.replace("age", "Größe").replace("Biliary", "\x1b[32mCO₂-CP")
    assert names(read(saved(tmp_path, text)))[0] == "Größe"


def test_another_encoding_can_be_named(tmp_path):
    path = saved(tmp_path, CSV.replace("age", "возраст"), "cp1251")
    assert names(read(path, encoding="cp1251"))[0] == "возраст"
    assert "--encoding" in refusal(path, encoding="utf-8")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "sav", "dta", "xpt"])
def test_every_format_gives_the_same_cohort(tmp_path, suffix):
    table = TABLE.rename(columns={"base excess": "BE"})
    path = tmp_path / f"cohort.{suffix}"
    if suffix == "xlsx":
        table.to_excel(path, index=False, startrow=2, startcol=1)
    elif suffix == "parquet":
        table.set_index("patient_id").to_parquet(path)
    else:
        writer = "write_xport" if suffix == "xpt" else f"write_{suffix}"
        getattr(pytest.importorskip("pyreadstat"), writer)(table, str(path))
    assert_same(read(path), read(table))


def test_an_excel_97_workbook_with_a_title_and_dates():
    cohort = read(Path(__file__).with_name("excel_97.xls"), time="admitted")
    assert names(cohort) == ["age", "CRP", "amylase", "BE", "cause"]
    assert (len(cohort.y), cohort.y.sum()) == (60, 18)
    assert list(values(cohort, "age")[:3]) == [79, 64, 55]
    assert cohort.roles["time"][1] == pd.Timestamp("2003-01-06")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_name_categories_and_spare_measurements(tmp_path, suffix):
    row = np.arange(120)
    table = TABLE[["age", "severe"]].assign(cause=row % 3 + 1, pain=row % 11, drinks=row % 7 * 5)
    table.loc[:2, "age"] = 999
    labels = {
        "severe": {0: "Mild", 1: "Severe"},
        "cause": {1: "Alcohol", 2: "Biliary", 3: "None"},
        "age": {999: "Refused"},
        "pain": {0: "No pain", 10: "Worst"},
        "drinks": {0: "None", 30: "30 or more"},
    }
    path = tmp_path / f"cohort.{suffix}"
    write = getattr(pytest.importorskip("pyreadstat"), f"write_{suffix}")
    write(table, str(path), variable_value_labels=labels)
    cohort = read(path)
    assert (cohort.audit["event"], list(cohort.y)) == ("Severe", list(table.severe))
    assert levels(cohort, "cause") == ("Alcohol", "Biliary", "None")
    expected = table.assign(age=table.age.replace(999, np.nan), cause=table.cause - 1)
    np.testing.assert_array_equal(cohort.X, expected.drop(columns="severe"))


@pytest.mark.parametrize(
    ("code", "label", "is_gap"),
    [
        (99, "Not assessed", True),
        (-9, "No evaluado", True),
        (99, "99 or more", False),
        (7, "Worst", False),
    ],
)
def test_a_labelled_code_off_the_scale_is_a_gap(tmp_path, code, label, is_gap):
    table = TABLE[["age", "severe"]].assign(pain=np.arange(120) % 7)
    table.loc[:4, "pain"], table.loc[5, "age"] = code, 120
    pytest.importorskip("pyreadstat").write_sav(
        table,
        str(tmp_path / "cohort.sav"),
        variable_value_labels={"pain": {code: label}},
        missing_ranges={"age": [{"lo": 110, "hi": 130}]},
    )
    cohort = read(tmp_path / "cohort.sav")
    np.testing.assert_array_equal(
        values(cohort, "pain")[:6], [np.nan if is_gap else code] * 5 + [5]
    )
    assert list(np.flatnonzero(np.isnan(values(cohort, "age")))) == [5]


def test_a_portable_file_needs_no_encoding(tmp_path):
    table = TABLE[["age", "amylase", "severe"]].rename(columns=str.upper)
    pytest.importorskip("pyreadstat").write_por(table, str(tmp_path / "cohort.por"))
    assert_same(read(tmp_path / "cohort.por", encoding="cp1252"), read(table))


def test_a_wrong_extension_does_not_matter(tmp_path):
    TABLE.to_excel(tmp_path / "book.xlsx", index=False)
    TABLE.to_parquet(tmp_path / "table.txt")
    text = saved(tmp_path, CSV).rename(tmp_path / "text.xls")
    for path in (
        (tmp_path / "book.xlsx").rename(tmp_path / "book.csv"),
        tmp_path / "table.txt",
        text,
    ):
        assert_same(read(path), read(TABLE))


def test_an_archive_is_to_be_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "cohort.zip", "w") as archive:
        archive.writestr("cohort.csv", CSV)
    for suffix, module in (("gz", gzip), ("bz2", bz2), ("csv", lzma)):
        (tmp_path / f"cohort.{suffix}").write_bytes(module.compress(CSV.encode()))
    assert ["Unpack" in refusal(path) for path in tmp_path.iterdir()] == [True] * 4


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ARFF", f"% made up\n\n@RELATION clinic\n@attribute age numeric\n@data\n{BODY}"),
        ("JSON", TABLE.to_json(orient="records")),
        ("HTML", TABLE.to_html()),
    ],
    ids=["ARFF", "JSON", "HTML"],
)
def test_another_format_is_refused_by_name_and_quotes_no_patient(tmp_path, name, text):
    message = refusal(saved(tmp_path, text))
    assert name in message
    assert "P000" not in message


def test_the_sheet_is_found_or_asked_for(tmp_path):
    path = tmp_path / "book.xlsx"
    codebook = pd.DataFrame({"column": list(TABLE), "meaning": "see the protocol"})
    with pd.ExcelWriter(path) as book:
        codebook.to_excel(book, sheet_name="Codebook", index=False)
        TABLE.to_excel(book, sheet_name="2023", index=False)
    assert_same(read(path), read(TABLE))
    with pd.ExcelWriter(path, mode="a") as book:
        TABLE.head(100).to_excel(book, sheet_name="2024", index=False)
    assert "--sheet" in refusal(path)
    assert len(read(path, sheet=2024).y) == len(read(path, sheet=3).y) == 100


def test_header_row_counts_as_the_spreadsheet_does(tmp_path):
    path = tmp_path / "book.xlsx"
    TABLE.to_excel(path, index=False, startrow=3)
    assert_same(read(path, header_row=4), read(TABLE))


def test_an_ambiguous_number_is_asked_about(tmp_path):
    table = TABLE[["age", "severe"]].assign(count=[f"{1000 + 7 * n:,}" for n in TABLE.amylase])
    path = saved(tmp_path, table.to_csv(index=False))
    assert "--decimal" in refusal(path)
    expected = 1000 + 7 * TABLE.amylase
    np.testing.assert_allclose(values(read(path, decimal="."), "count"), expected)
    np.testing.assert_allclose(values(read(path, decimal=","), "count"), expected / 1000)


def test_a_repeated_header_is_numbered(tmp_path):
    cohort = read(saved(tmp_path, CSV.replace("amylase", "CRP")))
    assert names(cohort)[1:3] == ["CRP", "CRP (2)"]
    assert "more than once" in notes(cohort)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no table"),
        (HEADER, "no rows"),
        (CSV[:-12], "Row 121 has"),
        (CSV.replace("Biliary", "Biliary, stones", 1), "unquoted"),
        (CSV.replace("P050", '"P050', 1), "quotation mark"),
        (",".join(f"c{n}" for n in range(limits.MOST_COLUMNS + 1)), "50,000 columns"),
        (CSV + "\n" * 3 * limits.MOST_ROWS, "2,000,000 rows"),
    ],
    ids=["empty", "header only", "cut off", "stray comma", "open quote", "wide", "long"],
)
def test_a_damaged_or_huge_file_is_refused_with_the_cause(tmp_path, text, cause):
    assert cause in refusal(saved(tmp_path, text))


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "sav", "csv"])
def test_other_bytes_are_refused(tmp_path, suffix):
    path = tmp_path / f"cohort.{suffix}"
    path.write_bytes(np.random.default_rng(0).bytes(2000))
    assert suffix in refusal(path)


def test_a_stray_cell_far_out_is_refused_before_it_fills_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "severe", 1
    book.save(tmp_path / "far.xlsx")
    assert "XFD1000000" in refusal(tmp_path / "far.xlsx")
