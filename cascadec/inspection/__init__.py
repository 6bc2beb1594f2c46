"""Describing a model: its tree, where its time goes, and its cost on a device."""
