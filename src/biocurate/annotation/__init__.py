"""Applying rules: calls, explanations, comparisons and each genome's pathways."""
