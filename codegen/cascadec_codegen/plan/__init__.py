"""Everything that is decided before any C is written: offsets, ranges, forms and timing."""
