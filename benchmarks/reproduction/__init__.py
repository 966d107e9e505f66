"""Each claim of the thesis and the talk, measured.

python -m benchmarks.reproduction
python -m benchmarks.reproduction --only links   only the links, from assets/figures.toml
"""
