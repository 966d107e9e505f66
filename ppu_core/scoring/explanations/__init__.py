"""Which columns push a row toward its prediction, and which toward its rival."""
