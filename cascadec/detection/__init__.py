"""A model that is ready to find objects, and what a caller may hand it."""
