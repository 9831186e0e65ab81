"""Plain parsers, a line or an element at a time, for the fast readers to be compared with."""

import re
from xml.etree import ElementTree

import polars as pl

from biocurate.formats.uniprot_entries import TAGS, Entries
from biocurate.tables import PROTEINS


class _Parsed(Entries):
    """Entries that a plain parser has taken apart. Only the cleaning of text is the product's."""

    def __init__(self, parsed):
        self.parsed, self.height = parsed, len(parsed)

    def _lists(self, key, wanted=None):
        lists = [
            entry[key] if wanted is None else [v for k, v in entry[key] if k in wanted]
            for entry in self.parsed
        ]
        return pl.Series(lists, dtype=pl.List(pl.String))

    accessions = property(lambda self: self._lists("accessions"))
    names = property(lambda self: self._lists("names"))
    titles = property(lambda self: self._lists("titles"))

    def comments(self, topics):
        return self._lists("comments", topics)

    def references(self, databases):
        return self._lists("references", databases)

    def annotations(self, kind):
        return self._lists("annotations", [kind])


def _frame(parsed):
    own = [name for name in PROTEINS.schema if name in parsed[0]]
    columns = [pl.Series(name, [entry[name] for entry in parsed], PROTEINS.schema[name]) for name in own]
    return PROTEINS.conform(_Parsed(parsed).frame(list(PROTEINS.schema), None).with_columns(columns))


def _cited(references):
    return {
        "pmids": list(dict.fromkeys(pmid for pmid, _ in references)),
        "large_scale_pmids": list(dict.fromkeys(pmid for pmid, use in references if "[LARGE SCALE" in use)),
    }


def parse_flat(text):
    """Entries written since 2008."""
    return _frame([_flat_entry(entry.strip("\n").split("\n")) for entry in text.split("\n//")[:-1]])


def _join(lines):
    text = ""
    for line in map(str.strip, lines):
        is_broken_word = text.endswith("-") and line.split(" ")[0] not in ("and", "or", "to")
        is_broken_word |= text.endswith("-") and " " not in line
        text += line if is_broken_word or not text else " " + line
    return text


def _tagged(text):
    value, _, tags = text.partition(" {ECO:")
    return value + (f"{TAGS}ECO:{tags.rstrip('.;}')}" if tags else "")


def _flat_entry(lines):
    fields, comments, references = {}, [], []
    for line in lines:
        code, content = line[:2], line[5:]
        if code == "RN":
            references.append({})
        elif code == "CC" and content.startswith("-"):
            comments.append([content])
        elif code == "CC":
            comments[-1].append(content)
        else:
            (references[-1] if code.startswith("R") else fields).setdefault(code, []).append(content)

    def paragraph(code):
        return _join(fields.get(code, [])).removesuffix(".")

    topics = [_join(parts)[4:].partition(":") for parts in comments if parts[0].startswith("-!-")]
    topics = [(topic, text.strip()) for topic, _, text in topics]
    described = [line.removesuffix(";").partition("=") for line in fields["DE"]]
    links = [line.split("; ") for line in fields.get("DR", [])]
    genes = re.sub(r" \{.*?\}", "", paragraph("GN")).removesuffix(";").split("; ")
    cited = [(re.search(r"PubMed=(\d+)", _join(r.get("RX", []))), _join(r["RP"])) for r in references]
    return {
        "accessions": paragraph("AC").replace(";", " ").split(),
        "entry_name": fields["ID"][0].split()[0],
        "reviewed": " Reviewed;" in fields["ID"][0],
        "fragment": any("Flags:" in line and "Fragment" in line for line in fields["DE"]),
        "names": [
            name.partition(" {ECO")[0] for key, _, name in described if key.endswith(("Full", "Short"))
        ],
        "genes": [name for part in genes if part for name in part.partition("=")[2].split(", ")],
        "organism": paragraph("OS"),
        "taxon_id": re.search(r"\d+", fields["OX"][0])[0],
        "lineage": paragraph("OC").split("; "),
        **_cited([(found[1], use) for found, use in cited if found]),
        "titles": [_join(reference["RT"])[1:-2] for reference in references if "RT" in reference],
        "comments": topics,
        "references": [(link[0], link[2 if link[0] == "EMBL" else 1]) for link in links],
        "annotations": [
            *(("pathway", _tagged(text)) for topic, text in topics if topic == "PATHWAY"),
            *(("ec", _tagged(number)) for key, _, number in described if key.endswith("EC")),
            *(("keyword", _tagged(word)) for word in paragraph("KW").split("; ") if word),
            *(("go", link[1] + TAGS + link[-1][:-1].replace(":", "|")) for link in links if link[0] == "GO"),
        ],
    }


def parse_xml(data):
    """Entries written since 2014."""
    root = ElementTree.fromstring(data)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return _frame([_xml_entry(entry) for entry in root.findall("entry")])


def _text(element):
    return re.sub(r"[ \t\r\n]+", " ", element.text or "").strip(" ")


def _xml_entry(entry):
    def texts(path):
        return [_text(element) for element in entry.findall(path)]

    def spelled(evidence):
        link, source = evidence.find("source/dbReference"), evidence.find("source")
        if link is not None:
            return f"{evidence.get('type')}|{link.get('type')}:{link.get('id')}"
        return evidence.get("type") + ("" if source is None else f"|Ref.{source.get('ref')}")

    def tagged(value, element):
        keys = " ".join(part.get("evidence", "") for part in element.iter()).split()
        return value + TAGS + ", ".join(tags[key] for key in keys)

    def prose(comment):
        places = [
            "".join((", " if part.tag == "location" else "; ") + _text(part) for part in place)[2:]
            for place in comment.findall("subcellularLocation")
        ]
        return ". ".join([*places, *(_text(text).removesuffix(".") for text in comment.iter("text"))])

    tags = {evidence.get("key"): spelled(evidence) for evidence in entry.findall("evidence")}
    links = [
        (link.get("type"), link, {item.get("type"): item.get("value") for item in link.findall("property")})
        for link in entry.findall("dbReference")
    ]
    scientific, *other_names = texts("organism/name")
    return {
        "accessions": texts("accession"),
        "entry_name": texts("name")[0],
        "reviewed": entry.get("dataset") == "Swiss-Prot",
        "fragment": "fragment" in entry.find("sequence").attrib,
        "names": [
            _text(name) for name in entry.find("protein").iter() if name.tag in ("fullName", "shortName")
        ],
        "genes": texts("gene/name"),
        "organism": scientific + "".join(f" ({name})" for name in other_names),
        "taxon_id": entry.find("organism/dbReference").get("id"),
        "lineage": texts("organism/lineage/taxon"),
        **_cited(
            [
                (link.get("id"), " ".join(map(_text, reference.findall("scope"))))
                for reference in entry.findall("reference")
                for link in reference.findall("citation/dbReference[@type='PubMed']")
            ]
        ),
        "titles": texts("reference/citation/title"),
        "comments": [(comment.get("type").upper(), prose(comment)) for comment in entry.findall("comment")],
        "references": [
            (database, values.get("protein sequence ID", "-") if database == "EMBL" else link.get("id"))
            for database, link, values in links
        ],
        "annotations": [
            *(("pathway", tagged(prose(e), e)) for e in entry.findall("comment[@type='pathway']")),
            *(("ec", tagged(_text(e), e)) for e in entry.iter("ecNumber")),
            *(("ec", tagged(link.get("id"), link)) for database, link, _ in links if database == "EC"),
            *(("keyword", tagged(_text(e), e)) for e in entry.findall("keyword")),
            *(
                ("go", f"{link.get('id')}{TAGS}{values['evidence']}|{values['project']}")
                for database, link, values in links
                if database == "GO"
            ),
        ],
    }
