"""From labelled images to the windows that learning sees, read by the reference."""
