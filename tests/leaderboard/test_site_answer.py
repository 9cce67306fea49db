"""A site of several cohorts, with a third party's model and metric."""

import runpy
import shutil
from codecs import BOM_UTF8

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from sklearn.metrics import brier_score_loss, roc_auc_score

import penux_bench
from penux_bench.plugin_api.registry import discover
from penux_leaderboard.site import cohort_pages
from penux_leaderboard.site.build import build_site
from penux_leaderboard.site.entries import evidence
from penux_leaderboard.site.handlers import summary
from penux_leaderboard.site.standing import Standing
from tests.apply.locked_samples import patients
from tests.leaderboard.chromium import drawn_figures, opened, show_everything
from tests.support import ROOT

EXAMPLE = ROOT / "plugins/example"
TITLES = ["<i>Ward</i> A", "Łódź", "Ward C"]
QUICK = {"outcome": "Severe", "trials": 1, "folds": 3, "explain": False, "jobs": 1}


def fitted(table, out, **settings):
    plugins = [
        *runpy.run_path(str(EXAMPLE / "penux_lda.py"))["register_models"](),
        *runpy.run_path(str(EXAMPLE / "penux_example/metric.py"))["register_metrics"](),
    ]
    settings = QUICK | {"models": "logistic", "imbalance": "none"} | settings
    return penux_bench.run(table, plugins=plugins, out=out, **settings)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohorts")
    models = ["logistic,lda,naive_bayes", "logistic,lda,naive_bayes", "logistic,lda"]
    tables = [patients(300, 0), patients(250, 1), patients(100, 2)]
    return [
        fitted(table, folder / str(at), title=title, models=names, imbalance="none,downsample")
        for at, (table, title, names) in enumerate(zip(tables, TITLES, models, strict=True))
    ]


@pytest.fixture(scope="module")
def site(runs, tmp_path_factory):
    return penux_bench.publish(runs, out=tmp_path_factory.mktemp("site")).parent


def chosen_predictions(run, model):
    inner = run.tables["hyperparameters"].query("pipeline.str.startswith(@model + '+')")
    inner = inner.sort_values("pipeline", ascending=False)
    best = inner.loc[inner["inner_auc"].round(12).groupby(inner["fold"]).idxmax()]
    return run.predictions.merge(best[["pipeline", "fold"]])


def auc_of(predictions):
    return np.mean([roc_auc_score(p["outcome"], p["risk"]) for _, p in predictions.groupby("fold")])


def test_methods_csv_recomputes_from_the_runs(runs, site):
    aucs, reference = [], []
    for run in runs:
        board = run.leaderboard.set_index("pipeline")
        models = set(board["model"][board["kind"] == "model"])
        found = {model: auc_of(chosen_predictions(run, model)) for model in models}
        aucs.append(found | dict(board["auc"][["auto", "ensemble"]]))
        reference.append(board["auc"]["logistic+none"])
    aucs, table = pd.DataFrame(aucs).round(12), pd.read_csv(site / "methods.csv", index_col=0)
    assert (site / "methods.csv").read_text().splitlines()[0] == (
        "method,cohorts,mean_rank,win_rate,difference,difference_low,difference_high"
    )
    assert set(table.index) == {"logistic", "lda", "naive_bayes", "auto", "ensemble"}
    for method, row in table.iterrows():
        differences = (aucs[method] - reference).dropna()
        interval = ttest_1samp(differences, 0).confidence_interval()
        lost = (np.sign(aucs.drop(columns=method).sub(aucs[method], axis=0)).mean() + 1) / 2
        expected = [len(differences), 1 + lost.sum(), 1 - lost.mean(), differences.mean()]
        assert list(row) == pytest.approx([*expected, *interval], abs=1e-9)


def test_other_metrics_are_those_of_the_chosen_predictions(runs, site):
    scores = pd.read_csv(site / "tables/method_scores.csv", index_col=["cohort", "method"])
    switched = 0
    for run, title in zip(runs, TITLES, strict=True):
        for model in ("logistic", "lda"):
            chosen, row = chosen_predictions(run, model), scores.loc[title, model]
            switched += chosen["pipeline"].nunique() > 1
            assert row["brier"] == pytest.approx(brier_score_loss(chosen.outcome, chosen.risk))
            tjur = chosen.groupby("outcome")["risk"].mean().diff().iloc[-1]
            assert row["tjur"] == pytest.approx(tjur, abs=0.01)
    assert switched


def test_the_effect_of_a_handler_recomputes(runs, site):
    own = [run.tables["handlers"].query("imbalance == 'downsample'") for run in runs]
    effect = pd.read_csv(site / "tables/handlers.csv").iloc[0]
    assert effect["auc"] == pytest.approx(np.mean([each["difference"].mean() for each in own]))
    assert effect["raw_mean_risk"] > 1.5 and effect["raw_brier"] > 0
    assert effect["model_names"] == "lda, logistic, naive_bayes"


def test_a_handler_that_ran_with_few_models_says_so(site):
    effect = pd.read_csv(site / "tables/handlers.csv")
    narrow = effect.assign(handler="smote", models=1, model_names="lda")
    assert summary(pd.concat([effect, narrow], ignore_index=True)).count("tried only with lda") == 1


def test_a_validation_that_cannot_find_known_patients_says_so_on_the_site(runs, tmp_path):
    with pytest.warns(UserWarning, match="No patient key links it"):
        new = patients(100, 5).drop(columns="Patient")
        validation = penux_bench.validate(
            runs[2], new, pipeline="logistic+none", out=tmp_path / "v"
        )
    site = penux_bench.publish(runs[2], validation, out=tmp_path / "site").parent
    assert "No patient key links it" in pd.read_csv(site / "tables/cohorts.csv")["cautions"].iloc[1]


def test_a_reader_finds_the_answer_changes_the_metric_and_opens_a_cohort(site):
    by_metric = pd.read_csv(site / "tables/methods_by_metric.csv").groupby("metric")
    with opened(site / "index.html", width=390) as page:
        answer, figure = page.locator(".lead:visible").first, page.locator("figure:visible").first
        assert answer.inner_text().startswith(by_metric.get_group("auc")["method"].iloc[0])
        assert "on AUC over 3 cohorts" in answer.inner_text()
        assert "downsampling" in page.inner_text("main > section")
        box = figure.locator(".mark-symbol.role-mark path").first.bounding_box()
        assert 0 < box["x"] < 390 and box["y"] < 844
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert "only 2 of 3 cohorts" in page.inner_text("main")

        label = next(o for o in page.locator("option").all_text_contents() if "Tjur" in o)
        page.get_by_label("Metric").first.select_option(label)
        tjur = by_metric.get_group("tjur")
        assert answer.inner_text().startswith(tjur["method"].iloc[0])
        assert label in answer.inner_text()
        names = page.locator("[role=tabpanel] td.name:visible").all_inner_texts()
        assert [name.split()[0] for name in names] == list(tjur["method"])

        page.get_by_role("tab", name="Cohorts").click()
        assert "exploratory" in page.get_by_role("row").filter(has_text="Ward C").inner_text()
        page.get_by_label("Filter rows").first.fill("<i>")
        page.get_by_role("link", name=TITLES[0]).click()
        assert page.inner_text("h1") == TITLES[0]
        page.wait_for_load_state()
        show_everything(page)
        assert drawn_figures(page)
        page.go_back()
        assert page.get_by_label("Filter rows").first.input_value() == "<i>"
        assert page.locator("[role=tabpanel] td.name:visible").count() == 1
        assert label in answer.inner_text()


def test_pages_share_the_library_and_files_are_described_and_fit_for_excel(site):
    assert max(page.stat().st_size for page in site.rglob("*.html")) < 1_000_000
    assert "A plugin’s own table" not in (site / "index.html").read_text("utf-8")
    contents = [file.read_bytes() for file in site.rglob("*.csv")]
    assert all(content.isascii() != content.startswith(BOM_UTF8) for content in contents)
    assert "Łódź" in set(pd.read_csv(site / "tables/cohorts.csv")["cohort"])
    large = [pd.read_csv(site / "runs/0/tables/thresholds.csv")]
    large.append(pd.read_json(site / "runs/0/tables/thresholds.json"))
    pd.testing.assert_frame_equal(*large, check_dtype=False, atol=1e-9)


def test_reruns_overlaps_and_other_budgets_do_not_count(runs, site, tmp_path):
    part = patients(300, 0).iloc[:180].drop(columns=["BMI", "Sex"])
    part.columns = [name if name == "Severe" else f"v{at}" for at, name in enumerate(part)]
    others = {
        "shares patients with <i>Ward</i> A": fitted(part, tmp_path / "part", group="v0"),
        "rerun of Łódź": fitted(patients(250, 1), tmp_path / "again", seed=1),
        "2 tuning trials": fitted(patients(200, 7), tmp_path / "longer", trials=2),
    }
    more = penux_bench.publish(*others.values(), *runs, out=tmp_path / "site").parent
    assert (more / "methods.csv").read_text() == (site / "methods.csv").read_text()
    reasons = pd.read_csv(more / "tables/cohorts.csv")["reason"]
    assert all(words in reason for words, reason in zip(others, reasons, strict=False))
    assert "Not counted: 3 results" in (more / "index.html").read_text("utf-8")


def test_a_rerun_on_the_same_folds_adds_its_model(runs, tmp_path):
    extra = fitted(patients(100, 2), tmp_path / "extra", models="naive_bayes")
    site = penux_bench.publish(runs, extra, out=tmp_path / "site").parent
    assert set(pd.read_csv(site / "methods.csv")["cohorts"]) == {3}
    alone = fitted(patients(100, 2), tmp_path / "alone", models="lda")
    joined = penux_bench.publish(alone, extra, out=tmp_path / "two").with_name("methods.csv")
    assert set(pd.read_csv(joined)["method"]) == {"lda", "naive_bayes"}
    scores = pd.read_csv(site / "tables/method_scores.csv", index_col=["cohort", "method"])
    own = extra.leaderboard.set_index("pipeline").loc["naive_bayes+none"]
    for metric in ("auc", "ppv", "calibration_slope", "tjur"):
        assert scores.at[("Ward C", "naive_bayes"), metric] == pytest.approx(own[metric])


def test_simulated_and_reserved_cohorts_and_hold_outs(runs, tmp_path):
    def dataset(name, seed, **about):
        about["settings"] = {"outcome": "Severe"}
        made = penux_bench.Dataset(name, lambda: patients(260, seed), title=name.title(), **about)
        settings = QUICK | {"models": "logistic,naive_bayes", "imbalance": "none"}
        held = {"late": {"fraction": 0.3}}
        return penux_bench.run(name, plugins=[made], holdouts=held, out=tmp_path / name, **settings)

    toy = dataset("toy", 8, simulated=True)
    kept = dataset("kept", 9, reserved=True, outcome_name="Severe disease")
    alone = penux_bench.publish(toy, out=tmp_path / "alone")
    assert "no method is ranked" in alone.read_text("utf-8")
    assert pd.read_csv(alone.with_name("methods.csv")).empty
    front = penux_bench.publish(runs[0], toy, kept, out=tmp_path / "site")
    for words in ("patients are simulated", "Severe disease", ">Kept<", ">late<", "hold-out"):
        assert words in front.read_text("utf-8")
    assert pd.read_csv(front.with_name("methods.csv"))["cohorts"].max() == 2
    assert set(pd.read_csv(front.parent / "tables/methods_reserved.csv")["cohorts"]) == {1}


def test_stored_results_are_ranked_and_marked_and_failures_are_shown(runs, tmp_path):
    new = fitted(patients(300, 0), tmp_path / "new", models="lda")
    tables = evidence(runs[0].tables)
    stored = {name for name in tables["leaderboard"]["pipeline"] if "lda" not in name}
    tables["leaderboard"].loc[tables["leaderboard"]["pipeline"].isin(stored), "tjur"] = np.nan
    standing = Standing(tables, frozenset(stored), ["Made by a command."])
    failures = {"lost": "It has <no> events."}
    front = build_site(
        [new.path], tmp_path / "site", "T", standing=lambda _: standing, failures=failures
    )
    text = front.read_text("utf-8")
    for words in ("Made by a command.", ">stored<", "another machine", "It has &lt;no&gt; events."):
        assert words in text
    assert "Only lda has a figure" in text
    assert len(pd.read_csv(front.with_name("methods.csv"))) == 5


def test_a_page_is_used_again_only_if_a_redraw_would_be_the_same(runs, tmp_path, monkeypatch):
    run = shutil.copytree(runs[2].path, tmp_path / "run")
    drawn, draw = [], cohort_pages.page_html
    monkeypatch.setattr(cohort_pages, "page_html", lambda *a: drawn.append(a) or draw(*a))

    def published(out):
        build_site([run], tmp_path / out, "T", registry=discover())
        return (tmp_path / out / "runs/run/index.html").read_text("utf-8")

    reused = published("first")
    assert not drawn
    own = (run / "leaderboard.html").read_text("utf-8")
    (run / "leaderboard.html").write_text(own.replace("<h1>", "<h1>Mrs Smith"), "utf-8")
    assert published("first") == published("second") == reused
    assert len(drawn) == 1
    runs[2].leaderboard.assign(auc=0.123).to_parquet(run / "tables/leaderboard.parquet")
    assert "0.123" in published("first")
