"""Copies of a user's torch module, in the layout that `copies` describes."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from ppu_core.base.arrays import as_rows
from ppu_core.base.columns import Names
from ppu_core.base.errors import InputError
from ppu_core.base.tensors import kind_of

_ROWS_COMPARED = 4
ROWS_PER_RUN = 256
_MIN_TOLERANCE = 1e-3  # Relative; a double-precision module may still use float32 inside.


class ModuleCopies:
    """A user's module in evaluation mode. Its trainable parameters move; all, if none is."""

    def __init__(
        self, module: nn.Module, points: ArrayLike, columns: Names, device: torch.device
    ) -> None:
        self._kind, self._columns = kind_of(module), columns
        if any(isinstance(layer, torch.jit.ScriptModule) for layer in module.modules()):
            raise InputError(
                "The weights of a TorchScript module cannot be swapped. Give the module from "
                "before torch.jit.script or torch.jit.trace."
            )
        if isinstance(module, nn.DataParallel):
            module = module.module
        with self._as_input_error("cannot be copied"):
            # functional_call swaps weights in place, which another thread could see.
            self.module = copy.deepcopy(module).to(device).eval()
            every = dict(self.module.named_parameters())
            self._trainable = {n: p for n, p in every.items() if p.requires_grad} or every
            self.module.requires_grad_(False)
        if not every:
            raise InputError("The module has no parameters, so it has no gradient.")
        self.start = torch.cat([p.flatten() for p in self._trainable.values()])[None]
        self._embeddings = [
            layer
            for layer in self.module.modules()
            if isinstance(layer, nn.Embedding | nn.EmbeddingBag)
        ]
        for embedding in self._embeddings:
            embedding.sparse = False
        self._vectorises = True
        self._trace(points)

    def inputs(self, points: ArrayLike, name: str = "points") -> Tensor:
        inputs = self._tensor(as_rows(points, name, self._columns), name)
        if self._embeddings and len(inputs):
            # Under vmap, an index out of range would read the next copy's weights.
            for rows in inputs.split(ROWS_PER_RUN):
                self.run(rows)
        return inputs

    def check_batch(self, inputs: Tensor) -> None:
        rows = inputs[:_ROWS_COMPARED]
        if len(rows) > 1:
            together, alone = self.run(rows), torch.cat([self.run(row[None]) for row in rows])
            if together.shape != alone.shape or _differ(together, alone):
                raise InputError(
                    f"The {self._kind} gives a row other logits in a batch than alone. It must "
                    "take rows along its first axis, as with batch_first=True."
                )

    def logits(self, parameters: Tensor, inputs: Tensor) -> Tensor:
        return self._per_copy(self._logits, parameters, inputs)

    def gradient(
        self,
        parameters: Tensor,
        inputs: Tensor,
        targets: Tensor,
        weights: Tensor,
        temperature: float = 1.0,
    ) -> Tensor:
        def loss(flat: Tensor, rows: Tensor, target: Tensor) -> Tensor:
            log_proba = (self._logits(flat, rows) / temperature).log_softmax(dim=0)
            return -(weights * target * log_proba).sum()

        return self._per_copy(torch.func.grad(loss), parameters, inputs, targets)

    def last_layer(self, inputs: Tensor) -> slice:
        last = None
        for layer, _ in self._ran:
            weight = getattr(layer, "weight", None)
            if isinstance(weight, Tensor) and weight.ndim > 1:
                last = weight
            elif isinstance(layer, nn.RNNBase | nn.RNNCellBase):
                last = None
        start = 0
        for parameter in self._trainable.values():
            if parameter is last:
                return slice(start, start + parameter.numel())
            start += parameter.numel()
        raise InputError(
            f'The {self._kind} has no trainable last layer of weights. Use layers="all".'
        )

    @contextmanager
    def _as_input_error(self, fault: str) -> Iterator[None]:
        """The user's code runs inside, and may raise anything."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"The {self._kind} {fault}: {error}") from error

    def _per_copy(self, function: Callable[..., Tensor], *stacks: Tensor) -> Tensor:
        with self._as_input_error("cannot run on these points under torch.func"):
            if self._vectorises:
                try:
                    return torch.func.vmap(function)(*stacks)
                except RuntimeError:
                    # vmap has no rule for recurrent layers, or for a branch on the data.
                    self._vectorises = False
            return torch.stack([function(*arguments) for arguments in zip(*stacks, strict=True)])

    def _logits(self, flat: Tensor, rows: Tensor) -> Tensor:
        parts = flat.split([p.numel() for p in self._trainable.values()])
        named = {
            name: part.view(p.shape)
            for (name, p), part in zip(self._trainable.items(), parts, strict=True)
        }
        return self._per_class(torch.func.functional_call(self.module, named, (rows,)), rows).T

    def run(self, rows: Tensor) -> Tensor:
        """The logits, (rows, classes), under the trained parameters."""
        with self._as_input_error("cannot take these points"):
            return self._per_class(self.module(rows), rows)

    def run_with_hook(
        self, rows: Tensor, layers: Iterable[nn.Module], hook: Callable[..., Any]
    ) -> Tensor:
        """As `run`, with `hook(layer, inputs, output)` called after each of `layers`."""
        with ExitStack() as hooks:
            for layer in layers:
                hooks.enter_context(layer.register_forward_hook(hook))
            return self.run(rows)

    def _per_class(self, output: Any, rows: Tensor) -> Tensor:
        """(rows, classes). A lone logit is the log odds of the second of two classes."""
        numbers = isinstance(output, Tensor) and output.is_floating_point()
        if numbers and output.ndim < 2:
            # squeeze() takes the first axis from a single row's logits.
            output = output.reshape(1, -1) if len(rows) == 1 else output.reshape(-1, 1)
        if not numbers or output.ndim > 2 or len(output) != len(rows):
            raise InputError(f"The {self._kind} must return logits of shape (points, classes).")
        return output if output.shape[1] > 1 else torch.cat([torch.zeros_like(output), output], 1)

    def _tensor(self, rows: np.ndarray, name: str) -> Tensor:
        if not self._dtype.is_floating_point and (rows % 1).any():
            raise InputError(f"{name} must hold whole numbers, for the module's Embedding.")
        return self.start.new_tensor(np.ascontiguousarray(rows), dtype=self._dtype)

    def _trace(self, points: ArrayLike) -> None:
        """Run one row, for the inputs' type, the classes, and the order of the layers."""
        rows = as_rows(points, "points", self._columns)
        first = rows[:1] if len(rows) else np.zeros((1, *rows.shape[1:]))
        self._dtype = self.start.dtype
        try:
            logits = self.run(self._tensor(first, "points"))
        except InputError:
            # Floats come first, since a module may take its indices from some of the columns.
            if not self._embeddings:
                raise
            self._dtype = torch.int64
            logits = self.run(self._tensor(first, "points"))
        self._ran: list[tuple[nn.Module, int]] = []

        def note(layer: nn.Module, _: Any, output: Any) -> None:
            self._ran.append((layer, output.numel() if isinstance(output, Tensor) else 0))

        again = self.run_with_hook(self._tensor(first, "points"), self.module.modules(), note)
        if _differ(logits, again):
            raise InputError(f"The {self._kind} is random in evaluation mode. Turn that off.")
        self.classes = np.arange(logits.shape[1])
        self.width = sum(size for _, size in self._ran)


def _differ(first: Tensor, second: Tensor) -> bool:
    """By more than rounding, which depends on the size of a batch."""
    rounding = max(_MIN_TOLERANCE, torch.finfo(first.dtype).eps ** 0.5)
    return bool((first - second).abs().max() > rounding * (1 + first.abs().max()))
