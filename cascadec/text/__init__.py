"""Text that people type and read."""
