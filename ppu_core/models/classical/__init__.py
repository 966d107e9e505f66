"""The classifiers that are not neural networks, and the solvers that they share."""
