"""What the tests and the benchmarks share: inputs, plain reference code and a browser."""
