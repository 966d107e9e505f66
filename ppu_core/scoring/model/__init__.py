"""The fitted table model: probabilities, risks and novelty, with nothing decided."""
