"""Build the shipped table of InterPro's entries (id, type, name, parent). InterPro is CC0.

python scripts/build_interpro.py VOCAB_DIR
"""

import sys

from biocurate.formats.vocabularies import read_interpro
from biocurate.vocab.store import SHIPPED_INTERPRO, Vocabularies

if __name__ == "__main__":
    vocab = Vocabularies(sys.argv[1])
    entries = read_interpro(vocab.path("interpro"), vocab.path("interpro_tree"))
    entries.write_parquet(SHIPPED_INTERPRO, compression_level=22, statistics=False)
    print(f"{entries.height:,} entries, {SHIPPED_INTERPRO.stat().st_size:,} bytes")
