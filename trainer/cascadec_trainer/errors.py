"""The one exception that users are meant to see."""


class CascadecError(Exception):
    """Bad input or a missing tool. The message names the cause, and needs no traceback."""
