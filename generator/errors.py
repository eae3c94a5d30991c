"""The one kind of error that a user is shown without a traceback."""

import errno


class UserError(Exception):
    """A fault in the user's input or set-up. The message names the cause and the remedy."""


def explain(error: OSError) -> str:
    """Word an error of the operating system as a cause and a remedy."""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    remedy = "free some space and run again" if full else "check the path and its permissions"
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}; {remedy}" if error.filename else f"{cause}; {remedy}"
