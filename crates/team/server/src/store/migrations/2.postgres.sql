CREATE TABLE search (
    position BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    terms TSVECTOR NOT NULL, tenant TEXT NOT NULL, conversation TEXT NOT NULL, number BIGINT NOT NULL
);
CREATE INDEX search_by_term ON search USING GIN (terms);
-- The message that fills this list, in kilobytes, has to sort all of it into the index.
ALTER INDEX search_by_term SET (gin_pending_list_limit = 128);
