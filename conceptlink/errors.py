"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad or missing input. The message names the cause, and is shown without a traceback."""


def needs_extra(what: str, extra: str) -> InputError:
    """The error for an optional part of the package that is not installed."""
    return InputError(f'{what} needs an optional extra. Install conceptlink again with it: pip install "PATH[{extra}]"')
