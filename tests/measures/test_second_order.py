import tracemalloc
from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import linprog, minimize
from scipy.special import entr

from ppu_core import InputError, credal, second_order, wasserstein
from ppu_core.measures import hull
from tests.support.inputs import random_members

# Written out again, so that the library's table of losses is checked too.
ENTROPY = {
    "log": lambda p: entr(p).sum(-1),
    "brier": lambda p: 1 - (p**2).sum(-1),
    "spherical": lambda p: 1 - np.linalg.norm(p, axis=-1),
    "zero_one": lambda p: 1 - p.max(-1),
}
FLOOR = np.exp(-16)
DIVERGENCE = {
    "log": lambda p, r: stats.entropy(np.maximum(p, FLOOR), np.maximum(r, FLOOR)),
    "brier": lambda p, r: ((p - r) ** 2).sum(),
    "spherical": lambda p, r: np.linalg.norm(p) - p @ r / np.linalg.norm(r),
}


def awkward(seed, n_classes, n_members=6, n_points=12):
    """Smooth members, then coarse ones with ties and exact zeros; the last is a duplicate."""
    rng = np.random.default_rng(seed)
    smooth = random_members(seed, n_members, n_points // 2, n_classes)
    leaning = rng.dirichlet(np.ones(n_classes), n_points // 2)
    proba = np.concatenate([smooth, rng.multinomial(4, leaning, smooth.shape[:2]) / 4], axis=1)
    proba[-1] = proba[0]
    return proba


def least_largest(A):
    """min over mixtures w of max_c (wA)_c, as a linear program."""
    m, c = A.shape
    constraints = np.c_[A.T, -np.ones(c)], np.zeros(c), [[1] * m + [0]], [1]
    return linprog([0] * m + [1], *constraints, bounds=[(0, None)] * m + [(None, None)]).fun


def every_measure(proba):
    results = {f"wasserstein {k}": v for k, v in vars(wasserstein(proba)).items()}
    for loss in ENTROPY:
        results |= {f"{loss} {k}": v for k, v in vars(second_order(proba, loss)).items()}
        found = credal(proba, loss)
        results |= {
            f"{loss} credal {k}": getattr(found, k) for k in ("lower", "upper", "epistemic")
        }
    return results | {
        "hartley epistemic": found.hartley,
        "gap epistemic": found.by_entropy.epistemic,
    }


def test_log_loss_gives_mutual_information():
    proba = awkward(0, 3)
    divergences = stats.entropy(proba, np.broadcast_to(proba.mean(0), proba.shape), axis=2)
    assert second_order(proba).epistemic == pytest.approx(divergences.mean(axis=0))


@pytest.mark.parametrize("loss", ENTROPY)
@pytest.mark.parametrize("n_classes", [2, 3, 5])
class TestAgainstBruteForce:
    def test_loss_based_parts(self, loss, n_classes):
        proba = awkward(1, n_classes)
        parts = second_order(proba, loss)
        assert parts.total == pytest.approx(ENTROPY[loss](proba.mean(axis=0)))
        assert parts.aleatoric == pytest.approx(ENTROPY[loss](proba).mean(axis=0))
        assert parts.aleatoric + parts.epistemic == pytest.approx(parts.total)
        assert (parts.epistemic >= 0).all()

    def test_upper_entropy(self, loss, n_classes):
        def best(P):
            if loss == "zero_one":
                return 1 - least_largest(P)
            return -minimize(
                lambda w: -ENTROPY[loss]((w @ P).clip(0)),
                np.full(len(P), 1 / len(P)),
                method="SLSQP",
                bounds=[(0, 1)] * len(P),
                constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
                tol=1e-12,
            ).fun

        proba = awkward(2, n_classes)
        expected = [best(P) for P in proba.swapaxes(0, 1)]
        assert credal(proba, loss).upper == pytest.approx(expected, abs=1e-6)

    def test_a_dense_grid_of_mixtures_reaches_the_bounds_and_stays_within(self, loss, n_classes):
        proba = awkward(3, n_classes, n_members=3)
        shares = np.linspace(0, 1, 20_001)[:, None, None]
        entropies, found = (
            ENTROPY[loss](shares * proba[0] + (1 - shares) * proba[1]),
            credal(proba, loss),
        )
        assert found.lower == pytest.approx(entropies.min(axis=0), abs=1e-9)
        assert found.upper == pytest.approx(entropies.max(axis=0), abs=1e-4)

    def test_epistemic(self, loss, n_classes):
        def largest(P):
            if loss != "zero_one":
                return max(DIVERGENCE[loss](p, r) for p, r in product(P, P))
            choices = [c for c in range(n_classes) if least_largest(P - P[:, [c]]) < 1e-9]
            return max(p.max() - p[c] for p in P for c in choices)

        proba = awkward(4, n_classes, n_points=30)
        found = credal(proba, loss)
        assert found.epistemic == pytest.approx(
            [largest(P) for P in proba.swapaxes(0, 1)], abs=1e-7
        )
        assert found.total_upper - found.total_lower == pytest.approx(found.upper - found.lower)


def test_a_class_that_leads_only_between_members_counts_under_zero_one():
    # Class 2 leads at neither member but does at their midpoint, and falls short at the third.
    proba = np.array([[[0.6, 0, 0.4]], [[0, 0.6, 0.4]], [[0.7, 0.3, 0]]])
    assert credal(proba, "zero_one").epistemic == pytest.approx(0.7)


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_wasserstein_matches_a_linear_program(n_classes):
    def minimum(P):
        picks, unit = np.tile(np.eye(n_classes), (len(P), 1)), np.eye(P.size)
        rows = np.block([[picks, -unit], [-picks, -unit]])
        simplex = [[1] * n_classes + [0] * P.size]
        cost = [0] * n_classes + [0.5 / len(P)] * P.size
        return linprog(cost, rows, np.r_[P.ravel(), -P.ravel()], simplex, [1]).fun

    proba = awkward(5, n_classes)
    assert wasserstein(proba).epistemic == pytest.approx([minimum(P) for P in proba.swapaxes(0, 1)])


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_hartley_matches_the_mobius_inverse(n_classes):
    def subsets(of):
        return [subset for size in range(1, len(of) + 1) for subset in combinations(of, size)]

    def mass(A):
        return sum((-1) ** (len(A) - len(B)) * proba[:, :, B].sum(2).min(0) for B in subsets(A))

    proba = awkward(6, n_classes)
    expected = sum(mass(A) * np.log(len(A)) for A in subsets(range(n_classes)))
    found = credal(proba, "brier")
    assert found.hartley == pytest.approx(expected, abs=1e-9)
    for parts in (found.by_hartley, found.by_entropy):
        assert parts.aleatoric + parts.epistemic == pytest.approx(credal(proba).upper, abs=1e-8)


def test_total_ignorance_has_the_largest_hartley():
    assert credal(np.eye(4)[:, None]).hartley == pytest.approx(np.log(4))


@pytest.mark.parametrize("derivatives", [hull.negative_entropy, hull.half_squared_norm])
@pytest.mark.parametrize(("n_members", "n_classes"), [(2, 3), (64, 3), (5, 20), (40, 10)])
@pytest.mark.parametrize("sharpness", [0.01, 1, 30])
def test_the_hull_solver_proves_its_optimum(derivatives, n_members, n_classes, sharpness):
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(150, 1, n_classes)) * 3 + sharpness * rng.normal(
        size=(150, n_members, n_classes)
    )
    P = np.exp(logits - logits.max(axis=2, keepdims=True))
    P[::3, :, 0] = 0
    P[:, :, 1] += 1e-300
    P /= P.sum(axis=2, keepdims=True)
    x = hull.minimise_over_hull(P, derivatives)
    gradient = derivatives(x)[0]
    # By convexity, no mixture is better than x by more than the best member's first-order gain.
    assert ((gradient * x).sum(1) - (P @ gradient[:, :, None]).min(axis=(1, 2))).max() < 1e-6


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_classes", [2, 3, 5])
class TestProperties:
    def test_the_order_of_members_and_classes_is_irrelevant(self, seed, n_classes):
        proba, rng = awkward(seed, n_classes, n_points=60), np.random.default_rng(seed)
        shuffled = every_measure(rng.permutation(proba)[:, :, rng.permutation(n_classes)])
        for name, values in every_measure(proba).items():
            assert shuffled[name] == pytest.approx(values, abs=1e-7), name

    def test_identical_members_have_no_epistemic_uncertainty(self, seed, n_classes):
        same = np.repeat(awkward(seed, n_classes)[:1], 1 + 2 * seed, axis=0)
        for name, values in every_measure(same).items():
            assert not name.endswith("epistemic") or not values.any(), name

    @pytest.mark.parametrize("loss", ENTROPY)
    def test_another_member_never_narrows_the_credal_set(self, seed, n_classes, loss):
        proba = awkward(seed, n_classes, n_points=60)
        fewer, more = credal(proba[:3], loss), credal(proba[:4], loss)
        assert (more.lower <= fewer.lower + 1e-8).all()
        for name in ("upper", "epistemic", "hartley"):
            assert (getattr(more, name) >= getattr(fewer, name) - 1e-8).all(), name


def test_hartley_is_computed_and_limited_only_when_asked_for():
    found = credal(random_members(0, n_classes=30))
    assert (found.upper >= found.lower).all()
    with pytest.raises(InputError, match="at most 12"):
        _ = found.hartley


def test_bad_values_are_reported_at_once():
    with pytest.raises(InputError, match="logits"):
        credal([[[3.0, -2.0]]])


def test_memory_does_not_grow_with_the_points():
    proba = np.broadcast_to(random_members(0, 64, 1), (64, 20_000, 3))
    tracemalloc.start()
    _ = second_order(proba), wasserstein(proba), credal(proba).epistemic
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < proba.nbytes / 2
