"""The one error, and the one warning, that users are meant to see."""


class InputError(ValueError):
    """Input that a user can fix. The message names the cause and the fix."""


class ScoringWarning(UserWarning):
    """A finding that changed a table's decisions, or that puts them in doubt.

    Its message is also among the report's `cautions`.
    """
