"""The error that kerakd raises for a problem its user can put right."""


class InputError(ValueError):
    """A bad flag, path, file or argument.

    The message is one line that names the place, the rule, what was found and what to do.
    Commands print it without a traceback.
    """
