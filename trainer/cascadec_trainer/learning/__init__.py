"""Learners: from samples to trees, nodes and moves."""
