"""The built-in data: toy problems and the Titanic, and folds to split rows into."""
