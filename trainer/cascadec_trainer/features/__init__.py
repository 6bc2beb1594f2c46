"""Feature families: the planes and cells that each needs, and the features it proposes."""
