"""Pascal VOC: an XML file for each image, whose pixels count from 1 and include both corners."""

from collections.abc import Iterator
from pathlib import Path
from xml.sax import ContentHandler, SAXParseException, xmlreader

from defusedxml import DefusedXmlException, sax

from cascadec_trainer.datasets.locating import Locator
from cascadec_trainer.datasets.parsing import (
    Findings,
    Malformed,
    Mention,
    flag,
    number,
    parse_rows,
    read_bytes,
    sized_box,
)
from cascadec_trainer.limits import MAX_NESTING

Fields = dict[str, str]  # text by path, such as "bndbox/xmin"


class _Flattener(ContentHandler):
    """Collects the image's fields and each object's. SAX, unlike ElementTree, gives lines."""

    def __init__(self) -> None:
        super().__init__()
        self.image: Fields = {}
        self.objects: list[tuple[int, Fields]] = []
        self._path: list[str] = []
        self._text: list[str] = []

    def setDocumentLocator(self, locator: xmlreader.Locator) -> None:
        self._position = locator

    def startElement(self, name: str, attrs: xmlreader.AttributesImpl) -> None:
        line = self._position.getLineNumber() or 1
        self._path.append(name.lower())
        self._text = []
        if self._path[0] != "annotation":
            raise Malformed("a Pascal VOC file starts with <annotation>", line)
        if len(self._path) > MAX_NESTING:
            raise Malformed(f"the XML is nested past the limit of {MAX_NESTING} levels", line)
        if self._path[1:] == ["object"]:
            self.objects.append((line, {}))

    def characters(self, content: str) -> None:
        self._text.append(content)

    def endElement(self, name: str) -> None:
        text, self._text = "".join(self._text).strip(), []
        if self._path[1:2] == ["object"]:
            self.objects[-1][1]["/".join(self._path[2:])] = text
        else:
            self.image["/".join(self._path[1:])] = text
        self._path.pop()


def read_voc(file: Path, locator: Locator) -> Findings:
    document = _Flattener()
    try:
        sax.parseString(read_bytes(file), document)
    except SAXParseException as error:
        raise Malformed(f"not valid XML: {error.getMessage()}", error.getLineNumber()) from error
    except DefusedXmlException as error:
        raise Malformed("XML that declares entities is not read") from error
    except (LookupError, ValueError) as error:
        raise Malformed(f"the XML's encoding cannot be read ({error}); use UTF-8") from error
    # Files are often renamed in pairs, which leaves <filename> behind.
    image = str(locator.partner(file) or document.image.get("filename") or f"{file.stem}.*")
    width, height = (
        number(document.image.get(f"size/{side}") or "0", side) for side in ("width", "height")
    )

    def parse(line: int, fields: Fields) -> Iterator[Mention]:
        left, top, right, bottom = (
            number(fields.get(f"bndbox/{name}", ""), f"<{name}>")
            for name in ("xmin", "ymin", "xmax", "ymax")
        )
        numbers = left - 1, top - 1, _extent(left, right), _extent(top, bottom)
        ignore = flag(fields.get("difficult", "").replace("Unspecified", ""), "<difficult>")
        yield Mention(image, line, sized_box(numbers, fields.get("name", ""), ignore))

    yield Mention(image, 1, size=(width, height))
    yield from parse_rows(file, document.objects, parse)


def _extent(first: float, last: float) -> float:
    """Equal corners are a stray click in the labelling tool, not an object of one pixel."""
    return last - first + 1 if last > first else last - first
