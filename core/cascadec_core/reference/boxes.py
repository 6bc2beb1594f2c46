"""The one schema of a box. Its C struct, cffi's array, Python's `Box` and the CSV come from it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Literal, NamedTuple, get_type_hints

import numpy as np
from numpy.typing import NDArray

from cascadec_core.model.parts import PER_DEGREE

# A label and a view are indices in the C, and names in Python. An angle is hundredths of a degree
# in the C, and degrees in Python.
Unit = Literal["pixels", "number", "label", "view", "angle"]


class Field(NamedTuple):
    unit: Unit
    public: str | None  # its name in `Box` and in the CSV; None if only the C has it
    remark: str = ""


class Detection(NamedTuple):
    """A box in the integers of the C. These are the members of its struct, in order."""

    x: Annotated[int, Field("pixels", "x", "the left edge; a box may overhang the frame")]
    y: Annotated[int, Field("pixels", "y", "the top edge")]
    width: Annotated[int, Field("pixels", "w")]
    height: Annotated[int, Field("pixels", "h")]
    score: Annotated[int, Field("number", "score", "its strength; the higher, the surer")] = 0
    members: Annotated[int, Field("number", None, "accepted windows behind it")] = 0
    leaf: Annotated[int, Field("number", None, "the branch of the cascade tree that found it")] = 0
    label: Annotated[int, Field("label", "label", "an index into the model's labels")] = 0
    view: Annotated[int, Field("view", "view", "an index into the model's views")] = 0
    yaw: Annotated[
        int, Field("angle", "yaw", "angles are hundredths of a degree; 0 without pose")
    ] = 0
    pitch: Annotated[int, Field("angle", "pitch")] = 0
    roll: Annotated[int, Field("angle", "roll")] = 0
    id: Annotated[int, Field("number", None, "its object's, from 1, with a tracker; else 0")] = 0
    landmarks: tuple[int, ...] = ()  # x and y of each; the C has it only if the model has some

    @property
    def words(self) -> tuple[int, ...]:
        return *self[:-1], *self.landmarks

    @property
    def rectangle(self) -> tuple[int, int, int, int]:
        return self.x, self.y, self.width, self.height


class Box(NamedTuple):
    """Pixels from the image's top-left corner, and angles in degrees where the model has them."""

    x: int
    y: int
    w: int
    h: int
    score: int
    label: str
    view: str
    yaw: float | None = None
    pitch: float | None = None
    roll: float | None = None
    landmarks: tuple[tuple[str, int, int], ...] = ()  # name, x and y
    id: int | None = None  # its object's, with a tracker
    frame: int | None = None  # from 0, when `detect` reads a video


FIELDS: dict[str, Field] = {
    name: hint.__metadata__[0]
    for name, hint in get_type_hints(Detection, include_extras=True).items()
    if name != "landmarks"
}


def record_type(landmarks: int) -> np.dtype[np.void]:
    """An array of these is an array of the C's boxes."""
    points = [f"landmark {index}" for index in range(2 * landmarks)]
    return np.dtype([(name, np.int32) for name in (*FIELDS, *points)])


def fields_in(unit: Unit) -> list[str]:
    return [name for name, field in FIELDS.items() if field.unit == unit]


Records = NDArray[np.void]  # of a `record_type`
RECTANGLE = ["x", "y", "width", "height"]
ANGLES = fields_in("angle")


def detections_of(records: Records) -> list[Detection]:
    count = len(FIELDS)
    if records.itemsize == 4 * count:  # no landmarks
        return [Detection._make((*words, ())) for words in records.tolist()]
    return [Detection._make((*words[:count], words[count:])) for words in records.tolist()]


def angles_of(records: Records) -> NDArray[np.int64]:
    """[box, angle]"""
    return np.column_stack([records[name] for name in ANGLES]).astype(np.int64)


def set_fields(records: Records, names: Sequence[str], values: NDArray[Any]) -> None:
    """`values` is [box, name]."""
    for name, column in zip(names, values.T, strict=True):
        records[name] = column


class Vocabulary(NamedTuple):
    """What one model's boxes can say."""

    labels: tuple[str, ...]
    views: tuple[str, ...]
    angles: tuple[str, ...]  # those that it estimates
    landmarks: tuple[str, ...] = ()

    def columns(self) -> list[str]:
        """The fields of `Box` that are worth a column."""
        blank = {"label": self.labels == ("object",), "view": len(self.views) == 1}
        blank |= {name: name not in self.angles for name in fields_in("angle")}
        return [f.public for name, f in FIELDS.items() if f.public and not blank.get(name)]

    def converter(self) -> Callable[[Iterable[Detection]], list[Box]]:
        """What turns detections into boxes."""
        readers: dict[Unit, Callable[[Any], Any]] = {
            "pixels": int,
            "number": int,
            "label": self.labels.__getitem__,
            "view": self.views.__getitem__,
            "angle": degrees,
        }
        public = {
            field.public: (index, readers[field.unit])
            for index, (name, field) in enumerate(FIELDS.items())
            if field.public and (field.unit != "angle" or name in self.angles)
        }
        # The angles that a model lacks are a box's last, so the rest can go by position.
        parts = [public[name] for name in Box._fields if name in public]
        names = self.landmarks

        def box(each: Detection) -> Box:
            values = [read(each[index]) for index, read in parts]
            if not (names or each.id):
                return Box(*values)
            points = zip(names, each.landmarks[::2], each.landmarks[1::2], strict=True)
            return Box(*values)._replace(landmarks=tuple(points), id=each.id or None)

        return lambda detections: list(map(box, detections))


def degrees(hundredths: int) -> float:
    return hundredths / PER_DEGREE
