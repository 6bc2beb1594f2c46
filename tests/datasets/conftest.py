import pytest

from cascadec_trainer.datasets import Box
from support.annotations import put_images


@pytest.fixture
def scenes(tmp_path):
    """Boxes by image name, in canonical order. The images are in tmp_path/images."""
    boxes = {
        "a b.png": (Box(0, 0, 31, 17, "no"), Box(100.5, 7, 33.3, 41, "cone")),
        "café.png": (Box(-4, 450, 60, 40, "cone"),),
        "empty.png": (),
    }
    put_images(tmp_path / "images", *boxes)
    return boxes
