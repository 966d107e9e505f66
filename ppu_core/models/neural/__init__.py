"""Neural networks, many of which train as one batched torch model."""

from ppu_core.models.quota import keep_threads_to_quota

keep_threads_to_quota()  # Here, since every fit comes this way, and torch loads in any case.
