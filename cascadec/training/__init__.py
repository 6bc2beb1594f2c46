"""Training for a device, which needs both the trainer and the generator."""
