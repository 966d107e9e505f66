"""Neural networks, many of which train as one batched torch model."""
