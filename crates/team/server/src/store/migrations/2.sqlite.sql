CREATE TABLE search_messages (
    position INTEGER PRIMARY KEY, tenant TEXT NOT NULL, conversation TEXT NOT NULL, number BIGINT NOT NULL
);

CREATE TABLE search_terms (
    tenant TEXT NOT NULL, term TEXT NOT NULL, position INTEGER NOT NULL,
    PRIMARY KEY (tenant, term, position)
) WITHOUT ROWID;
