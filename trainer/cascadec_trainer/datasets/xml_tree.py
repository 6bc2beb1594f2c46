"""XML as a tree whose elements know their lines, which ElementTree's do not."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.sax import ContentHandler, SAXParseException, xmlreader

from defusedxml import DefusedXmlException, sax

from cascadec_core.limits import MAX_NESTING
from cascadec_trainer.datasets.parsing import Malformed, read_bytes


@dataclass(slots=True)
class Element:
    tag: str  # in lower case
    line: int
    attributes: dict[str, str]
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def all(self, *path: str) -> list["Element"]:
        """The elements at a path of tags below this one, where * is any tag."""
        found = [self]
        for tag in path:
            found = [c for parent in found for c in parent.children if tag == c.tag or tag == "*"]
        return found

    def text_at(self, *path: str) -> str:
        return found[0].text if (found := self.all(*path)) else ""


class _Builder(ContentHandler):
    def __init__(self) -> None:
        super().__init__()
        self.open = [Element("", 1, {})]
        self._text: list[str] = []

    def setDocumentLocator(self, locator: xmlreader.Locator) -> None:
        self._position = locator

    def startElement(self, name: str, attrs: xmlreader.AttributesImpl) -> None:
        element = Element(name.lower(), self._position.getLineNumber() or 1, dict(attrs.items()))
        if len(self.open) > MAX_NESTING:
            message = f"the XML is nested past the limit of {MAX_NESTING} levels"
            raise Malformed(message, element.line)
        self.open[-1].children.append(element)
        self.open.append(element)
        self._text = []

    def characters(self, content: str) -> None:
        self._text.append(content)

    def endElement(self, name: str) -> None:
        self.open.pop().text, self._text = "".join(self._text).strip(), []


def read_xml(file: Path, form: str, root: str) -> Element:
    builder = _Builder()
    try:
        sax.parseString(read_bytes(file), builder)
    except SAXParseException as error:
        raise Malformed(f"not valid XML: {error.getMessage()}", error.getLineNumber()) from error
    except DefusedXmlException as error:
        raise Malformed("XML that declares entities is not read") from error
    except (LookupError, ValueError) as error:
        raise Malformed(f"the XML's encoding cannot be read ({error}); use UTF-8") from error
    (document,) = builder.open[0].children
    if document.tag != root:
        raise Malformed(f"a {form} file starts with <{root}>", document.line)
    return document
