"""Head pose: training an estimator, attaching it to a detector, and measuring it."""
