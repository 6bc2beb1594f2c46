"""The generated C, compiled for this machine and called from Python."""

from cascadec_codegen.engine.binding import Engine, EngineTracker

__all__ = ["Engine", "EngineTracker"]
