-- The message that fills this list, in kilobytes, has to sort all of it into the index.
ALTER INDEX search_by_term SET (gin_pending_list_limit = 128);
