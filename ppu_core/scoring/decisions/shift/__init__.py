"""Whether the rows to score are like the labelled ones, and what follows if they are not."""
