"""Training's options, and reading them."""
