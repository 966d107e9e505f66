"""The three public ways to add to the declarations."""

import inspect
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ppu_core.base.declarations import Declaration, Plugin
from ppu_core.base.errors import InputError
from ppu_core.base.registry import plugins, set_plugins
from ppu_core.plugins.classifiers import declare_classifier
from ppu_core.plugins.code import Blame
from ppu_core.plugins.methods import declare_method
from ppu_core.plugins.names import check_label, check_name
from ppu_core.plugins.problems import declare_problem

_LATER: Any = object()


def register_classifier(
    name: Any = None,
    classifier: Any = _LATER,
    *,
    label: str | None = None,
    explanation: str | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> Any:
    """Add a classifier to `Ensemble`, `Settings`, `score_table` and the app's menus.

    Without `classifier`, this is a decorator, whose name defaults to the function's.

    Parameters
    ----------
    name : str
        Its name in code and in links. A built-in name is refused, and one of your own replaced.
    classifier : estimator, class or function
        A scikit-learn classifier or pipeline, which is cloned for each member; a class or a
        function that builds one; a function of `X` and `y` that returns a fitted model; or a
        function of `X`, `y` and `points` that returns probabilities, (points, classes). Labels
        are 0, 1, and so on. A function may also take a member's `random_state` or `rng`.
    label : str, optional
        What menus call it. The default is made from the name.
    explanation : str, optional
        A sentence for the page. The default is the first paragraph of a function's docstring.
    parameters : dict, optional
        A control for each of some arguments. `(low, high)` is a slider, which a default and a
        step may follow. A list holds a slider's stops or a menu's words, and a bool is a switch.

    Returns
    -------
    object
        `classifier` itself, or the decorator.

    Raises
    ------
    InputError
        If the name is taken, or the arguments do not fit. If the code fails later, the error
        names its file and line.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    >>> ppu.register_classifier("lda", LinearDiscriminantAnalysis())
    LinearDiscriminantAnalysis()
    >>> X, y = ppu.Toy("blobs").sample(100, random_state=0)
    >>> ppu.Ensemble("lda", 8).fit(X, y).member_proba(X[:5]).shape
    (8, 5, 2)
    """

    def declare(code: Any, blame: Callable[[Any], Blame], **words: Any) -> Declaration:
        return declare_classifier(code, parameters, blame(code), **words)

    return _register("classifier", name, classifier, label, explanation, declare)


def register_method(
    name: Any = None,
    function: Any = _LATER,
    *,
    label: str | None = None,
    explanation: str | None = None,
    parameters: Mapping[str, Any] | None = None,
    unit: str | None = None,
    formula: str = "",
) -> Any:
    """Add a measure of uncertainty to `uncertainty`, `Settings`, the menus and the scoreboard.

    Without `function`, this is a decorator, whose name defaults to the function's.

    Parameters
    ----------
    name : str
        Its name in code and in links. A built-in name is refused, and one of your own replaced.
    function : callable
        It returns one score for each point, and a higher one means less trust. It takes the
        members' probabilities, (members, points, classes). By naming them, it may take the
        training rows `X` and `y` and the `points` to score, as well or instead. `score_table`
        takes a method that needs only the probabilities.
    label, explanation, parameters : optional
        As in `register_classifier`.
    unit : str, optional
        Of the scores. Maps in the same unit share a colour scale. By default it has its own.
    formula : str, optional
        LaTeX, for the button under its map.

    Returns
    -------
    callable
        `function` itself, or the decorator.

    Raises
    ------
    InputError
        As in `register_classifier`.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> @ppu.register_method("spread")
    ... def spread(proba):
    ...     return proba.std(axis=0).max(axis=1)
    >>> ppu.uncertainty("spread", [[[0.9, 0.1]], [[0.5, 0.5]]])
    array([0.2])
    """

    def declare(code: Any, blame: Callable[[Any], Blame], **words: Any) -> Declaration:
        more = {"unit": str(unit or words["label"]), "formula": str(formula)}
        return declare_method(code, parameters, blame(code), **words, **more)

    return _register("method", name, function, label, explanation, declare)


def register_problem(
    name: Any = None,
    sample: Any = _LATER,
    posterior: Callable[..., Any] | None = None,
    *,
    label: str | None = None,
    explanation: str | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> Any:
    """Add a two-dimensional problem to `Toy`, `Settings`, the menus and the scoreboard.

    Without `sample`, this is a decorator, whose name defaults to the function's.

    Parameters
    ----------
    name : str
        Its name in code and in links. A built-in name is refused, and one of your own replaced.
    sample : callable
        `sample(n, rng)` returns X of shape (n, 2) and n labels, of 2 to 7 classes. In the place of
        the NumPy generator `rng`, it may take a whole number called `random_state` or `seed`.
    posterior : callable, optional
        `posterior(points)` returns the true probabilities, (points, classes), in the order of the
        sorted labels. With two classes, the second one's will do. It gets any of the parameters
        that it names. Without it, pages that need the truth say so.
    label, explanation, parameters : optional
        As in `register_classifier`.

    Returns
    -------
    callable
        `sample` itself, or the decorator.

    Raises
    ------
    InputError
        As in `register_classifier`, and if the functions fail on a first sample.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> @ppu.register_problem("xor")
    ... def xor(n, rng):
    ...     X = rng.uniform(-1, 1, (n, 2))
    ...     return X, X[:, 0] * X[:, 1] > 0
    >>> X, y = ppu.Toy("xor").sample(100, random_state=0)
    >>> X.shape, sorted(set(y.tolist()))
    ((100, 2), [0, 1])
    """

    def declare(code: Any, blame: Callable[[Any], Blame], **words: Any) -> Declaration:
        return declare_problem(code, parameters, blame(code), posterior, blame(posterior), **words)

    return _register("problem", name, sample, label, explanation, declare)


def _register(
    kind: str,
    name: Any,
    code: Any,
    label: str | None,
    explanation: str | None,
    declare: Callable[..., Declaration],
) -> Any:
    caller = inspect.currentframe()
    while caller and caller.f_back and caller.f_code.co_filename == __file__:
        caller = caller.f_back
    assert caller is not None
    file, line = caller.f_code.co_filename, caller.f_lineno
    if code is _LATER and name is not None and not isinstance(name, str):
        name, code = None, name

    def register(code: Any) -> Any:
        usual = getattr(code, "__name__", type(code).__name__)
        checked = check_name(kind, usual if name is None else name)
        if not isinstance(explanation, str | None):
            raise InputError(f"explanation must be a sentence, not {explanation!r}.")
        plugin = Plugin(file, line, time.time_ns())
        declared = declare(
            code,
            lambda function: Blame.of(kind, checked, plugin, function),
            name=checked,
            label=check_label(kind, checked, label),
            explanation=explanation or _summary(code) or f"A {kind} from {Path(file).name}.",
            plugin=plugin,
        )
        set_plugins({**plugins(), checked: declared})
        return code

    return register if code is _LATER else register(code)


def _summary(code: Any) -> str:
    docstring = inspect.getdoc(code) if inspect.isfunction(code) else None
    return " ".join((docstring or "").partition("\n\n")[0].split())
