"""Showing that the C computes what the reference does."""
