"""The Jinja templates of the C, and what fills them in from a plan."""
