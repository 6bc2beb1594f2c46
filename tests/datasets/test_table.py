import pytest

from cascadec_trainer.datasets import Box, read_dataset
from cascadec_trainer.errors import CascadecError
from support.annotations import put, put_images

PLAIN = "image,x,y,w,h,yaw,group\nin/é.png,1.5,-2,30,40,,East\n"


@pytest.fixture
def read(tmp_path):
    put_images(tmp_path / "in", "é.png")
    return lambda content: read_dataset(put(tmp_path / "t.csv", content))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("\n", ",,\n,,,\n\n"),
        PLAIN.replace("in/", "C:\\Users\\me\\in\\"),
        PLAIN.replace("in/é", "IN\\E\u0301"),
        PLAIN.replace("1.5,-2", '"1,5",\N{MINUS SIGN}2').replace(",,", ",N/A,"),
        "sep=;\nImage;X;Y;W;H;Yaw;Group\nin/é.png;1,5;-2;30,000;40;;East",
        PLAIN.replace(",", ";").replace("30", "30.000"),
        "Boxes, second try\n\n" + PLAIN,
        PLAIN.replace("\n", "\nimage,x,y,w,h,yaw,group\n", 1),
        "group,height,width,y,x,File Name\nEast,40,30,-2,1.5,é.png",
        "filename,xmin,ymin,xmax,ymax,group\nin/é.png,1.5,-2,31.5,38,East",
    ],
)
def test_every_way_of_saving_reads_the_same(read, tmp_path, text):
    (item,) = read(text).items
    assert (item.path, item.tags) == (tmp_path / "in/é.png", {"group": "East"})
    assert item.boxes == (Box(1.5, -2, 30, 40),)


def test_labels_flags_and_angles(read):
    dataset = read('image,x,y,w,h,class,ignore,yaw,pitch,roll\né.png,1,2,3,4,"a,b",FALSE,0,-6,7')
    assert dataset.items[0].boxes == (Box(1, 2, 3, 4, "a,b", False, 0, -6, 7),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("30", "wide"), "line 2: w is 'wide', which is not a number"),
        (PLAIN.replace("30", "inf"), "line 2: w is 'inf'"),
        (PLAIN.replace("30", ""), "line 2: the box has no w"),
        (PLAIN.replace("30", '"1,234"'), "line 2: w is '1,234', which reads two ways"),
        ("image;x;y;w;h\né.png;1,5;2;1.200;4", "line 2: w is '1.200', which reads two ways"),
        (PLAIN.replace("1.5", "1,5"), "line 2: the row has 8 cells"),
        (PLAIN.replace("East", '"East'), "line 2: the row is not valid CSV"),
        (PLAIN.replace("30,40", ".3,.4").replace("1.5", ".1"), "line 2: .* shares of the image"),
        (PLAIN.replace("yaw", "x"), "line 1: there are two columns named x"),
        (PLAIN.replace("group", "ignore"), "line 2: ignore is 'East'; write 0 or 1"),
        (PLAIN.encode("cp1252"), "line 2: the text is not UTF-8"),
        (PLAIN.partition("\n")[2], "no header names the columns"),
        (PLAIN.partition("\n")[0], "mentions no images"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(CascadecError, match=rf"t\.csv.*{message}"):
        read(content)
