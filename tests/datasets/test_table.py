import pytest

from cascadec_core.errors import CascadecError
from cascadec_trainer.datasets import Box, read_dataset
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


@pytest.mark.parametrize(
    "text",
    [
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,200,100,nut,140,60,160,90",
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.png,20,30,nut,140,60,160,90",
        "ImageID,LabelName,Confidence,XMin,XMax,YMin,YMax,IsGroupOf\na,nut,1,.7,.8,.6,.9,-1",
        'image_id,width,height,bbox,category\na,200,100,"[140.0, 60.0, 20.0, 30.0]",nut',
        "label_name,bbox_x,bbox_y,bbox_width,bbox_height,image_name,image_width,image_height\n"
        "nut,140,60,20,30,a.png,200,100",
        "Filename;Width;Height;Roi.X1;Roi.Y1;Roi.X2;Roi.Y2;ClassId\na.png;200;100;140;60;160;90;nut",
        "img,x0,y0,x1,y1,name\na.png,140,60,160,90,nut",
        "frame,left,top,right,bottom,label\na.png,140,60,160,90,nut",
        "name,left,top,width,height,label\na.png,140,60,20,30,nut",
        "file,x_center,y_center,w,h,label\na.png,150,75,20,30,nut",
        "file,cx,cy,w,h,label\na.png,.75,.75,.1,.3,nut",
        "file,x1,y1,x2,y2,x3,y3,x4,y4,label\na.png,150,60,160,70,150,90,140,70,nut",
        "#filename,region_count,region_shape_attributes,region_attributes\n"
        'a.png,1,"{""name"":""ellipse"",""cx"":150,""cy"":75,""rx"":10,""ry"":15}",'
        '"{""note"":""worn"",""type"":{""nut"":true}}"',
    ],
)
def test_the_columns_of_other_tools(read, tmp_path, text):
    put_images(tmp_path, "a.png", size=(200, 100))
    assert read(text).items[0].boxes == (Box(140, 60, 20, 30, "nut"),)


def test_an_image_resized_after_labelling_is_named(read):
    with pytest.raises(CascadecError, match=r"é.png is 641x479, but .* drawn on 400x200"):
        read("filename,width,height,xmin,ymin,xmax,ymax\né.png,400,200,280,120,320,160")
