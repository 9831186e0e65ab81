"""A curator's store and update cycle."""
