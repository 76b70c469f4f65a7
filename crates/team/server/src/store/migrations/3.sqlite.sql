-- FTS5 adds a message's terms to a few pages, where a plain table has them all over the file.
-- A row's id is its position in `search_messages`.
DROP TABLE search_terms;
CREATE VIRTUAL TABLE search_index USING fts5 (
    terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);
