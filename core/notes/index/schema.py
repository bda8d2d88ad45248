"""The tables. They need no migration: an index that other code wrote is rebuilt."""

from notedesk.core.notes.note_index import Trait

IS_NOTABLE = f"(is_marked OR target_traits IS NULL OR target_traits & {Trait.LISTS_NOTES.value})"
SCHEMA = f"""
-- Narrow, so that reading a column of every page is quick. A parse adds traits, and the last columns.
-- A page `is_doubtful` if its file had changed by the time that a fact was computed.
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp INTEGER, digest TEXT NOT NULL,
    traits INTEGER NOT NULL, modified REAL NOT NULL, problem TEXT NOT NULL,
    is_doubtful INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT '', day TEXT NOT NULL DEFAULT '', header_keys TEXT
);
CREATE INDEX pages_by_status ON pages (status);
CREATE INDEX pages_by_traits ON pages (traits);

CREATE TABLE notes (page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, note TEXT NOT NULL);

CREATE TABLE names (
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, naming TEXT NOT NULL, key TEXT NOT NULL,
    PRIMARY KEY (page, naming)
) WITHOUT ROWID;
CREATE INDEX names_by_key ON names (key);

-- `target` is the path that the link names if there is a page at it.
CREATE TABLE links (
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, position INTEGER NOT NULL,
    target TEXT NOT NULL, name TEXT NOT NULL, link TEXT NOT NULL,
    PRIMARY KEY (page, position)
) WITHOUT ROWID;
CREATE INDEX links_by_name ON links (name);

CREATE TABLE entries (
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, position INTEGER NOT NULL,
    target TEXT NOT NULL, is_marked INTEGER NOT NULL, heading TEXT NOT NULL, line INTEGER NOT NULL,
    is_own INTEGER NOT NULL, entry TEXT NOT NULL,
    target_traits INTEGER -- NULL while there is no page at `target`; the triggers keep it so
);
CREATE UNIQUE INDEX entries_by_place ON entries (page, position);
CREATE INDEX entries_by_target ON entries (target);
CREATE INDEX notable_entries ON entries (page, position) WHERE {IS_NOTABLE};
CREATE TRIGGER page_added AFTER INSERT ON pages BEGIN
    UPDATE entries SET target_traits = new.traits WHERE target = new.path;
END;
CREATE TRIGGER page_parsed AFTER UPDATE OF traits ON pages BEGIN
    UPDATE entries SET target_traits = new.traits WHERE target = new.path;
END;
CREATE TRIGGER page_removed AFTER DELETE ON pages BEGIN
    UPDATE entries SET target_traits = NULL WHERE target = old.path;
END;

-- A row for each fact that was computed. It has no value if that is empty, or has tables of its own.
CREATE TABLE facts (
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, name TEXT NOT NULL, value TEXT,
    PRIMARY KEY (name, page)
) WITHOUT ROWID;
CREATE INDEX facts_by_page ON facts (page);
CREATE TABLE complete (fact TEXT PRIMARY KEY) WITHOUT ROWID; -- those that every page has

-- The text, without case or accents. `terms` keeps none, and is told what to forget from this.
CREATE TABLE texts (
    page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    name TEXT NOT NULL, about TEXT NOT NULL, parts TEXT NOT NULL, body TEXT NOT NULL
);
CREATE VIRTUAL TABLE terms USING fts5 (name, about, body, content = '', tokenize = 'porter ascii');

-- `words` counts a page's telling words, and pages on one topic share some of their `keys`.
CREATE TABLE topics (
    page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, keys TEXT NOT NULL, words TEXT NOT NULL
);

-- Every word ever met, to find the pages that hold a part of one without reading them all.
CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;
"""
