"""The files that commands write, and checking that they destroy nothing."""
