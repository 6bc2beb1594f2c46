"""Spreading work over threads or a cluster, under a cap on memory, with progress shown."""
