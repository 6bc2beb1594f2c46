"""What a model is and what it means. It depends on nothing else of ours."""
