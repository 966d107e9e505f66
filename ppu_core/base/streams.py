"""Independent random streams from one seed: `np.random.default_rng([seed, Stream.NAME])`."""

from enum import IntEnum

MAX_SEED = 2**32 - 1  # scikit-learn takes no larger one.


class Stream(IntEnum):
    """What a stream is drawn for. Changing a number changes every seeded result that uses it."""

    MEMBER_ROWS = 1
    HELD_OUT_ROWS = 2
    REFERENCE_ROWS = 3
    TRAIN_TEST_SPLIT = 4
    MASKED_COLUMN = 5
    SHIFTED_COLUMNS = 6
    RANDOM_SCORES = 7
    FOURIER_FEATURES = 8
    DROPOUT = 9
    POSTERIOR_DRAWS = 10
    VALIDATION_ROWS = 11
    # Drawn from a job's seed and never from a member's, so the two cannot meet.
    CALIBRATION_FOLDS = MEMBER_ROWS
