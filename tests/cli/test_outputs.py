"""An output replaces only an earlier output of its kind."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cascadec
from cascadec.outputs.drawing import draw_boxes
from support.commands import refuse, succeed

pytestmark = pytest.mark.usefixtures("here")

COMMANDS = {
    "out.csv": "detect model.cascadec photos --csv out.csv",
    "out/1.png": "detect model.cascadec photos --draw out",
    "out": "derive model.cascadec --threshold 1 -o out",
    "sheet.png": "inspect photos --draw sheet.png",
    "tree.png": "inspect model.cascadec --draw tree.png",
    "plot.png": "eval model.cascadec DIALS/test.csv --labelled-boxes --pose-plot plot.png",
    "plot.svg": "eval model.cascadec DIALS/test.csv --labelled-boxes --pose-plot plot.svg",
    "plot.pdf": "eval model.cascadec DIALS/test.csv --labelled-boxes --pose-plot plot.pdf",
    "page.html": "eval model.cascadec DIALS/test.csv --report page.html",
    "part.html": "train DIALS/labels.csv --config DIALS/quick.toml --nodes 2 -o part",
    "part": "train DIALS/labels.csv --config DIALS/quick.toml --nodes 2 --no-report -o part",
}


@pytest.mark.parametrize("output", COMMANDS)
def test_a_users_file_is_kept_unless_forced_and_a_command_can_be_repeated(output, dials):
    command = [word.replace("DIALS", str(dials)) for word in COMMANDS[output].split()]
    Path(output).parent.mkdir(exist_ok=True)
    shutil.copy("photos/0.png", output)
    before = set(Path().rglob("*"))
    assert "--force" in refuse(*command)
    assert Path(output).read_bytes() == Path("photos/0.png").read_bytes()
    assert set(Path().rglob("*")) == before
    succeed(*command, "--force")
    assert Path(output).read_bytes() != Path("photos/0.png").read_bytes()
    succeed(*command)


@pytest.mark.parametrize(
    "labels",
    [
        b"image,x,y,w,h\r\n0.png,1,2,30,30\r\n",
        b"image,x,y,w,h,score\n0.png,1,2,30,30,7\n",
        b"image,x,y,w,h,score\r\n0.png,1,2,30,30,0.93\r\n",
        b"image,x,y,w,h,score\r\n0.png,1,2,30,30,7\r\n1.png,1,2,30,30,\r\n",
    ],
    ids=["labels", "saved again", "another detector's", "with a box added"],
)
def test_labels_beside_the_photos_are_not_replaced_by_detections(labels):
    Path("photos/labels.csv").write_bytes(labels)
    refuse("detect", "model.cascadec", "photos", "--csv", "photos/labels.csv")
    assert Path("photos/labels.csv").read_bytes() == labels


def test_an_output_of_another_kind_is_kept_and_an_empty_file_is_not():
    succeed("inspect", "photos", "--draw", "out/0.png")
    assert "not a drawing" in refuse("detect", "model.cascadec", "photos", "--draw", "out")
    detector = cascadec.load("model.cascadec")
    with pytest.raises(cascadec.CascadecError, match="not a model"):
        detector.save("out/0.png")
    Path("empty").touch()
    detector.save("empty")
    assert cascadec.load("empty").model == detector.model


def test_force_does_not_replace_an_input():
    command = "detect", "model.cascadec", "photos", "--csv", "photos/0.png", "--force"
    assert "one of the inputs" in refuse(*command)


def test_drawings_among_the_photos_are_not_drawn_on_again():
    command = "detect", "model.cascadec", "photos", "--draw", "photos/drawn"
    assert succeed(*command) == succeed(*command)
    assert len(list(Path("photos/drawn").iterdir())) == 3


def test_the_demo_keeps_a_users_picture():
    Path("cascadec-demo/demo-data").mkdir(parents=True)
    shutil.copy("photos/0.png", "cascadec-demo/demo-data/astronaut.png")
    assert "astronaut.png exists" in refuse("demo")
    assert len(list(Path("cascadec-demo").rglob("*"))) == 2


def test_a_label_has_one_colour_whatever_else_is_in_the_photo():
    def colour_of_the_dog(*others):
        dog = cascadec.Box(10, 30, 20, 20, 1, "dog", "any")
        draw_boxes(Path("photos/0.png"), [dog, *others], ("cat", "dog"), Path("drawn.png"))
        return np.asarray(Image.open("drawn.png"))[49, 20].tolist()

    assert colour_of_the_dog() == colour_of_the_dog(cascadec.Box(60, 30, 20, 20, 1, "cat", "any"))
