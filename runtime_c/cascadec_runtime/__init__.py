"""Handwritten C that every export shares, and start-up code for the emulated boards."""
