"""A regression model's two bands beside the true ones, and what each of them holds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from ppu_core.base.arrays import Bools, Floats
from ppu_core.base.declarations import Number
from ppu_core.base.errors import InputError
from ppu_core.base.progress import Progress, silent
from ppu_core.data.curves import CURVE, GAP, GROWTH, NOISE, REACH, CurveProblem
from ppu_core.experiments.engine.cache import StageCache
from ppu_core.experiments.engine.settings import Settings
from ppu_core.experiments.studies.explore.edits import ERASE, TRUE_LABELS, Edit
from ppu_core.experiments.studies.explore.recipes import spelled_call
from ppu_core.models.regression import regressors
from ppu_core.models.regression.bands import Bands

X_LIMITS, Y_LIMITS = (-REACH, REACH), (-3.5, 3.5)
# The middles of equal steps, so that none lies on an edge of the gap.
POINTS = np.linspace(*X_LIMITS, 401)[1::2]
PAINT = "0"  # An edit names a class here, and a curve has only one kind of point.
POINTS_PER_DAB = 5
BRUSH_SHARE = 0.04  # Of the plot's width.
LEVEL = Number("level", "Stated coverage (%)", 90, 50, 95, help="What each band is meant to hold.")

_BRUSH_SHAPE = np.array([1, np.ptp(Y_LIMITS) / np.ptp(X_LIMITS)])  # Round on a square plot.
_CORNERS = np.transpose([X_LIMITS, Y_LIMITS])


@dataclass(frozen=True, eq=False)
class Rows:
    """The training data. `Y` has their outputs in its first row, and new noise in each other."""

    x: Floats
    Y: Floats
    is_added: Bools

    @property
    def y(self) -> Floats:
        return self.Y[0]


@dataclass(frozen=True)
class RegressionRequest:
    """Of the settings, only the sample size and the seed count.

    Without `refit`, there is no true epistemic band.
    """

    settings: Settings
    curve: str = CURVE.default
    gap: float = GAP.default
    noise: float = NOISE.default
    growth: float = GROWTH.default
    model: str = regressors.MODEL.default
    degree: int = regressors.DEGREE.default
    length_scale: float | str = regressors.LENGTH_SCALE.default
    networks: int = regressors.NETWORKS.default
    units: int = regressors.UNITS.default
    steps: int = regressors.STEPS.default
    level: int = LEVEL.default
    edits: tuple[Edit, ...] = ()
    refit: bool = True

    def with_settings(self, settings: Settings) -> Self:
        return replace(self, settings=settings)

    @property
    def problem(self) -> CurveProblem:
        return CurveProblem(self.curve, self.gap, self.noise, self.growth)

    @property
    def regressor(self) -> regressors.Regressor:
        return regressors.REGRESSORS[self.model]

    @property
    def options(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in self.regressor.parameters}

    @property
    def z(self) -> float:
        """The standard deviations from the middle of a band to its edge."""
        return float(ndtri(0.5 + self.level / 200))

    def rows(self) -> Rows:
        """The same for every model."""
        problem, seed = self.problem, self.settings["seed"]
        repeats = 1 + max(one.refits for one in regressors.REGRESSORS.values())
        for_x, for_y, *for_edits = np.random.default_rng(seed).spawn(2 + len(self.edits))
        x = problem.inputs(self.settings["n_samples"], for_x)
        rows = Rows(x, problem.outputs(x, repeats, for_y), np.zeros(len(x), dtype=bool))
        for edit, rng in zip(self.edits, for_edits, strict=True):
            rows = _edited(rows, edit, problem, rng)
        if len(np.unique(rows.x)) < regressors.MIN_INPUTS:
            raise InputError("Almost every point is erased. Undo, or raise the sample size.")
        return rows


def dab(action: str, point: tuple[float, float]) -> Edit:
    return Edit(action, *point, BRUSH_SHARE * 2 * REACH)


def _edited(rows: Rows, edit: Edit, problem: CurveProblem, rng: np.random.Generator) -> Rows:
    centre, reach = np.array([edit.x, edit.y]), edit.radius * _BRUSH_SHAPE
    if edit.action == ERASE:
        kept = np.hypot(*((np.column_stack([rows.x, rows.y]) - centre) / reach).T) > 1
        return Rows(rows.x[kept], rows.Y[:, kept], rows.is_added[kept])
    # A link may name any place, but the truth is defined only on the plot.
    x, y = (centre + reach / 2 * rng.standard_normal((POINTS_PER_DAB, 2))).clip(*_CORNERS).T
    repeats = len(rows.Y)
    Y = problem.outputs(x, repeats, rng) if edit.action == TRUE_LABELS else np.tile(y, (repeats, 1))
    is_added = np.append(rows.is_added, np.ones(len(x), dtype=bool))
    return Rows(np.append(rows.x, x), np.hstack([rows.Y, Y]), is_added)


@dataclass(frozen=True, eq=False)
class Regression:
    """Arrays have a value for each of `POINTS`. `refitted` has a row for each refit's curve."""

    request: RegressionRequest
    rows: Rows
    bands: Bands
    refitted: Floats

    @cached_property
    def truth(self) -> Floats:
        return self.request.problem.mean(POINTS)

    @cached_property
    def curves(self) -> dict[str, Floats]:
        """Each band's half-width, and its coverage, by the names that claims and the CSV use."""
        bands, request = self.bands, self.request
        noise, error = request.problem.deviation(POINTS), np.abs(bands.mean - self.truth)
        widths = {
            name: request.z * getattr(bands, name) for name in ("aleatoric", "epistemic", "total")
        }

        def new_points_within(width: Floats) -> Floats:
            return ndtr((width - error) / noise) - ndtr((-width - error) / noise)

        found = {"x": POINTS, "in_gap": request.problem.in_gap(POINTS).astype(float)}
        found |= {"truth": self.truth, "mean": bands.mean, "error": error, **widths}
        found["true_aleatoric"] = request.z * noise
        if len(self.refitted):
            # At Weibull's positions, one more refit falls within it at the stated rate.
            errors = np.abs(self.refitted - self.truth)
            found["true_epistemic"] = np.quantile(errors, request.level / 100, 0, method="weibull")
        return found | {
            "aleatoric_coverage": new_points_within(widths["aleatoric"]),
            "epistemic_coverage": (error <= widths["epistemic"]).astype(float),
            "total_coverage": new_points_within(widths["total"]),
        }

    def coverage(self, band: str) -> str:
        """Such as "88% among the data and 40% in the gap"."""
        held, in_gap = self.curves[f"{band}_coverage"], self.curves["in_gap"] > 0
        places = {"among the data": ~in_gap, "in the gap": in_gap}
        return " and ".join(
            f"{held[at].mean():.0%} {say}" for say, at in places.items() if at.any()
        )

    def widening(self, band: str) -> float | None:
        """A band's mean width in the gap over that among the data, if it has both."""
        width, in_gap = self.curves[band], self.curves["in_gap"] > 0
        if not (in_gap.any() and width[~in_gap].any()):
            return None
        return float(width[in_gap].mean() / width[~in_gap].mean())

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.curves)

    def recipe(self) -> str:
        """Python that gives the same bands."""
        request = self.request
        keywords = request.options | {"random_state": request.settings["seed"]}
        call = spelled_call("regression_bands", [repr(request.model), "x", "y", "points"], keywords)
        lines = [
            "import numpy as np",
            "import ppu_core as ppu",
            "",
            f"x = np.array({self.rows.x.tolist()})",
            f"y = np.array({self.rows.y.tolist()})",
            f"points = np.linspace({POINTS[0]:g}, {POINTS[-1]:g}, {len(POINTS)})",
            "",
            f"bands = {call}",
            f"z = {request.z!r}  # For bands that are meant to hold {request.level}%.",
            "print(bands.mean, z * bands.aleatoric, z * bands.epistemic)",
        ]
        return "\n".join(lines) + "\n"


def run_regression(
    request: RegressionRequest, cache: StageCache, progress: Progress = silent
) -> Regression:
    def fit() -> tuple[Rows, Bands, Floats]:
        rows, model, seed = request.rows(), request.regressor, request.settings["seed"]
        Y = rows.Y[: 1 + model.refits * request.refit]
        fits = model.fit(rows.x, Y, POINTS, seed, progress, **request.options)
        return replace(rows, Y=Y[:1].copy()), fits.of_sample(0), fits.mean[1:]

    key = "regression", replace(request, level=LEVEL.default)  # A new level refits nothing.
    return Regression(request, *cache.get(key, fit, progress))


def preview_request(request: RegressionRequest) -> RegressionRequest:
    """The same fit, but a slow model is not refitted."""
    return replace(request, refit=not request.regressor.is_slow)
