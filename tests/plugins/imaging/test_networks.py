"""The networks, with untrained weights and 32-pixel images."""

import pickle

import numpy as np
import pytest

torch = pytest.importorskip("torch")
timm = pytest.importorskip("timm")

from penux_bench import Examples, InputError, Weights, auc  # noqa: E402
from penux_plugins.imaging import backbone  # noqa: E402
from penux_plugins.imaging.finetuning import FineTuned  # noqa: E402
from penux_plugins.imaging.fusion import ContrastiveFusion  # noqa: E402
from penux_plugins.imaging.networks import NETWORKS, RESNET  # noqa: E402

SMALL = NETWORKS[0]
SETTINGS = {
    "learning_rate": 1e-4,
    "stages": 2,
    "head_epochs": 5,
    "epochs": 1,
    "batch_size": 12,
    "upside_down": False,
}


def stored(network, folder):
    return Weights(network.name, np.fromfile(network.weights(folder), np.uint8))


def examples(weights, seed, rows=24):
    """Events are brighter, and the table's first column follows the brightness."""
    rng, y = np.random.default_rng(seed), np.arange(rows) % 2
    level = 60 + 100 * y + rng.uniform(-20, 20, rows)
    images = (level[:, None, None, None] + rng.integers(-30, 30, (rows, 3, 32, 32))).astype("u1")
    X = np.column_stack([level / 50 - 2, rng.normal(size=rows)])
    return Examples(images, X, weights), y


@pytest.mark.parametrize("network", NETWORKS, ids=lambda network: network.name)
def test_the_stages_add_up_to_timms_own_network(weights_folder, network):
    weights = stored(network, weights_folder)
    pixels = examples(weights, 0)[0].images[0]
    model = timm.create_model(network.name, checkpoint_path=network.weights(weights_folder)).eval()
    mean, deviation = (
        torch.tensor(model.pretrained_cfg[k])[:, None, None] for k in ("mean", "std")
    )
    with torch.no_grad():
        maps = model.forward_features(((torch.tensor(pixels) / 255 - mean) / deviation)[None])
    expected = model.forward_head(maps, pre_logits=True)[0].numpy()
    assert expected.std() > 0.01 and len(expected) == len(network.columns())
    np.testing.assert_allclose(backbone.embed(network, pixels, weights), expected, atol=0.02)


def test_fine_tuning_unfreezes_in_stages_and_leaves_the_shared_network_alone(weights_folder):
    weights = stored(SMALL, weights_folder)
    (train, y), (test, truth) = examples(weights, 0), examples(weights, 1)
    before = backbone.embed(SMALL, test.images[0], weights)
    model = FineTuned(SMALL, 0, **SETTINGS)
    epochs = list(model.train(train, y, None))
    assert [epoch["stage"] for epoch in epochs] == ["head"] * 5 + ["stage 1", "stage 2"]
    assert epochs[-1]["loss"] < epochs[0]["loss"]
    risk = model.predict_proba(test)
    assert auc(truth, risk[:, 1]) > 0.9
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(test), risk)
    np.testing.assert_array_equal(backbone.embed(SMALL, test.images[0], weights), before)
    frozen = backbone.backbone(SMALL, weights).stages
    for tuned, original in zip(model.learned["stages"], frozen[:2], strict=True):
        assert not torch.equal(next(tuned.parameters()), next(original.parameters()))


def test_neither_the_cache_nor_watching_held_out_rows_changes_the_result(
    weights_folder, monkeypatch
):
    weights = stored(SMALL, weights_folder)
    (train, y), (test, _) = examples(weights, 0, rows=8), examples(weights, 1, rows=3)
    again = [*range(8), 1, 3, 3]

    def risks(watch):
        model = FineTuned(SMALL, 0, **SETTINGS | {"head_epochs": 1})
        for _ in model.train(Examples(train.images[again], train.X, weights), y[again], None):
            if watch:
                model.predict_proba(test)
        return model.predict_proba(test)

    cached = risks(watch=True)
    monkeypatch.setattr(backbone, "_loaded", {})
    monkeypatch.setattr(backbone, "REMEMBERED_BYTES", 0)
    np.testing.assert_array_equal(risks(watch=False), cached)


def test_a_repeated_training_image_is_distorted_and_a_predicted_one_is_not(weights_folder):
    weights = stored(SMALL, weights_folder)
    train, y = examples(weights, 0, rows=2)
    repeated = Examples(train.images[[0, 1, 1, 1]], train.X, weights)
    model = FineTuned(SMALL, 0, **SETTINGS | {"stages": 0})
    list(model.train(repeated, y[[0, 1, 1, 1]], None))
    plain = np.mean([backbone.embed(SMALL, image, weights) for image in repeated.images], axis=0)
    assert np.abs(model.learned["head"].mean.numpy() - plain).max() > 1e-3
    assert np.ptp(model.predict_proba(repeated)[1:, 1]) < 1e-6


def test_fusion_learns_to_pair_and_then_predicts_each_row_on_its_own(weights_folder):
    weights = stored(SMALL, weights_folder)
    (train, y), (test, truth) = examples(weights, 0), examples(weights, 1)
    model = ContrastiveFusion(
        SMALL, 0, **SETTINGS | {"stages": 1}, contrastive_epochs=5, temperature=0.1
    )
    epochs = list(model.train(train, y, None))
    assert [e["stage"] for e in epochs] == ["contrastive"] * 5 + ["head"] * 5 + ["stage 1"]
    assert epochs[4]["loss"] < 0.7 * epochs[0]["loss"]
    risk = model.predict_proba(test)[:, 1]
    assert auc(truth, risk) > 0.9
    alone = model.predict_proba(Examples(test.images[:1], test.X[:1], weights))[0, 1]
    assert alone == pytest.approx(risk[0], abs=1e-4)
    assert model.predict_proba(Examples(test.images[:1], test.X[1:2], weights))[0, 1] != alone


def test_absent_or_foreign_weights_are_named(weights_folder, tmp_path):
    with pytest.raises(InputError, match=r"resnet50\.safetensors"):
        RESNET.weights(tmp_path)
    with pytest.raises(ValueError, match="not one for ResNet-50"):
        backbone.backbone(RESNET, stored(SMALL, weights_folder))
