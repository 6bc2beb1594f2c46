"""Videos, animations and cameras, as frames. PyAV is imported only when one needs it."""
