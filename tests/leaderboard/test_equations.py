"""What the page prints of a model is enough to work out its risks."""

import math
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import penux_bench
from tests.leaderboard.reading import markup, words

DICTIONARY = (
    "column,label,unit,levels,min,max\ncrp,CRP <b>,mg/L,,,\nsex,Sex,,1=Man; 2=Woman,,\n"
    "severe,Severe disease,,0=No; 1=Yes,,\n"
)
COLUMNS = {"CRP <b> (mg/L)": "crp", "Sex": "sex"}
RARE_LABEL, RARE_VALUE = "Zebedee", 73519
MODELS = ["logistic", "linear_svm", "additive", "points"]
PLAIN = {"models": ["logistic", "additive", "points"], "calibrate": False, "scaling": "standard"}


def cohort(rows=700):
    """Skewed, tiny, narrow and U-shaped numbers, codes, labels, gaps, and things few had."""
    rng = np.random.default_rng(0)
    z, sex, cause = rng.normal(size=(4, rows)), rng.integers(1, 3, rows), rng.integers(0, 4, rows)
    gap = rng.random(rows) < 0.2
    log_odds = z[0] + 0.7 * z[1] ** 2 - 0.8 * z[2] + 0.7 * z[3] + sex + 0.6 * cause + gap - 4.5
    return pd.DataFrame(
        {
            "crp": np.where(gap, np.nan, np.exp(3 + z[0]).round(1)),
            "calcium": (2.2 + 0.2 * z[1]).round(1),
            "ph": (7.4 + 0.05 * z[2]).round(2),
            "toxin": (5 + z[3]).round(2) * 1e-7,
            "sex": sex,
            "cause": np.array(["alcohol", "gallstone", None, "lipids"])[cause],
            "severe": (rng.random(rows) < expit(log_odds)).astype(int),
        }
    )


def run_of(folder, table, **settings):
    (folder / "words.csv").write_text(DICTIONARY)
    short = {"imbalance": "none", "folds": 2, "inner_folds": 2, "trials": 1, "explain": False}
    short |= {"outcome": "severe", "dictionary": folder / "words.csv", "out": folder / "run"}
    return penux_bench.run(table, **short | settings)


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    made = {}

    def page(**settings):
        if (key := repr(settings)) not in made:
            run = run_of(tmp_path_factory.mktemp("equations"), cohort(), **settings)
            made[key] = run, markup(penux_bench.Run(run.path))
        return made[key]

    return page


def shown(html, model):
    panel = html.partition('data-name="Equations"')[2]
    return re.split("data-option=|</section>", panel.split(f'data-option="{model}+none"')[1])[0]


def table_rows(html, title):
    body = html.split(f"<h3>{title}")[1].partition("<tbody>")[2].partition("</tbody>")[0]
    return [re.findall("<td.*?>(.*?)</td>", row, re.S) for row in body.split("<tr")[1:]]


def worked_out(formula, **values):
    python = formula.translate(str.maketrans({"−": "-", "×": "*", "²": "**2", "³": "**3"}))
    return eval(python, {"asinh": math.asinh, "exp": math.exp, "ln": math.log}, values)


def describes(label, value):
    if pd.isna(value) or label == "Not recorded":
        return pd.isna(value) and label == "Not recorded"
    if band := re.fullmatch(r"(?:(\S+) (?:to |or more))?(?:[Uu]nder (\S+))?", label):
        low, high = (end and worked_out(end) for end in band.groups())
        return (low is None or low <= value) and (high is None or value < high)
    return label in ("Any value", {1: "Man", 2: "Woman"}.get(value, value))


def adds(lines, value):
    u = [worked_out(line[4:], x=value) for line in lines if line.startswith("u = ")]
    cases = [line.split(": ") for line in lines if ": " in line]
    [formula] = [text for label, text in cases if describes(label, value)] or lines[:1]
    return worked_out(formula, x=value, u=u and u[0])


def risk_of(html, total):
    values = {"total": total}
    for step, _ in table_rows(html, "From the total to the risk of: Severe disease"):
        name, formula = words(step).split(" = ")
        values[name] = worked_out(formula, **values)
    return values["risk"]


def terms_in(html):
    """Each column's lines, as an equation or a scorecard prints them."""
    strips = re.findall(r'class="strip"><b>(.*?)</b>(.*?)</dl>', html, re.S)
    found = {name: [f"{label}: {points}" for label, points in boxes(row)] for name, row in strips}
    if not strips:
        rows = table_rows(html, "What each predictor")
        found = {name: re.findall("<div>(.*?)</div>", cell) for name, cell in rows}
    return {COLUMNS.get(unescape(name), name): lines for name, lines in found.items()}


def boxes(html):
    return re.findall("<dt>(.*?)</dt> <dd>(.*?)</dd>", html)


def patients(terms):
    """With gaps, and with values at each printed cut and just under it."""
    table = cohort().drop(columns="severe").head(60)
    at_cuts = [
        table.iloc[[0]].assign(**{name: worked_out(cut) * nearly})
        for name, lines in terms.items()
        for cut in re.findall(r"[Uu]nder (\S+):", " ".join(lines))
        for nearly in (1, 1 - 1e-6)
    ]
    return pd.concat([table, *at_cuts], ignore_index=True)


@pytest.mark.parametrize(
    ("model", "settings"),
    [(model, each) for each in ({"models": MODELS}, PLAIN) for model in each["models"]],
)
def test_risks_follow_from_what_is_printed(pages, model, settings):
    run, page = pages(**settings)
    html = shown(page, model)
    terms = terms_in(html)
    table = patients(terms)
    assert len(terms) == 6 and table["crp"].isna().any() and table["cause"].isna().any()
    totals = [
        sum(adds(lines, row[name]) for name, lines in terms.items())
        for row in table.to_dict("records")
    ]
    risks = penux_bench.load(run, model, accept_shift="*").predict_proba(table)[:, 1]
    assert [risk_of(html, total) for total in totals] == pytest.approx(risks, abs=1e-4)
    example = table_rows(html, "Worked example")
    assert sum(worked_out(row[2]) for row in example[:-1]) == pytest.approx(
        total := worked_out(example[-1][2]), abs=3e-4
    )
    printed = table_rows(html, "From the total")[-1][1]
    assert float(printed[:-1]) == pytest.approx(100 * risk_of(html, total), abs=0.06)
    if model == "points":
        chart = html.partition("<h3>2. From the total")[2].partition("</dl>")[0]
        percent = {int(total): float(risk[:-1]) for total, risk in boxes(chart)}
        assert [percent[total] for total in totals] == pytest.approx(100 * risks, abs=0.0501)
        least = int(re.search(r"A total of (\d+) or more", html)[1])
        alerts = penux_bench.load(run, model, accept_shift="*").predict(table)
        assert list(np.array(totals) >= least) == list(alerts == 1)


@pytest.mark.parametrize("model", ["logistic", "additive"])
def test_a_ruler_on_the_nomogram_reads_the_models_risk(pages, model):
    run, page = pages(models=MODELS)
    wide, rulers = shown(page, model).partition("</svg>")[0], {}
    for x, bold, text in re.findall(r'<text x="(.*?)" y="\d+" (font)?.*?>(.*?)<', wide):
        if bold:
            ticks = rulers[COLUMNS.get(unescape(text), text)] = {}
        else:
            ticks[text] = float(x)

    def read(ruler, x):
        pairs = sorted((at, float(text.rstrip("%"))) for text, at in ruler.items())
        return np.interp(x, *zip(*pairs, strict=True))

    points, total, risk = (rulers.pop(name) for name in ("Points", "Total points", "Risk"))
    # Each number is at its ruler's third label, which is the roundest after the two ends.
    row = {name: [*ticks][2:3] or [*ticks][:1] for name, ticks in rulers.items()}
    row = {name: text for name, [text] in row.items()} | {"cause": "lipids"}
    summed = sum(read(points, rulers[name][text]) for name, text in row.items())
    place = np.interp(summed, *zip(*sorted((float(t), x) for t, x in total.items()), strict=True))
    table = pd.DataFrame([row | {"sex": "1"}]).astype(dict.fromkeys(set(row) - {"cause"}, float))
    expected = penux_bench.load(run, model, accept_shift="*").predict_proba(table)[0, 1]
    assert read(risk, place) == pytest.approx(100 * expected, abs=1)


def test_a_locked_pipelines_own_auc_has_its_caveat(pages):
    assert "may be lucky" in shown(pages(models=MODELS)[1], "logistic")


def test_an_export_prints_what_the_runs_page_does(pages, tmp_path):
    run, page = pages(models=MODELS)
    for model in ("logistic", "points"):
        sheet = penux_bench.export(run, tmp_path, pipeline=model) / "equation.html"
        html = sheet.read_text("utf-8")
        assert terms_in(html) == terms_in(shown(page, model))
        assert risk_of(html, 2) == risk_of(shown(page, model), 2)
        assert sheet.name in (tmp_path / "model-card.html").read_text("utf-8")
    penux_bench.export(run, tmp_path, pipeline="ensemble")
    assert not sheet.exists()


def test_an_equation_withholds_what_few_patients_had(tmp_path):
    table = cohort(200).assign(sparse=np.nan, spike=0.0)
    table.loc[:1, "cause"] = RARE_LABEL
    table.loc[:6, "sparse"] = RARE_VALUE + np.arange(7)
    table.loc[:1, "spike"] = [RARE_VALUE, 1]
    run = run_of(tmp_path, table, models="logistic", keep=["sparse", "spike"])
    terms = terms_in(shown(markup(run), "logistic"))
    assert terms["sparse"][0] == terms["spike"][0] == "Withheld: it rests on too few patients"
    assert not re.search(f"{RARE_LABEL}|735[12]", run.tables["equations"]["equation"].item())
