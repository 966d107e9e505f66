"""The one error that users are meant to see."""


class InputError(ValueError):
    """Input that a user can mend. The message names the cause and the mend."""
