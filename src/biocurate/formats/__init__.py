"""One module per file format: bytes to tables or rules, and back."""
