"""A Python call for every command."""
