"""Handwritten C that every export shares, and start-up code for the emulated boards."""

from pathlib import Path

RUNTIME = Path(__file__).parent
