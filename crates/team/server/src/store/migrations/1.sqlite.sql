-- The server splits text into terms, so the tokenizer only has to split at spaces.
CREATE VIRTUAL TABLE search USING fts5(
    terms, tenant UNINDEXED, conversation UNINDEXED, number UNINDEXED,
    tokenize = 'ascii', detail = 'none', content = '', contentless_unindexed = 1
);
