"""One AutoGluon fit, for `benchmarks.autogluon` to run in an interpreter that has it.

python -P autogluon_worker.py FOLDER SECONDS CORES

It reads train.csv and test.csv in the folder, and writes result.npz there.
"""

import importlib
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

MODELS = ("GBM", "CAT", "XGB", "RF", "XT", "KNN", "NN_TORCH", "FASTAI")
LIBRARIES = ("lightgbm", "catboost", "xgboost", "torch", "fastai.tabular.all")


def main(folder: Path, limit: float, cores: int) -> None:
    tabular = importlib.import_module("autogluon.tabular")
    for name in LIBRARIES:  # Now, or AutoGluon would import them while it is timed.
        importlib.import_module(name)
    train, test = (pd.read_csv(folder / f"{name}.csv") for name in ("train", "test"))
    start = time.perf_counter()
    predictor = tabular.TabularPredictor(
        "label", eval_metric="log_loss", path=str(folder / "models"), verbosity=1
    ).fit(
        train,
        hyperparameters={name: {} for name in MODELS},
        num_bag_folds=5,
        num_stack_levels=0,
        time_limit=limit,
        num_cpus=cores,
    )
    proba = predictor.predict_proba(test)
    np.savez(
        folder / "result.npz",
        seconds=time.perf_counter() - start,
        proba=proba.to_numpy(),
        classes=proba.columns.to_numpy(str),
        models=predictor.model_names(),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
