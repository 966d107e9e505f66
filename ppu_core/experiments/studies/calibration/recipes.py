"""Each view as a few lines of Python that give the same numbers."""

from ppu_core.base.streams import Stream
from ppu_core.experiments.studies.calibration.forecasts import N_HELD_OUT, ShiftRequest
from ppu_core.experiments.studies.calibration.sets import SetsRequest
from ppu_core.experiments.studies.calibration.temperature import N_FITTING_ROWS, TemperatureRequest
from ppu_core.experiments.studies.explore.recipes import plugin_lines, spelled_call
from ppu_core.models.classifiers import CLASSIFIERS, NETWORK


def temperature_recipe(request: TemperatureRequest) -> str:
    return f"""{_forecasts(request, N_FITTING_ROWS)}
fitted = ppu.fit_temperature(calibration_proba, calibration_y)
proba = ppu.apply_temperature(proba, {request.temperature})
curve = ppu.reliability_curve(proba, truth)
print("fitted temperature", fitted, curve)
for measure in (ppu.calibration_error, ppu.log_loss, ppu.brier_score):
    print(measure.__name__, measure(proba, truth), "best possible", measure(truth, truth))
"""


def sets_recipe(request: SetsRequest) -> str:
    return f"""{_forecasts(request, request.n_calibration)}
# The split that the maps show.
sets = ppu.conformal_sets(
    calibration_proba, calibration_y, proba, {request.coverage}, per_class={request.per_class}
)
exact_coverage = (sets * truth).sum(axis=1)
print("coverage", sets[range(len(sets)), y[n:]].mean(), "mean size", sets.sum(axis=1).mean())
print("share of rows below the promise", (exact_coverage < {request.coverage}).mean())
"""


def _forecasts(request: ShiftRequest, n_calibration: int) -> str:
    settings, seed = request.settings, request.settings["seed"]
    options = settings.options(CLASSIFIERS[NETWORK]) | {"random_state": seed}
    loading = "".join(f"{line}\n" for line in plugin_lines(settings.problem))
    return f"""import ppu_core as ppu

{loading}toy = ppu.{settings.toy()!r}
network = {spelled_call("NeuralNet", [], options)}
network.fit(*toy.sample({settings["n_samples"]}, random_state={seed}), classes=range(toy.n_classes))

# The first n held-out rows calibrate. The others are shifted, and take their truth along.
X, y = toy.sample({N_HELD_OUT}, random_state={[seed, Stream.HELD_OUT_ROWS.value]})
n = {n_calibration}
calibration_proba, calibration_y = network.predict_proba(X[:n]), y[:n]
proba, truth = network.predict_proba(X[n:] + {request.offset.tolist()}), toy.posterior(X[n:])
"""
