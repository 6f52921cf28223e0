"""Items times a model gives results: scheduling, retries, sequences and duels."""
