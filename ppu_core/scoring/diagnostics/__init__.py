"""How the decisions fare, where they fail, and what could mislead."""
