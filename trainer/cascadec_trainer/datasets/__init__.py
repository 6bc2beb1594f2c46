"""Labelled images in the forms that annotation tools write, read into one canonical form."""

from cascadec_trainer.datasets.reading import read_backgrounds, read_dataset
from cascadec_trainer.datasets.records import Box, Dataset, Item, Problem

__all__ = ["Box", "Dataset", "Item", "Problem", "read_backgrounds", "read_dataset"]
