"""Pascal VOC: an XML file for each image, whose pixels count from 1 and include both corners."""

from collections.abc import Iterator
from pathlib import Path

from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import Findings, Mention, flag, number, parse_rows, sized_box
from cascadec_trainer.datasets.shapes import around_rectangle
from cascadec_trainer.datasets.xml_tree import Element, read_xml


def read_voc(file: Path, locator: Locator) -> Findings:
    document = read_xml(file, "Pascal VOC", "annotation")
    # Files are often renamed in pairs, which leaves <filename> behind.
    image = str(locator.partner(file) or document.text_at("filename") or f"{file.stem}.*")
    width, height = (
        number(document.text_at("size", side) or "0", side) for side in ("width", "height")
    )

    def parse(line: int, thing: Element) -> Iterator[Mention]:
        corners = {corner.tag: corner.text for corner in thing.all("bndbox", "*")}
        left, top, right, bottom = (
            number(corners.get(name, ""), f"<{name}>") for name in ("xmin", "ymin", "xmax", "ymax")
        )
        bounds = left - 1, top - 1, _extent(left, right), _extent(top, bottom)
        for attribute in thing.all("attributes", "attribute"):  # CVAT's addition
            if attribute.text_at("name") == "rotation":
                bounds = around_rectangle(bounds, number(attribute.text_at("value"), "rotation"))
        ignore = flag(thing.text_at("difficult").replace("Unspecified", ""), "<difficult>")
        yield Mention(image, line, sized_box(bounds, thing.text_at("name"), ignore))

    yield Mention(image, 1, size=(width, height))
    yield from parse_rows(file, ((thing.line, thing) for thing in document.all("object")), parse)


def _extent(first: float, last: float) -> float:
    """Equal corners are a stray click in the labelling tool, not an object of one pixel."""
    return last - first + 1 if last > first else last - first
