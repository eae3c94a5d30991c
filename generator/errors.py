"""The one kind of error that a user is shown without a traceback."""


class UserError(Exception):
    """A fault in the user's input or set-up. The message names the cause and the remedy."""
