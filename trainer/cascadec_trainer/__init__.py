"""The model, its Python reference, datasets, learning and evaluation."""
