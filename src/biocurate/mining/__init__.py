"""Learning and evaluating rules: pure functions over tables."""
