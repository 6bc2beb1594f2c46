"""Writers for each annotation form, which lay files out as the usual tools do.

Each takes a folder and {image name: boxes}, expects the images in folder/images, and returns
the path to read.
"""

import json
import struct
from urllib.parse import quote

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 641, 479


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def put_images(folder, *names, size=(WIDTH, HEIGHT)):
    for name in names:
        Image.new("L", size, 90).save(put(folder / name, b""))


def write_csv(folder, scenes):
    rows = ["image,x,y,w,h,label,ignore"]
    for name, boxes in scenes.items():
        cells = [f"{b.x},{b.y},{b.w},{b.h},{b.label},{b.ignore:d}" for b in boxes] or [",,,,,"]
        rows += [f"images/{name},{row}" for row in cells]
    return put(folder / "boxes.csv", "\n".join(rows) + "\n")


def write_coco(folder, scenes, size=(WIDTH, HEIGHT)):
    labels = _labels(scenes)
    document = {
        "categories": [{"id": n, "name": label} for n, label in enumerate(labels)],
        "images": [
            {"id": n, "file_name": name, "width": size[0], "height": size[1]}
            for n, name in enumerate(scenes)
        ],
        "annotations": [
            {
                "image_id": n,
                "category_id": labels.index(b.label),
                "bbox": [b.x, b.y, b.w, b.h],
                "iscrowd": int(b.ignore),
            }
            for n, boxes in enumerate(scenes.values())
            for b in boxes
        ],
    }
    return put(folder / "annotations/instances.json", json.dumps(document, indent=1))


def write_voc(folder, scenes, size=(WIDTH, HEIGHT)):
    for name, boxes in scenes.items():
        objects = "".join(
            f"<object><name>{b.label}</name><difficult>{b.ignore:d}</difficult><bndbox>"
            f"<xmin>{b.x + 1}</xmin><ymin>{b.y + 1}</ymin>"
            f"<xmax>{b.x + b.w}</xmax><ymax>{b.y + b.h}</ymax></bndbox></object>\n"
            for b in boxes
        )
        put(
            (folder / "Annotations" / name).with_suffix(".xml"),
            f"<annotation><filename>{name}</filename>\n"
            f"<size><width>{size[0]}</width><height>{size[1]}</height></size>\n"
            f"{objects}</annotation>\n",
        )
    return folder / "Annotations"


def write_yolo(folder, scenes, decimals=6):
    labels = _labels(scenes)
    for name, boxes in scenes.items():
        lines = []
        for b in boxes:
            shares = np.divide([b.x + b.w / 2, b.y + b.h / 2, b.w, b.h], [WIDTH, HEIGHT] * 2)
            lines.append(
                f"{labels.index(b.label)} " + " ".join(f"{s:.{decimals}f}" for s in shares)
            )
        put((folder / "labels" / name).with_suffix(".txt"), "\n".join(lines))
    return put(folder / "data.yaml", f"train: /moved/images\nnames: [{', '.join(labels)}]\n")


def write_edge_impulse(folder, scenes):
    boxes = {name: _impulse_boxes(boxes) for name, boxes in scenes.items()}
    return put(folder / "images/bounding_boxes.labels", json.dumps({"boundingBoxes": boxes}))


def write_edge_impulse_export(folder, scenes):
    files = [{"path": f"images/{n}", "boundingBoxes": _impulse_boxes(b)} for n, b in scenes.items()]
    return put(folder / "info.labels", json.dumps({"version": 1, "files": files}))


def write_cvat(folder, scenes, size=(WIDTH, HEIGHT)):
    lines = ["<annotations><version>1.1</version>"]
    for name, boxes in scenes.items():
        lines.append(f'<image name="{name}" width="{size[0]}" height="{size[1]}">')
        lines += [
            f'<box label="{b.label}" xtl="{b.x}" ytl="{b.y}" xbr="{b.x + b.w}" ybr="{b.y + b.h}"/>'
            for b in boxes
        ]
        lines.append("</image>")
    return put(folder / "annotations.xml", "\n".join([*lines, "</annotations>"]))


def write_labelme(folder, scenes, size=(WIDTH, HEIGHT)):
    for name, boxes in scenes.items():
        shapes = [
            {"label": b.label, "points": _corners(b)[::-1], "shape_type": "rectangle"}
            for b in boxes
        ]
        sides = {"imageWidth": size[0], "imageHeight": size[1]}
        document = {"shapes": shapes, "imagePath": f"..\\images\\{name}", **sides}
        put((folder / "labels" / name).with_suffix(".json"), json.dumps(document, indent=1))
    return folder / "labels"


def write_label_studio(folder, scenes, size=(WIDTH, HEIGHT)):
    sides = {"original_width": size[0], "original_height": size[1]}
    tasks = [
        {
            "annotations": [{"result": [{"value": _percent(b, size), **sides} for b in boxes]}],
            "data": {"image": f"/data/upload/1/0f3c9a1b-{name.replace(' ', '_')}"},
        }
        for name, boxes in scenes.items()
    ]
    return put(folder / "project.json", json.dumps(tasks, indent=1))


def write_label_studio_min(folder, scenes):
    tasks = [
        {
            "image": f"/data/local-files/?d=images/{quote(name)}",
            "annotation_id": 1,
            "label": [_percent(b, (WIDTH, HEIGHT)) for b in boxes],
        }
        for name, boxes in scenes.items()
    ]
    return put(folder / "project.json", json.dumps(tasks))


def write_via(folder, scenes):
    files = {
        f"{name}-1": {
            "filename": name,
            "regions": [
                {
                    "shape_attributes": {"name": "rect", **sides},
                    "region_attributes": {"kind": sides["label"]},
                }
                for sides in _impulse_boxes(boxes)
            ],
        }
        for name, boxes in scenes.items()
    }
    return put(folder / "via.json", json.dumps({"_via_img_metadata": files}))


def write_kitti(folder, scenes):
    for name, boxes in scenes.items():
        rows = (f"{b.label} 0 0 0 {b.x} {b.y} {b.x + b.w} {b.y + b.h}{' 0' * 7}\n" for b in boxes)
        put((folder / "labels" / name).with_suffix(".txt"), "".join(rows))
    return folder / "labels"


def write_keras(folder, scenes):
    labels = _labels(scenes)
    put(folder / "images/_classes.txt", "\n".join(labels))
    lines = [
        name
        + "".join(f" {b.x},{b.y},{b.x + b.w},{b.y + b.h},{labels.index(b.label)}" for b in boxes)
        for name, boxes in scenes.items()
    ]
    return put(folder / "images/_annotations.txt", "\n".join(lines))


def write_info(folder, scenes):
    lines = [
        f"images/{name}  {len(boxes)}" + "".join(f"  {b.x} {b.y} {b.w} {b.h}" for b in boxes)
        for name, boxes in scenes.items()
    ]
    return put(folder / "info.dat", "\n".join(lines) + "\n")


def write_vec(path, samples):
    records = (b"\0" + sample.astype("<i2").tobytes() for sample in samples)
    return put(path, struct.pack("<iihh", len(samples), samples[0].size, 0, 0) + b"".join(records))


def _labels(scenes):
    return sorted({box.label for boxes in scenes.values() for box in boxes})


def _corners(box):
    return [(box.x, box.y), (box.x + box.w, box.y + box.h)]


def _percent(box, size):
    numbers = np.divide([box.x, box.y, box.w, box.h], size * 2) * 100
    return dict(
        zip(("x", "y", "width", "height"), numbers, strict=True), rectanglelabels=[box.label]
    )


def _impulse_boxes(boxes):
    return [{"label": b.label, "x": b.x, "y": b.y, "width": b.w, "height": b.h} for b in boxes]


WRITERS = {
    write_csv: "csv",
    write_coco: "coco",
    write_voc: "voc",
    write_yolo: "yolo",
    write_edge_impulse: "edge-impulse",
    write_edge_impulse_export: "edge-impulse",
    write_info: "opencv",
    write_cvat: "cvat",
    write_labelme: "labelme",
    write_label_studio: "label-studio",
    write_label_studio_min: "label-studio",
    write_via: "via",
    write_kitti: "kitti",
    write_keras: "keras",
}
