"""The exceptions of a single attempt. The class decides how often the transport repeats the request."""


class TransientError(Exception):
    """An attempt failed, and the next may succeed. The message is a clause that says what happened.

    Attributes:
        max_attempts: How many attempts of one request may fail with this class.
    """

    # If a third of all attempts fail, one request in 14 million fails this often.
    max_attempts = 15


class UnreachableError(TransientError):
    """No connection can be made to a service that has never responded."""

    max_attempts = 3


class BadRequestError(TransientError):
    """HTTP 400 without a known cause. E-utilities also sends that when its back end fails."""

    max_attempts = 4


class NotFoundError(TransientError):
    """The response says that the resource does not exist, in a form that a transient failure can also take."""

    max_attempts = 4


class PermanentError(Exception):
    """An attempt failed, and so would the next. The message is a clause that says what happened."""


class RejectedError(PermanentError):
    """The service rejected the request's parameters."""
