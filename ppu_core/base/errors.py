"""The one error, and the one warning, that users are meant to see."""


class InputError(ValueError):
    """Raised for input that the caller can correct.

    The message names the cause and the fix. It is a `ValueError`, so code that catches
    scikit-learn's input errors catches this one too.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> try:
    ...     ppu.percentile([1.0], reference=[])
    ... except ppu.InputError as error:
    ...     print(error)
    reference is empty. Give the scores of some reference rows.
    """


class PluginError(InputError):
    """A failure in a plug-in's code, whose message already names the file and the line."""


class ScoringWarning(UserWarning):
    """Warns of a finding that changed a scored table's decisions, or that puts them in doubt.

    `score_table` issues it. The same message is among the report's `cautions`, so nothing is
    lost by silencing the warning.

    Examples
    --------
    >>> import warnings
    >>> import ppu_core as ppu
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", ppu.ScoringWarning)
    ...     warnings.warn("This is not shown.", ppu.ScoringWarning)
    """
