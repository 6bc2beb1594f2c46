"""The generated C, compiled for this machine and called from Python."""

from cascadec_codegen.engine.binding import Engine

__all__ = ["Engine"]
