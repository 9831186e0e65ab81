"""Small training sets. The InterPro ids from IPR900000 up are invented, so no entry type comes into play."""

import polars as pl

from biocurate.annotation.calls import Caller
from biocurate.tables import PROTEINS
from biocurate.vocab.taxonomy import Taxonomy

A, B, C, D = (f"IPR90000{number}" for number in range(1, 5))
ROUTE = "Amino-acid biosynthesis; L-tryptophan biosynthesis; L-tryptophan from chorismate"
STEP_1, STEP_2 = f"{ROUTE}: step 1/5", f"{ROUTE}: step 2/5"
GLYCOLYSIS = "Carbohydrate degradation; glycolysis"
BACTERIA = ("561", "1386", "1763", "286", "1883", "1279", "590", "1301", "1485", "209", "724", "662")
ARCHAEA = ("2260", "2207", "2284", "2233", "2239")


def family(interpro, pathways=(), genera=BACTERIA[:6], **columns):
    """One protein in each of `genera`."""
    return [
        {"interpro": list(interpro), "pathways": list(pathways), "taxon_id": id, **columns} for id in genera
    ]


def table(*families):
    rows = [row for each in families for row in each]
    rows = [{"id": f"P{number:05}", "reviewed": True} | row for number, row in enumerate(rows)]
    return PROTEINS.conform(pl.DataFrame(rows, infer_schema_length=None))


def calls(model, interpro, taxon="1142", kind="pathway", min_score=None, **columns):
    """The annotations, with their scores, that `model` gives to one new protein."""
    protein = Taxonomy().place(table(family(interpro, genera=[taxon], **columns)))
    return dict(Caller(model, [kind], min_score).call(protein).select("annotation", "score").rows())


def clauses(model, annotation):
    return {
        str(clause): clause
        for rule in model.rules
        if rule.annotations[0].value == annotation
        for clause in rule.clauses
    }


def tagged(annotation, code, kind="pathway"):
    return [{"kind": kind, "annotation": annotation, "code": code, "source": ""}]
