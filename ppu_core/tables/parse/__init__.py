"""From cells to typed columns: numbers, dates, truth values and categories."""
