"""Firmware projects round an export, each with an example and a self-test."""
