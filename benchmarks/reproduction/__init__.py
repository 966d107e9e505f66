"""Each claim of the thesis and the talk, measured.

python -m benchmarks.reproduction    rewrites the tables in docs/reproduction.md
"""
