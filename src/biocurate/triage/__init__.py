"""Ranking papers and proteins: pure functions over tables."""
