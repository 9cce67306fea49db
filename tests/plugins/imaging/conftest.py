import pytest


@pytest.fixture(scope="session")
def weights_folder(tmp_path_factory):
    pytest.importorskip("timm")
    from tests.plugins.imaging.drawn import random_weights

    folder = tmp_path_factory.mktemp("weights")
    for name in ("efficientnet_b0", "resnet50", "densenet201"):
        random_weights(folder, name)
    return folder
