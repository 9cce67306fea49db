"""Cohorts with images, through run, check, validate and predict."""

import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

pytest.importorskip("skimage")
pytest.importorskip("pywt")

import penux_bench
from penux_bench import Extractor, InputError, Model
from penux_bench.cli import main
from penux_bench.execute.extraction import with_features
from penux_bench.execute.stored_results import StoredResults
from penux_bench.plugin_api import registry
from penux_bench.results.inline import run_inline
from tests.leaderboard.chromium import opened, show_everything
from tests.plugins.imaging.drawn import cohort, png, saved_again

pytestmark = pytest.mark.real_workers
COLUMNS = {"outcome": "label", "image": "scan", "mask": "outline", "pixel_size": "mm"}
QUICK = {"preset": "quick", "folds": 4, "explain": False}
FLAGS = ["--outcome", "label", "--image", "scan", "--mask", "outline", "--pixel-size", "mm"]
NETWORK = "efficientnet_b0"
BRIEF = {"head_epochs": 3, "epochs": 1, "stages": 1}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return cohort(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def settings(weights_folder, tmp_path_factory):
    # A copy, so that a test can take it away.
    weights = tmp_path_factory.mktemp("given")
    shutil.copy(weights_folder / f"{NETWORK}.safetensors", weights)
    return {
        **COLUMNS,
        **QUICK,
        "extractors": ["radiomics", NETWORK],
        "extractor_options": {NETWORK: {"size": 32}},
        "models": ["logistic", NETWORK],
        "imbalance": ["none", "augment"],
        "spaces": {NETWORK: BRIEF, "logistic": {"C": 0.1}},
        "weights": weights,
    }


@pytest.fixture(scope="module")
def run(study, settings, tmp_path_factory):
    return penux_bench.run(study, **settings, jobs=1, out=tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="module")
def later(tmp_path_factory):
    return cohort(tmp_path_factory.mktemp("later"), rows=25, seed=1)


def test_table_image_and_fused_pipelines_share_one_leaderboard(run):
    board = run.tables["leaderboard"].set_index("pipeline")
    inputs = ["table", "radiomics", "fusion_radiomics", NETWORK, f"fusion_{NETWORK}"]
    tuned = [f"{NETWORK}+none@image", f"{NETWORK}+augment@image"]
    assert set(board.index) == {*(f"logistic+none@{i}" for i in inputs), *tuned, "auto", "ensemble"}
    assert (board.status == "ok").all()
    assert board.auc["logistic+none@table"] < 0.75 < board.auc.drop("logistic+none@table").min()
    assert run.manifest["plan"]["reference"] == "logistic+none@table"
    predictions = pd.read_parquet(run.path / "private" / "predictions.parquet")
    assert (predictions.groupby("row").fold.nunique() == 1).all()


def test_a_models_name_still_stands_for_its_best_pipeline_among_several_locked(run):
    from penux_bench.apply.locked.models import Locked

    locked = Locked.of(run)
    assert sum(member.model == "logistic" for member in locked.recipe.members.values()) == 5
    assert locked.named("logistic") in locked.members(["ensemble"])


def test_a_second_run_measures_nothing_and_another_process_gives_the_same_risks(
    run, study, settings, monkeypatch
):
    from rich.console import Console

    from penux_bench.execute import extraction

    monkeypatch.delattr(extraction, "_extract")
    plan = extraction.with_checkpoints(penux_bench.check(study, **settings), Console())
    plan = with_features(plan, StoredResults(run.path / "private" / "features"), Console())
    stored = pd.read_parquet(run.path / "private" / "predictions.parquet")
    np.testing.assert_array_equal(run_inline(plan)[1].predictions.risk, stored.risk)


def test_the_page_has_the_loss_curves_and_nothing_shareable_has_an_image(run, study):
    with opened(run.path / "leaderboard.html") as page:
        show_everything(page)
        assert page.locator('figure[data-name="Loss by epoch"] .mark-line path').count() >= 2
        assert page.get_by_text("did clearly better than the table alone").count() == 1
        assert page.locator("img").count() == 0
    epochs = run.tables["epochs"].query("pipeline.str.contains('none')")
    assert list(epochs.stage) == ["head"] * 3 + ["stage 1"]
    assert epochs.test_loss.iloc[-1] < epochs.test_loss.iloc[0]
    private = run.path / "private"
    shared = [f for f in run.path.rglob("*") if f.is_file() and not f.is_relative_to(private)]
    assert shared and not {file.suffix for file in shared} & {".png", ".npz", ".pickle"}
    for file in shared:
        is_table = file.suffix == ".parquet"
        text = pd.read_parquet(file).to_csv() if is_table else file.read_text("latin-1")
        assert "images/1" not in text and str(study.parents[1]) not in text


@pytest.mark.parametrize("pipeline", ["logistic", NETWORK])
def test_predict_reads_new_images_and_needs_only_the_runs_folder(run, later, settings, pipeline):
    table = pd.read_csv(later)
    table.drop(columns="label").iloc[::-1, ::-1].to_csv(later.with_name("back.csv"), index=False)
    away = settings["weights"].rename(settings["weights"].with_suffix(".away"))
    try:
        risks, backwards = (
            penux_bench.predict(run, file, pipeline=pipeline, contributions=0).risk
            for file in (later, later.with_name("back.csv"))
        )
    finally:
        away.rename(settings["weights"])
    assert penux_bench.auc(table.label.to_numpy(), risks.to_numpy()) > 0.9
    np.testing.assert_allclose(backwards[::-1], risks, atol=1e-4)


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_a_network_is_rebuilt_from_its_recipe(run, later, tmp_path):
    copy = shutil.copytree(run.path, tmp_path / "run", ignore=shutil.ignore_patterns("*.pickle"))
    stored, rebuilt = (penux_bench.predict(r, later, pipeline=NETWORK).risk for r in (run, copy))
    np.testing.assert_array_equal(rebuilt, stored)


@pytest.mark.filterwarnings("ignore::penux_bench.notes.Notice")
def test_validate_leaves_out_an_image_that_was_in_development(run, study, later, tmp_path):
    table = pd.read_csv(later)
    saved_again(study.parent / "images/5.png", later.parent / "again.png")
    table.loc[0, "scan"] = "again.png"
    table.to_csv(later.with_name("overlap.csv"), index=False)
    found = penux_bench.validate(run, later.with_name("overlap.csv"), out=tmp_path / "out")
    board = found.tables["leaderboard"].set_index("model")
    assert (board.n == 24).all() and board.auc[NETWORK] > 0.9 and board.auc["auto"] > 0.9
    assert {"table", "radiomics", "fusion_radiomics", NETWORK, "image"} <= set(board.features)
    assert found.tables["left_out"].known_by_values.item() == 1


def test_validate_knows_an_image_though_no_locked_model_reads_images(study, later, tmp_path):
    run = penux_bench.run(
        study, **COLUMNS, **QUICK, extractors="none", models="logistic", jobs=1, out=tmp_path / "r"
    )
    saved_again(study.parent / "images/5.png", later.parent / "twin.png")
    file = later.with_name("twin.csv")
    pd.read_csv(later).replace("images/0.png", "twin.png").to_csv(file, index=False)
    with pytest.warns(UserWarning, match="Left out 1 row of patients with an image"):
        found = penux_bench.validate(run, file, positive="1", out=tmp_path / "out")
    assert (found.tables["leaderboard"].n == 24).all()


def test_predict_stops_at_a_missing_image_or_pixel_sizes_in_another_unit(run, later):
    table, file = pd.read_csv(later), later.with_name("bad.csv")
    table.assign(mm=500).to_csv(file, index=False)
    with pytest.raises(InputError, match=r"(?s)unit or coding.*'mm'"):
        penux_bench.predict(run, file)
    table.replace("images/3.png", "images/gone.png").to_csv(file, index=False)
    with pytest.raises(InputError, match=r"data row 4: the image images/gone\.png is missing"):
        penux_bench.predict(run, file)


def test_every_bad_image_is_named_with_its_row_before_a_folder_is_made(tmp_path):
    file = cohort(tmp_path)
    (tmp_path / "images/2.png").unlink()
    (tmp_path / "images/6.png").write_text("no image")
    png(tmp_path / "masks/11.png", np.zeros((40, 48), bool))
    png(tmp_path / "masks/30.png", np.ones((9, 9), bool))
    arguments = [str(file), *FLAGS, "--extractors", "radiomics", "--out", str(tmp_path / "out")]
    result = CliRunner().invoke(main, ["check", *arguments])
    said = " ".join(result.output.split())
    assert result.exit_code == 2 and not (tmp_path / "out").exists()
    assert "data row 3: the image images/2.png is missing" in said
    assert "data row 7: the image 6.png cannot be read" in said
    assert "data row 12: the mask 11.png is empty" in said
    assert "data row 31: the mask 30.png is 9 × 9 but its image is 48 × 40" in said


def test_rows_that_share_an_image_share_a_fold_even_with_no_table(tmp_path):
    file = cohort(tmp_path)
    for row in range(20, 40):
        saved_again(tmp_path / f"images/{row - 20}.png", tmp_path / f"images/{row}.png")
    plan = penux_bench.check(
        file, **COLUMNS, **QUICK, drop=["age", "side"], models="logistic", extractors="radiomics"
    )
    assert list(plan.pipelines) == ["logistic+none@radiomics"]
    for fit in plan.splits.fits.values():
        assert not set(fit.train % 20) & set(fit.scored % 20)


def test_check_counts_one_predictor_and_the_keys_that_share_an_image(tmp_path):
    file = cohort(tmp_path)
    saved_again(tmp_path / "images/0.png", tmp_path / "images/5.png")
    arguments = [str(file), *FLAGS, "--extractors", "radiomics", "--drop", "side"]
    said = " ".join(CliRunner().invoke(main, ["check", *arguments]).output.split())
    assert "1 predictor; 39 patients" in said
    assert "Found 1 patient key with the same image as another key." in said


def test_a_run_on_the_table_lists_no_model_of_images_and_says_how_to_use_them(study):
    plan = penux_bench.check(study, outcome="label")
    assert not [n for n in plan.pipelines if "@" in n or "augment" in n or "resnet" in n]
    assert any("--image" in note and "'scan'" in note for note in plan.cohort.audit["notes"])


@pytest.mark.parametrize(
    ("library", "asked", "extra"),
    [
        ("timm", {"models": "resnet50"}, "imaging"),
        ("scikit-image", {**COLUMNS, "extractors": "radiomics"}, "radiomics"),
    ],
)
def test_asking_without_the_extra_names_it(study, monkeypatch, library, asked, extra):
    found = registry.distributions
    monkeypatch.setattr(
        registry, "distributions", lambda name: found(name=name) if name != library else []
    )
    with pytest.raises(InputError, match=f"needs the {extra} extra"):
        penux_bench.check(study, **{"outcome": "label", **asked})


class Memoriser:
    """Predicts 1 for an image that it has trained on, and 0 for any other."""

    def __init__(self, params, seed):
        self.seen = set()

    def train(self, examples, y, weights):
        self.seen = {image.tobytes() for image in examples.images}
        yield {"stage": "only", "loss": y.mean(), "accuracy": 1.0}

    def predict_proba(self, examples):
        seen = np.array([image.tobytes() in self.seen for image in examples.images], float)
        return np.column_stack([1 - seen, seen])


def raw_pixels(files):
    from penux_plugins.imaging.scans import read_scan

    return read_scan(files).pixels


def fails(image, weights):
    raise RuntimeError("out of order")


def test_no_scored_image_trains_anything_and_a_broken_extractor_costs_only_its_own(study, tmp_path):
    from rich.console import Console

    plan = penux_bench.check(
        study,
        **COLUMNS,
        **QUICK,
        models=["logistic", Model("memoriser", Memoriser, images="pixels")],
        imbalance=["none", "augment", "downsample", "smote"],
        extractors=[Extractor("broken", raw_pixels, fails, lambda: ["a"])],
        plugins=[Extractor("pixels", raw_pixels, fails, lambda: [])],
    )
    plan = with_features(plan, StoredResults(tmp_path), Console())
    assert "out of order" in plan.skipped["logistic+none@fusion_broken"]
    assert "memoriser+smote@image" in plan.skipped
    evaluations = run_inline(plan)[0].evaluations
    for handler, events in {"none": 0.4, "augment": 24 / 42, "downsample": 0.5}.items():
        for fold in evaluations[f"memoriser+{handler}@image"]:
            assert not fold.output.any() and not fold.inner_output.any()
            assert fold.epochs[0]["loss"] == pytest.approx(events)
