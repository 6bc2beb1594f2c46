"""Training a model of two networks. `pipeline` shows the way from datasets to the model."""
