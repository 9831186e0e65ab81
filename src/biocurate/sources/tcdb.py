"""The Transporter Classification Database's lists."""

import logging
import re

import polars as pl

from biocurate.sources.client import Client
from biocurate.sources.patience import Service
from biocurate.sources.replies import BadReply, Reply

log = logging.getLogger(__name__)

_SERVICE = Service("tcdb", "TCDB", spacing=1)
_SCRIPTS = "cgi-bin/projectv/public"
_FAMILY = r"\d\.[A-Z]\.\d+"
_SYSTEM = rf"{_FAMILY}(?:\.\d+){{2,}}"


def holdings(client: Client) -> pl.DataFrame:
    """`id` and `tcid`: one row for each protein and transport system that it is part of."""
    return client.get(_SERVICE, client.url(_SERVICE, f"{_SCRIPTS}/acc2tcid.py"), _holdings)


def with_families(client: Client, held: pl.DataFrame) -> pl.DataFrame:
    """Add the name of each system's `family`."""
    names = client.get(_SERVICE, client.url(_SERVICE, f"{_SCRIPTS}/families.py"), _families)
    return held.with_columns(
        family=pl.col("tcid").str.extract(f"({_FAMILY})").replace_strict(names, default="")
    )


def _holdings(reply: Reply) -> pl.DataFrame:
    pairs = pl.DataFrame(_pairs(reply, rf"(.*?)\s*\t({_SYSTEM})"), ["id", "tcid"], orient="row")
    bare = pl.col("id").str.strip_chars().str.to_uppercase().str.replace(r"\.\d+$", "")
    return pairs.with_columns(bare).filter(pl.col("id") != "").unique().sort("id", "tcid")


def _families(reply: Reply) -> dict[str, str]:
    return dict(_pairs(reply, rf"({_FAMILY})\t(.*?)"))


def _pairs(reply: Reply, row: str) -> list[tuple[str, str]]:
    """The scripts state no length, so only a whole last row shows that all of the list has arrived."""
    lines = reply.body.decode(errors="replace").rstrip().split("\n")
    rows = [re.fullmatch(rf"{row}\s*", line) for line in lines]
    if not rows[-1]:
        raise BadReply(f"its list is cut short, or ends in something else: {lines[-1][:80]!r}")
    if unread := rows.count(None):
        log.info("Skipped %d lines of TCDB's list that have no TC number.", unread)
    return [(match[1], match[2]) for match in rows if match]
