"""From datasets to a model: sampling, features, learning, training, pose and evaluation."""
