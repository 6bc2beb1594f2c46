"""The kinds of project. Each one's own files are the folder of its name among the templates."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    library: str  # the folder of the detector and its self-test
    example: str | None  # the folder of the example in C
    has_camera: bool = False  # for a board that has one, the example reads it


KINDS = {
    "cmake": Kind("lib", "example"),
    "arduino": Kind("src", "examples/StreamRows", has_camera=True),
    "platformio": Kind("lib/cc_lib", "src", has_camera=True),
    "esp-idf": Kind("components/cc_lib", "main", has_camera=True),
    "pico": Kind("lib", "src"),
    "zephyr": Kind("lib", "src"),
    "micropython": Kind("modules/cc_lib", None),
}
