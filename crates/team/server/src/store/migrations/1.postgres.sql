CREATE TABLE search (
    position BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    terms TSVECTOR NOT NULL, tenant TEXT NOT NULL, conversation TEXT NOT NULL, number BIGINT NOT NULL
);
CREATE INDEX search_by_term ON search USING GIN (terms);
