"""Taxonomy, GO, keywords, InterPro and pathways."""
