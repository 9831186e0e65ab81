"""The tables of a project's database, and the words that are stored in them."""

from typing import Literal, get_args

APPLICATION_ID = 0x42437572  # "BCur"
VERSION = 1

Kind = Literal["papers", "proteins", "calls"]
Role = Literal["candidate", "positive", "negative"]

KINDS: tuple[Kind, ...] = get_args(Kind)
LABELS = ("relevant", "irrelevant", "interesting", "covered", "defer")
ACCEPTED = ("relevant", "interesting")
POSITIVE = (*ACCEPTED, "covered")
SETTLED_PAPER = "(+kind = 'papers' AND (decision IS NOT NULL OR role != 'candidate'))"


def unread(row: str) -> str:
    """The test that a row of `items` can be read and has not been."""
    return (
        f"({row}.decision IS NULL AND {row}.role = 'candidate'"
        f" AND {row}.title IS NOT NULL AND {row}.flag != 'deleted')"
    )


def plain_title(title: str) -> str:
    """A title without what differs between a preprint server and a journal: capitals and the full stop."""
    return f"lower(rtrim({title}, '. '))"


SCHEMA = f"""
-- Candidates that arrived together.
CREATE TABLE batches (
    batch INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    source TEXT NOT NULL,
    time TEXT NOT NULL
);

CREATE TABLE items (
    item INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT,                         -- null while the item is known only by its id
    role TEXT NOT NULL,                 -- positive: the database holds it; negative: rejected beforehand
    source TEXT NOT NULL,               -- what gave it that role
    batch INTEGER REFERENCES batches,
    ticket INTEGER NOT NULL,            -- its turn in the random audit
    flag TEXT NOT NULL DEFAULT '',      -- retracted or deleted
    decision INTEGER                    -- the latest that has not been undone
);
CREATE INDEX items_unread ON items (kind, batch, ticket) WHERE {unread("items")};
CREATE INDEX items_by_kind ON items (kind);
CREATE INDEX items_decided ON items (kind, decision) WHERE decision IS NOT NULL;
CREATE INDEX items_by_title ON items ({plain_title("title")}) WHERE {SETTLED_PAPER};

-- Every card shows this number, and counting would take longer than the rest of it.
CREATE TABLE tallies (kind TEXT PRIMARY KEY, unread INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
INSERT INTO tallies (kind) VALUES ('papers'), ('proteins'), ('calls');
CREATE TRIGGER tally_insert AFTER INSERT ON items BEGIN
    UPDATE tallies SET unread = unread + {unread("new")} WHERE kind = new.kind;
END;
CREATE TRIGGER tally_update AFTER UPDATE ON items BEGIN
    UPDATE tallies SET unread = unread - {unread("old")} WHERE kind = old.kind;
    UPDATE tallies SET unread = unread + {unread("new")} WHERE kind = new.kind;
END;
CREATE TRIGGER tally_delete AFTER DELETE ON items BEGIN
    UPDATE tallies SET unread = unread - {unread("old")} WHERE kind = old.kind;
END;

-- Apart from the items, so that scanning those stays quick.
CREATE TABLE records (
    item INTEGER PRIMARY KEY REFERENCES items,
    record TEXT NOT NULL                -- JSON, without blank fields
);

CREATE TABLE aliases (
    alias TEXT NOT NULL,
    item INTEGER NOT NULL,
    shared INTEGER NOT NULL,            -- other items may have it too, as with a secondary accession
    PRIMARY KEY (alias, item)
) WITHOUT ROWID;
CREATE INDEX aliases_by_item ON aliases (item);

CREATE TABLE decisions (
    decision INTEGER PRIMARY KEY,
    action INTEGER NOT NULL,            -- the same for the rows of one bulk decision
    item INTEGER NOT NULL REFERENCES items,
    label TEXT NOT NULL,                -- or "undo"
    curator TEXT NOT NULL,
    time TEXT NOT NULL,
    note TEXT NOT NULL DEFAULT '',
    score REAL,                         -- as it stood then
    audit INTEGER NOT NULL DEFAULT 0,   -- shown because it was drawn at random
    undoes INTEGER UNIQUE REFERENCES decisions
);
CREATE INDEX decisions_by_item ON decisions (item);
CREATE INDEX decisions_by_action ON decisions (action);
CREATE INDEX decisions_by_curator ON decisions (curator);
CREATE TRIGGER decisions_are_kept BEFORE DELETE ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
CREATE TRIGGER decisions_are_fixed BEFORE UPDATE OF label, curator, time, note, undoes ON decisions
BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;

-- Scores are written under a new ranking, which takes over once they are all there.
CREATE TABLE rankings (
    ranking INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    time TEXT NOT NULL,
    calibrated INTEGER NOT NULL,        -- its scores are chances
    expired INTEGER NOT NULL,           -- how many items it took out of the queue
    current INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE scores (
    ranking INTEGER NOT NULL,
    place INTEGER NOT NULL,
    item INTEGER NOT NULL,
    score REAL,
    likely INTEGER NOT NULL,
    expired INTEGER NOT NULL,
    novelty REAL,
    nearest INTEGER,
    reasons TEXT NOT NULL,
    PRIMARY KEY (ranking, place)
) WITHOUT ROWID;
CREATE INDEX scores_by_item ON scores (ranking, item);

CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO marks VALUES ('revision', 0);  -- goes up whenever items change

PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
"""
