"""cascadec."""
