"""A cascade of two small networks: the root proposes boxes, and the last node decides on each.

`model` says what one is, and `reference` what it does.
"""
