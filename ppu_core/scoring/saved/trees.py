"""Trees as plain arrays, and back.

Compiled code follows a tree's links without checking them, so they are checked here. Only what a
prediction needs is kept, which is a fraction of what the libraries themselves would save.
"""

import json
from typing import Any

import numpy as np
from sklearn.tree import _tree

from ppu_core.base.arrays import Ints
from ppu_core.models.classical.trees import Tree, load_xgboost

_LEAF = -1
_NO_PARENT = 2**31 - 1
_MAX_CATEGORY = 2**16
_NODE_LISTS = {
    "left_children": np.int32,
    "right_children": np.int32,
    "split_indices": np.int32,
    "split_conditions": np.float32,
    "default_left": np.int8,
    "categories_sizes": np.int32,
    "categories": np.int32,
    "split_type": np.int8,
}


def tree_fields(tree: Tree) -> dict[str, Any]:
    nodes = tree.nodes
    is_split = nodes.children_left != _LEAF
    places, exact = np.flatnonzero(is_split), nodes.threshold[is_split]
    # The inputs are float32, so the float32 at or below a threshold parts them just as it does.
    nearest = exact.astype(np.float32)
    shares, leaves = np.unique(nodes.value[~is_split], axis=0, return_inverse=True)
    return {
        "is_split": is_split,
        "left": nodes.children_left[is_split] - places,
        "right": nodes.children_right[is_split] - places,
        "feature": nodes.feature[is_split],
        "threshold": np.where(nearest > exact, np.nextafter(nearest, -np.inf), nearest),
        "shares": shares,
        "leaves": leaves.ravel(),
        "n_features": nodes.n_features,
        "classes": tree.classes,
        "n_classes": tree.n_classes,
    }


def tree_from(**stored: Any) -> Tree:
    is_split, shares = stored["is_split"].astype(bool), stored["shares"]
    nodes, places = np.zeros(len(is_split), _tree.NODE_DTYPE), np.flatnonzero(is_split)
    for side in ("left", "right"):
        nodes[f"{side}_child"] = _LEAF
        nodes[f"{side}_child"][places] = _forward_links(places, stored[side], len(nodes))
    nodes["feature"][places] = _below(stored["feature"], stored["n_features"])
    nodes["threshold"][places] = stored["threshold"]
    values = np.zeros((len(nodes), *shares.shape[1:]))
    values[~is_split] = shares[stored["leaves"]]
    _, n_outputs, width = shares.shape
    if not len(nodes) or n_outputs * width != len(stored["classes"]):
        raise ValueError("a tree that does not fit its classes")
    built = _tree.Tree(stored["n_features"], np.full(n_outputs, width, np.intp), n_outputs)
    built.__setstate__({"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": values})
    return Tree(built, stored["classes"], stored["n_classes"])


def booster_fields(booster: Any) -> dict[str, Any]:
    learner = json.loads(booster.save_raw("json"))["learner"]
    trees, model = learner["gradient_booster"]["model"]["trees"], learner["learner_model_param"]
    lists = {
        name: np.array([value for tree in trees for value in tree[name]], dtype)
        for name, dtype in _NODE_LISTS.items()
    }
    return lists | {
        "n_nodes": np.array([len(tree["left_children"]) for tree in trees]),
        "base_score": np.array(json.loads(model["base_score"]), np.float32),
        "n_features": int(model["num_feature"]),
        "feature_types": learner["feature_types"],
    }


def booster_from(**stored: Any) -> Any:
    """Through XGBoost's documented JSON model, in version 3.2, which later releases also read."""
    n_features, n_outputs = int(stored["n_features"]), len(stored["base_score"])
    _below(stored["split_indices"], n_features)
    _below(stored["categories"], _MAX_CATEGORY)
    lists = {name: stored[name].astype(dtype) for name, dtype in _NODE_LISTS.items()}
    trees = [
        _boosted_tree(lists, number, int(size), n_features)
        for number, size in enumerate(stored["n_nodes"])
    ]
    if len(trees) % n_outputs or len(stored["feature_types"]) not in (0, n_features):
        raise ValueError("a booster whose parts do not fit")
    n_classes = str(n_outputs if n_outputs > 1 else 0)
    objective = {"name": "binary:logistic", "reg_loss_param": {"scale_pos_weight": "1"}}
    if n_outputs > 1:
        objective = {"name": "multi:softprob", "softmax_multiclass_param": {"num_class": n_classes}}
    model = {
        "gbtree_model_param": {"num_parallel_tree": "1", "num_trees": str(len(trees))},
        "iteration_indptr": list(range(0, len(trees) + 1, n_outputs)),
        "tree_info": [number % n_outputs for number in range(len(trees))],
        "trees": trees,
    }
    learner = {
        "attributes": {},
        "feature_names": [],
        "feature_types": ["c" if kind == "c" else "q" for kind in stored["feature_types"]],
        "gradient_booster": {"name": "gbtree", "model": model},
        "learner_model_param": {
            "base_score": f"[{','.join(f'{score:.8E}' for score in stored['base_score'])}]",
            "num_class": n_classes,
            "num_feature": str(n_features),
            "num_target": "1",
        },
        "objective": objective,
    }
    text = json.dumps({"learner": learner, "version": [3, 2, 0]}, allow_nan=False)
    return load_xgboost().Booster({"nthread": 1}, model_file=bytearray(text.encode()))


def _boosted_tree(
    lists: dict[str, np.ndarray], number: int, size: int, n_features: int
) -> dict[str, Any]:
    """The next tree, whose entries are taken off the front of the `lists`."""

    def take(name: str, count: int) -> np.ndarray:
        taken, lists[name] = lists[name][:count], lists[name][count:]
        if len(taken) != count:
            raise ValueError("a tree that is cut short")
        return taken

    tree = {name: take(name, size) for name in _NODE_LISTS if not name.startswith("categories")}
    places, parents = np.flatnonzero(tree["left_children"] != _LEAF), np.full(size, _NO_PARENT)
    left, right = tree["left_children"][places], tree["right_children"][places]
    parents[_forward_links(places, left - places, size)] = places
    parents[_forward_links(places, right - places, size)] = places
    if (right != left + 1).any() or size != 2 * len(places) + 1 or (parents[1:] >= size).any():
        raise ValueError("nodes that form no tree")
    tree["categories_nodes"] = np.flatnonzero(_below(tree["split_type"], 2))
    sizes = take("categories_sizes", len(tree["categories_nodes"]))
    _below(sizes - 1, _MAX_CATEGORY)
    tree |= {"categories_sizes": sizes, "categories_segments": np.cumsum(sizes) - sizes}
    tree |= {"categories": take("categories", int(sizes.sum())), "parents": parents}
    shape = {"num_feature": n_features, "num_nodes": size, "num_deleted": 0, "size_leaf_vector": 1}
    return (
        {name: values.tolist() for name, values in tree.items()}
        | dict.fromkeys(("base_weights", "loss_changes", "sum_hessian"), [0.0] * size)
        | {"id": number, "tree_param": {name: str(value) for name, value in shape.items()}}
    )


def _forward_links(places: Ints, steps: Ints, n_nodes: int) -> Ints:
    """A child comes after its parent, so no path can loop."""
    _below(steps - 1, n_nodes)
    return _below(places + steps, n_nodes)


def _below(values: Ints, limit: int) -> Ints:
    if values.dtype.kind != "i" or values.min(initial=0) < 0 or values.max(initial=-1) >= limit:
        raise ValueError("a link that leads out of its tree")
    return values
