"""Other tools' detectors, turned into models."""
