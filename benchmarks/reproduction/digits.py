"""GradNorm and TracIn on images: a small CNN, and digits of classes that it never saw."""

import numpy as np
import torch
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score
from torch import nn

import ppu_core as ppu
from benchmarks.publishing import markdown_table, mean_and_range
from benchmarks.reproduction.claims import SEEDS

N_KNOWN, N_SCORED = 6, 200
EPOCHS, BATCH_ROWS = 30, 64


def trained_cnn(images: np.ndarray, labels: np.ndarray, seed: int) -> nn.Module:
    torch.manual_seed(seed)
    cnn = nn.Sequential(
        *(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, N_KNOWN)),
    )
    inputs, targets = torch.tensor(images), torch.tensor(labels)
    optimizer = torch.optim.Adam(cnn.parameters(), lr=0.01)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(targets)).split(BATCH_ROWS):
            optimizer.zero_grad()
            nn.functional.cross_entropy(cnn(inputs[batch]), targets[batch]).backward()
            optimizer.step()
    return cnn.eval()


def measure(seed: int) -> dict[str, float]:
    """The seed picks the known digits, the rows and the network's start."""
    digits, rng = load_digits(), np.random.default_rng(seed)
    images = (digits.images[:, None] / 16).astype(np.float32)
    labels = rng.permutation(10)[digits.target]
    known, unseen = (
        rng.permutation(np.flatnonzero(rows)) for rows in (labels < N_KNOWN, labels >= N_KNOWN)
    )
    held_out, training = known[:N_SCORED], known[N_SCORED:]
    X, y, points = images[training], labels[training], images[np.r_[held_out, unseen[:N_SCORED]]]
    cnn = trained_cnn(X, y, seed)
    proba = cnn(torch.tensor(points)).detach().double().softmax(dim=1).numpy()
    scores = {
        "GradNorm": ppu.gradnorm(cnn, points),
        "GradNorm with the original paper's sign": -ppu.gradnorm(cnn, points),
        "TracIn": ppu.tracin(cnn, X, y, points).mean(axis=1),
        "One minus the top probability": 1 - proba.max(axis=1),
        "Data gap, on the pixels": ppu.data_gap(
            X.reshape(len(X), -1), points.reshape(len(points), -1)
        ),
    }
    is_unseen = np.arange(len(points)) >= N_SCORED
    aurocs = {name: roc_auc_score(is_unseen, values) for name, values in scores.items()}
    return aurocs | {"accuracy": np.mean(proba[:N_SCORED].argmax(axis=1) == labels[held_out])}


def table() -> str:
    runs = [measure(seed) for seed in SEEDS]
    cells = {name: mean_and_range([run[name] for run in runs]) for name in runs[0]}
    accuracy = f"The network's accuracy on the held-out known digits is {cells.pop('accuracy')}."
    return f"{markdown_table(['score', 'AUROC'], cells.items())}\n\n{accuracy}"
