"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad or missing input. The message names the cause, and is shown without a traceback."""
