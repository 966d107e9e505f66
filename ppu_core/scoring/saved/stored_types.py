"""Every type that a model file may hold, under its name there.

These names and the fields of these classes are the stored format. To rename or add one, raise
`VERSION` and migrate the older document as it is read; a pinned file in the tests checks that.
"""

from typing import Any

import pandas as pd

from ppu_core.base.arrays import Scaling
from ppu_core.models.classical import gaussian_process, linear, neighbours, svm, trees
from ppu_core.models.classifiers import OnDenseRows
from ppu_core.models.members import Concatenated
from ppu_core.models.neural.batched import Architecture
from ppu_core.models.neural.networks import Networks
from ppu_core.models.stacked.base_models import BaseModels, TableNetwork
from ppu_core.models.stacked.cross_validation import CrossValidatedEnsemble
from ppu_core.models.stacked.encoded import EncodedEnsemble
from ppu_core.models.stacked.stacking import Stacker
from ppu_core.scoring.external.plausibility import Implausible
from ppu_core.scoring.external.predictions import ExternalPredictions
from ppu_core.scoring.job import Job
from ppu_core.scoring.model.calibration import Calibration, CrossFittedCalibration
from ppu_core.scoring.model.cross_fitting import HeldOut
from ppu_core.scoring.model.ensembles import Ensembles
from ppu_core.scoring.model.novelty import Novelty
from ppu_core.scoring.model.reference import TableReference
from ppu_core.scoring.model.scores import Scores
from ppu_core.scoring.model.small_classes import SmallClassGuard
from ppu_core.scoring.model.table_model import TableModel
from ppu_core.scoring.model.timeline import Timeline
from ppu_core.scoring.model.training_data import TrainingData
from ppu_core.scoring.model.usual_values import UsualLevels, UsualNumbers, UsualValues
from ppu_core.scoring.output.provenance import TableFacts
from ppu_core.scoring.saved.codec import StoredType
from ppu_core.scoring.saved.trees import booster_fields, booster_from, tree_fields, tree_from
from ppu_core.tables.encoding import CategoryCoder, Encoder, NumberCoder
from ppu_core.tables.parse.columns import Column, Features, Style
from ppu_core.tables.schema.labels import Labels
from ppu_core.tables.schema.near_copies import Link
from ppu_core.tables.schema.new_tables import Schema
from ppu_core.tables.schema.preparing import LabelledTable
from ppu_core.tables.schema.roles import ColumnProfile
from ppu_core.tables.text.model import TextModel, TextScorer

_DATACLASSES = {
    # The table, and how to read another like it.
    "table facts": TableFacts,
    "labelled table": LabelledTable,
    "schema": Schema,
    "column profile": ColumnProfile,
    "column": Column,
    "style": Style,
    "labels": Labels,
    "link": Link,
    "timeline": Timeline,
    "external predictions": ExternalPredictions,
    "text model": TextModel,
    "text scorer": TextScorer,
    "encoder": Encoder,
    "number coder": NumberCoder,
    "category coder": CategoryCoder,
    # The model and its evidence.
    "table model": TableModel,
    "ensembles": Ensembles,
    "cross-validated ensemble": CrossValidatedEnsemble,
    "encoded ensemble": EncodedEnsemble,
    "reference": TableReference,
    "stacker": Stacker,
    "calibration": Calibration,
    "cross-fitted calibration": CrossFittedCalibration,
    "held out": HeldOut,
    "scores": Scores,
    "implausible": Implausible,
    "small class guard": SmallClassGuard,
    "novelty": Novelty,
    "usual values": UsualValues,
    "usual levels": UsualLevels,
    "usual numbers": UsualNumbers,
    # The members.
    "base models": BaseModels,
    "table network": TableNetwork,
    "architecture": Architecture,
    "scaling": Scaling,
    "dense classifier": OnDenseRows,
    "concatenated": Concatenated,
    "forests": trees.Forests,
    "boosters": trees.Boosters,
    "polynomials": linear.Polynomials,
    "neighbours": neighbours.Neighbours,
    "neighbour searches": neighbours.Searches,
    "support vectors": svm.Support,
    "binary machines": svm.BinaryMachines,
    "pairwise machines": svm.PairwiseMachines,
    "kernel basis": gaussian_process.Basis,
    "posteriors": gaussian_process.Posteriors,
}


def stored_types() -> dict[str, StoredType]:
    """A function, since XGBoost is imported late."""
    return {name: StoredType.of(kind) for name, kind in _DATACLASSES.items()} | {
        "training data": StoredType.of(TrainingData, external_model=None),
        "features": StoredType.of(Features, notes=()),
        "networks": StoredType.of(Networks, device=None),
        "job": StoredType(Job, lambda job: {"text": job.to_json()}, Job.from_json),
        "index": StoredType(pd.Index, _index_fields, _index_from),
        "tree": StoredType(trees.Tree, tree_fields, tree_from),
        "booster": StoredType(trees.load_xgboost().Booster, booster_fields, booster_from),
    }


def _index_fields(index: pd.Index) -> dict[str, Any]:
    """Classes and levels keep their type. A value that JSON lacks, such as a date, goes as text."""
    values = [v if type(v) in (bool, int, float) else str(v) for v in index.tolist()]
    if isinstance(index.dtype, pd.CategoricalDtype):
        return {"values": values, "dtype": index.dtype.categories, "ordered": index.dtype.ordered}
    return {"values": values, "dtype": str(index.dtype)}


def _index_from(values: list[Any], dtype: str | pd.Index, ordered: bool = False) -> pd.Index:
    if isinstance(dtype, str):
        return pd.Index(values, dtype=dtype)
    return pd.CategoricalIndex(pd.Index(values, dtype=dtype.dtype), dtype, ordered)
