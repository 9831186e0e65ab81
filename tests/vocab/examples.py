"""Small vocabularies in the real layouts. The ids are real; the choice of terms and links is made up."""

import pytest

GO = """format-version: 1.2
data-version: releases/2020-01-01

[Term]
id: GO:0008150
name: biological_process

[Term]
id: GO:0006810
name: transport
alt_id: GO:0015457
xref: EC 1.2.3
is_a: GO:0008150 ! biological_process

[Term]
id: GO:0005215
name: transporter activity

[Term]
id: GO:0006811
name: ion transport
alt_id: GO:0099131
is_a: GO:0006810 {source="x"} ! transport

[Term]
id: GO:0006903
name: vesicle targeting
relationship: part_of GO:0006810 ! transport

[Term]
id: GO:0051049
name: regulation of transport
relationship: regulates GO:0006810 ! transport
relationship: has_part GO:0006810 ! transport

[Term]
id: GO:0006812
name: obsolete cation carrying
is_obsolete: true
replaced_by: GO:0006811

[Term]
id: GO:0006813
name: obsolete shuttling
is_obsolete: true
consider: GO:0006811

[Typedef]
id: part_of
name: part of
is_a: overlaps
"""
KEYWORDS = """Release:     2020_01 of 26-Feb-2020
  ID         Identifier (keyword)
______
IC   Biological process.
AC   KW-9999
//
ID   Transport.
AC   KW-0813
HI   Biological process: Transport.
//
ID   Ion transport.
AC   KW-0406
GO   GO:0006811; ion transport
HI   Biological process: Transport; Ion transport.
//
ID   Ion channel.
AC   KW-0407
HI   Biological process: Transport; Ion transport;
HI   Ion channel.
//
ID   Membrane.
AC   KW-0472
HI   Cellular component: Membrane.
//
"""


@pytest.fixture
def vocab(tmp_path):
    folder = tmp_path / "vocab"
    folder.mkdir()
    (folder / "go-basic.obo").write_text(GO, encoding="utf-8")
    (folder / "keywlist.txt").write_text(KEYWORDS, encoding="utf-8")
    return folder
