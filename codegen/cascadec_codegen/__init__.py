"""From a model to C: planning, templates, building and verifying."""
