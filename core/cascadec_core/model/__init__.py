"""The integer model: its parts, its geometry and its file."""
