-- So that the clock finds what is due without reading everything.
CREATE INDEX computers_by_lease ON computers (lease_until);
CREATE INDEX questions_by_deadline ON questions (deadline);
