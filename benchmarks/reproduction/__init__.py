"""Each claim of the thesis and the talk, measured.

python -m benchmarks.reproduction                rewrites the tables in docs/reproduction.md
python -m benchmarks.reproduction --only links   rewrites only its links, from assets/figures.toml
"""
