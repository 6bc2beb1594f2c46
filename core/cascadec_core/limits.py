"""Stated limits on input. Each lies above what users bring, and is checked before the work."""

MAX_SIDE = 16_384  # pixels, an image's width or height
MAX_PIXELS = 100_000_000  # in one image
MAX_TRACKS = 16  # objects that a tracker follows at once

MAX_ANNOTATION_BYTES = 1 << 30  # one file; COCO's own largest is 450 MiB
MAX_YAML_BYTES = 1 << 20  # a YOLO data.yaml, whose parser is far slower than the others
MAX_SETTINGS_BYTES = 1 << 20  # options in TOML, or an export's manifest
MAX_NESTING = 64  # levels of XML or YAML
MAX_COORDINATE = 1_000_000  # pixels, the magnitude of any number in a box

# Cameras' raw files. Many start as a TIFF, of which Pillow would read only the thumbnail.
RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".crw", ".dng", ".nef", ".nrw", ".orf", ".pef", ".raf"}
RAW_SUFFIXES |= {".raw", ".rw2", ".srw"}
