"""The stock models, and their cards."""
