"""What to do with a table. Saved, it is the settings file that the page and the command share."""

import json
from collections.abc import Hashable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from ppu_core.base.declarations import AUTO, Flag, Number, look_up, menu
from ppu_core.base.errors import InputError
from ppu_core.base.registry import Live
from ppu_core.base.streams import MAX_SEED
from ppu_core.measures.methods import METHODS
from ppu_core.models.classifiers import CLASSIFIERS
from ppu_core.scoring.limits import MAX_ERROR, check_max_missed
from ppu_core.tables.schema.roles import as_names

TABLE_CLASSIFIER = menu("classifier", "Classifier", AUTO, {AUTO: CLASSIFIERS[AUTO]} | CLASSIFIERS)
MEMBER_METHODS = Live(lambda: {name: m for name, m in METHODS.items() if m.needs == ("proba",)})
PERCENTILES = Flag(
    "percentiles", "Scores as percentiles", False, help="Ranks among the labelled rows."
)
HELD_OUT = Flag(
    "held_out",
    "My model did not train on these rows",
    False,
    help="Trust its predictions even if they beat ours by more than seems plausible.",
)
ON_AVERAGE = 0.5
CONFIDENCE = Number.at(
    "confidence",
    "Confidence",
    0.9,
    *(ON_AVERAGE, 0.8, 0.9, 0.95, 0.99),
    minimum=ON_AVERAGE,
    maximum=0.999,
    help="How sure the labelled rows must make us that the limits hold. Less accepts more.",
)
COST = Number("costs", "Cost of missing it", 1.0, 0.0, 100.0, minimum=1e-9, maximum=1e12)
REVIEW_COST = replace(COST, name="review_cost", label="Cost of a review", minimum=0)
EXPLAIN = Flag(
    "explain",
    "Explanations in the file",
    False,
    help="Adds the three columns that weigh most in each row's prediction.",
)
BUDGET = Number("budget", "Rows that you can look at", 100, 1, 10_000_000)

# The settings that can change with no new fit.
AFTER_THE_FIT = (
    *("max_error", "confidence", "max_missed", "review_cost"),
    *("focus", "budget", "explain", "withhold"),
)

_FORMAT, _VERSION = "ppu score settings", 1
SEED = Number("random_state", "Seed", 0, 0, 999_999, minimum=0, maximum=MAX_SEED)
_LARGEST_FILE = 2**20


@dataclass(frozen=True)
class Job:
    """The settings of `score_table`, checked and frozen, which can be saved as a file.

    Columns and classes are kept as text. They are matched to a table's whatever their case.

    Parameters
    ----------
    target : str
        The column to predict.
    max_error : float, default=0.05
        The highest error rate to accept, overall and for each class.
    ignore : str or list of str, default=()
        Columns to leave out.
    keep : str or list of str, default=()
        Columns to use although they would be left out, as identifiers are.
    group : str, False or None, default=None
        Rows that share this column's value are held out together. None looks for such a column
        and for near copies of a row, and False does neither.
    time : str, False or None, default=None
        Only the latest rows along this column count as evidence. None uses a date column if the
        labelled rows drift along it, and False never does.
    classifier : str, default="auto"
        The name of any classifier that `Ensemble` knows.
    methods : list of str or dict, default={}
        Methods to add as `ppu_<method>` columns, such as `["bregman"]`. A dict gives their
        options, such as `{"dirichlet": {"alpha": 1}}`.
    percentiles : bool, default=False
        Whether those columns hold ranks among the labelled rows, from 0 to 100.
    probabilities : dict, default={}
        To judge another model: the column with its probability of each class, or of all classes
        but one, such as `{"Yes": "p_yes"}`.
    prediction : str, optional
        To judge another model: the column with its predicted labels.
    focus : str, optional
        The class whose likeliest rows `Report.queue` lists.
    budget : int, default=100
        The length of that queue.
    random_state : int, default=0
        The seed of the folds and the models.
    held_out : bool, default=False
        Whether to trust another model's predictions even if they are implausibly good.
    confidence : float, default=0.9
        How sure it must be that the limits hold. The lowest, 0.5 or "average", holds them on
        average.
    max_missed : float, dict, False or None, default=None
        The highest share of a class to accept under a wrong label: for every class, or for those
        that a dict names. None uses `max_error`, and False sets no limit.
    costs : dict, default={}
        The cost of missing a row of each class, such as `{"Yes": 10}`. Other classes cost 1.
    review_cost : float, optional
        The cost of reviewing a row, in the same unit.
    explain : bool, default=False
        Whether the rows get the three columns that weigh most in each prediction.
    withhold : str or list of str, default=()
        Columns that explanations must not name.

    Examples
    --------
    >>> import ppu_core as ppu
    >>> job = ppu.Job("Churn", max_error=0.1, ignore="customer")
    >>> job.ignore
    ('customer',)
    >>> ppu.Job.from_json(job.to_json()) == job
    True
    """

    target: str
    max_error: float = MAX_ERROR.default
    ignore: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    group: str | bool | None = None
    time: str | bool | None = None
    classifier: str = TABLE_CLASSIFIER.default
    methods: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    percentiles: bool = False
    probabilities: Mapping[str, str] = field(default_factory=dict)
    prediction: str | None = None
    focus: str | None = None
    budget: int = BUDGET.default
    random_state: int = SEED.default
    held_out: bool = HELD_OUT.default
    confidence: float = CONFIDENCE.default
    max_missed: float | Mapping[str, float] | None = None
    costs: Mapping[str, float] = field(default_factory=dict)
    review_cost: float | None = None
    explain: bool = EXPLAIN.default
    withhold: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.target is None:
            raise InputError("Name the column to predict as the target.")
        if not isinstance(self.probabilities or {}, Mapping):
            raise InputError('probabilities maps classes to columns, such as {"Yes": "p_yes"}.')
        checked: dict[str, Any] = {
            "ignore": _names(self.ignore),
            "keep": _names(self.keep),
            "group": False if self.group is False else _name(self.group),
            "time": False if self.time is False else _name(self.time),
            "methods": _methods(self.methods),
            "confidence": _confidence(self.confidence),
            "max_missed": check_max_missed(self.max_missed),
            "costs": _costs(self.costs),
            "review_cost": None
            if self.review_cost is None
            else REVIEW_COST.check(self.review_cost),
            "withhold": _names(self.withhold),
            "probabilities": {str(k): str(v) for k, v in (self.probabilities or {}).items()},
        }
        checked |= {key: _name(getattr(self, key)) for key in ("target", "prediction", "focus")}
        checked |= {
            p.name: p.check(getattr(self, p.name))
            for p in (MAX_ERROR, TABLE_CLASSIFIER, PERCENTILES, BUDGET, SEED, HELD_OUT, EXPLAIN)
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @property
    def external_columns(self) -> tuple[str, ...]:
        """The columns that hold another model's predictions."""
        return (*self.probabilities.values(), *filter(None, [self.prediction]))

    def for_fitting(self) -> "Job":
        """A copy in which the settings that need no new fit are back at their defaults."""
        defaults = Job(self.target)
        return replace(self, **{name: getattr(defaults, name) for name in AFTER_THE_FIT})

    def deciding(self, max_error: float | None = None, **settings: Any) -> "Job":
        """A copy with other values for settings that need no new fit, as in `Report.at`."""
        if max_error is not None:
            settings["max_error"] = max_error
        changed = Job.of(self, **settings)
        for name in settings.keys() - AFTER_THE_FIT:
            raise InputError(f"Changing {name} needs a new fit. Give it to score_table.")
        return changed

    def to_json(self) -> str:
        """The text of a settings file, which the page and `ppu score --settings` also read."""
        stored = {"format": _FORMAT, "version": _VERSION} | asdict(self)
        return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> "Job":
        """The job in a settings file's `text`. Anything else raises `InputError`."""
        fix = "Use a file that the Score page or `ppu score --save-settings` wrote."
        try:
            stored = json.loads(text[:_LARGEST_FILE])
        except (ValueError, RecursionError) as error:
            raise InputError(f"The settings file is not JSON ({error}). {fix}") from None
        if not isinstance(stored, dict) or stored.pop("format", None) != _FORMAT:
            raise InputError(f"That is not a settings file. {fix}")
        if (version := stored.pop("version", None)) != _VERSION:
            raise InputError(
                f"The settings file has version {version}, and this release reads version "
                f"{_VERSION}. Upgrade PPU Explorer."
            )
        return cls.of(**stored)

    @classmethod
    def of(cls, saved: "Job | None" = None, /, **settings: Any) -> "Job":
        """The `saved` job with these settings changed. An unknown one is refused."""
        known = [declared.name for declared in fields(cls)]
        for name in settings.keys() - known:
            raise InputError(f"There is no setting {name!r}. The settings are {', '.join(known)}.")
        return cls(**(asdict(saved) if saved else {"target": None}) | settings)


def _name(name: Hashable) -> str | None:
    return None if name is None else str(name)


def _names(names: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, as_names(names))))


def _confidence(confidence: Any) -> float:
    return ON_AVERAGE if confidence in ("average", "on average") else CONFIDENCE.check(confidence)


def _costs(costs: Any) -> dict[str, float]:
    if not isinstance(costs or {}, Mapping):
        raise InputError('costs maps classes to the cost of missing one, such as {"Yes": 10}.')
    return {str(name): COST.check(cost) for name, cost in (costs or {}).items()}


def _methods(methods: Any) -> dict[str, dict[str, Any]]:
    by_name = methods if isinstance(methods, Mapping) else {name: {} for name in _names(methods)}
    if not all(isinstance(options, Mapping) for options in by_name.values()):
        raise InputError('methods maps names to options, such as {"dirichlet": {"alpha": 1}}.')
    return {name: look_up("method", name, MEMBER_METHODS).options(o) for name, o in by_name.items()}
