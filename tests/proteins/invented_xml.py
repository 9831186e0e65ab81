"""Invented UniProtKB entries as XML."""

from xml.etree.ElementTree import Element, SubElement, tostring

from tests.proteins.invented import GO_CODES, PAPER, RULE


def xml_tree(entries):
    root = Element("uniprot", xmlns="https://uniprot.org/uniprot")
    for entry in entries:
        _xml_entry(SubElement(root, "entry", dataset="Swiss-Prot" if entry.reviewed else "TrEMBL"), entry)
    SubElement(root, "copyright").text = "A licence."
    return root


def xml(entries):
    return tostring(xml_tree(entries), "unicode")


def _xml_entry(root, entry):
    keys = {"ECO:0000259|Pfam:PF99999": "1"}  # evidence that looks like a cross-reference

    def add(parent, path, text=None, tags=(), **attributes):
        for name in path.split("/"):
            parent = SubElement(parent, name)
        parent.text = text
        parent.attrib.update(attributes)
        if tags:
            parent.set("evidence", " ".join(keys.setdefault(tag, str(len(keys) + 1)) for tag in tags))
        return parent

    def refer(database, id, **properties):
        reference = add(root, "dbReference", type=database, id=id)
        for name, value in properties.items():
            add(reference, "property", type=name, value=value)

    for accession in [entry.id, *entry.secondary_ids]:
        add(root, "accession", accession)
    add(root, "name", entry.entry_name)
    protein = add(root, "protein")
    recommended = add(protein, "recommendedName")
    add(recommended, "fullName", entry.names[0], [RULE])
    for number, tags in entry.ec.items():
        add(recommended, "ecNumber", number, tags)
    for name in entry.names[1:]:
        add(protein, "alternativeName/fullName", name)
    for gene in entry.genes:
        add(root, "gene/name", gene, type="primary")
    organism = add(root, "organism")
    add(organism, "name", "Escherichia coli", type="scientific")
    add(organism, "name", "Colibacillus", type="common")
    add(organism, "dbReference", type="NCBI Taxonomy", id="562")
    lineage = add(organism, "lineage")
    add(lineage, "taxon", "Bacteria")
    add(lineage, "taxon", "Pseudomonadota")
    add(root, "organismHost/dbReference", type="NCBI Taxonomy", id="9606")
    for pmid, title, large in entry.references:
        reference = add(root, "reference")
        citation = add(reference, "citation", name="J. <Invent> type=")
        add(citation, "title", f"{title}.")
        add(citation, "dbReference", type="PubMed", id=pmid)
        add(citation, "dbReference", type="DOI", id="10.1/<x>")
        add(reference, "scope", "FUNCTION")
        add(reference, "scope", "NUCLEOTIDE SEQUENCE" + " [LARGE SCALE GENOMIC DNA]" * large)
        add(reference, "source/strain", "K12")
    for text in entry.function:
        add(add(root, "comment", type="function"), "text", f"{text} (PubMed:11, PubMed:12).", [PAPER])
    reaction = add(add(root, "comment", type="catalytic activity"), "reaction", tags=[RULE])
    add(reaction, "text", "A + H(+) = B")
    add(reaction, "dbReference", type="EC", id="9.9.9.9")
    for text, tags in entry.pathways.items():
        add(add(root, "comment", type="pathway"), "text", f"{text}.", tags)
    where = add(root, "comment", type="subcellular location")
    add(where, "molecule", "Isoform 2")
    membrane = add(where, "subcellularLocation")
    add(membrane, "location", "Cell membrane", [RULE])
    add(membrane, "topology", "Multi-pass membrane protein")
    add(where, "subcellularLocation/location", "Cytoplasm")
    add(where, "text", "Mostly at the poles.")
    add(add(root, "comment", type="similarity"), "text", "Belongs to the invented family. Made-up subfamily.")
    for number in entry.ec:
        refer("EC", number)
    refer("EMBL", "X00001", **{"protein sequence ID": "AAA00001.1"})
    refer("EMBL", "X00002")
    refer("RefSeq", "WP_000000001.1")
    for number in entry.tcdb:
        refer("TCDB", number)
    for term, code in entry.go.items():
        refer("GO", term, term="F:a -> b", evidence=GO_CODES[code], project="InterPro")
    refer("Gene3D", "3.40.50.720")
    for id in entry.interpro:
        refer("InterPro", id)
    refer("Pfam", "PF00001")
    for word, tags in entry.keywords.items():
        add(root, "keyword", word, tags, id="KW-0001")
    for tag, key in keys.items():
        code, _, source = tag.partition("|")
        evidence = add(root, "evidence", key=key, type=code)
        if source.startswith("Ref."):
            add(evidence, "source", ref=source[4:])
        elif source:
            add(evidence, "source/dbReference", **dict(zip(["type", "id"], source.split(":"), strict=True)))
    add(root, "sequence", "MKTA", **({"fragment": "single"} if entry.fragment else {}))
