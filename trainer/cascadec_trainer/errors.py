"""The one exception and the one warning that users are meant to see."""


class CascadecError(Exception):
    """Bad input or a missing tool. The message names the cause, and needs no traceback."""


class CascadecWarning(UserWarning):
    """A limit was reached, so the result may be incomplete."""
