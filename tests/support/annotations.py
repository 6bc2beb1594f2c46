"""Writers for each annotation form, which lay files out as the usual tools do.

Each takes a folder and {image name: boxes}, expects the images in folder/images, and returns
the path to read.
"""

import json
import struct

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
}
