"""The one Python copy of what the generated C does. Training calls it, and `verify` trusts it."""
