"""The kinds of project. Each one's own files are the folder of its name among the templates."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    library: str  # the folder of the detector and its self-test
    example: str | None  # the folder of the example in C


KINDS = {
    "cmake": Kind("lib", "example"),
    "arduino": Kind("src", "examples/StreamRows"),
    "platformio": Kind("lib/cc_lib", "src"),
    "esp-idf": Kind("components/cc_lib", "main"),
    "zephyr": Kind("lib", "src"),
    "micropython": Kind("modules/cc_lib", None),
}
