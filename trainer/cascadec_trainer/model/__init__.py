"""Getting more from a trained model, with no further training."""
