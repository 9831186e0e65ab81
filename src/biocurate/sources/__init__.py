"""UniProt, NCBI, Europe PMC and TCDB, on one HTTP client."""
