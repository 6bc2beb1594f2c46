"""Training a whole model: options, the order of the work, and checkpoints."""
