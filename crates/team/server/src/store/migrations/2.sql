-- So that the clock finds what is due without reading everything.
CREATE INDEX computers_by_lease ON computers (lease_until);
CREATE INDEX questions_by_deadline ON questions (deadline);

-- `digest` stands for who asked for what. `live_until` is null once nothing more can come of the card.
CREATE TABLE decisions (
    tenant TEXT NOT NULL, id TEXT NOT NULL, digest TEXT NOT NULL, asked_at BIGINT NOT NULL,
    live_until BIGINT, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX live_decisions ON decisions (tenant, live_until);
CREATE INDEX decisions_by_age ON decisions (tenant, asked_at);

-- `standing` is owner, member or revoked. `since` is when it or the token last changed.
ALTER TABLE logins ADD COLUMN standing TEXT NOT NULL DEFAULT 'member';
ALTER TABLE logins ADD COLUMN since BIGINT;
UPDATE logins SET standing = 'owner' WHERE person = 'owner';

-- `judged_call` names the call, if the guard's own word on it was reported. `asked_in` is the
-- conversation, if the guard asked. `words` is the folded text that a search reads.
CREATE TABLE verdicts (
    tenant TEXT NOT NULL, at BIGINT NOT NULL, id TEXT NOT NULL, judged_call TEXT, asked_in TEXT,
    kind TEXT NOT NULL, computer TEXT NOT NULL, agent TEXT NOT NULL, words TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, at, id)
);
CREATE INDEX verdicts_by_call ON verdicts (judged_call, tenant) WHERE judged_call IS NOT NULL;
CREATE INDEX verdicts_by_ask ON verdicts (asked_in, tenant, at, id) WHERE asked_in IS NOT NULL;

-- Runs whose events, up to `last_event`, were stored before there was a table of verdicts.
CREATE TABLE unindexed_runs (
    tenant TEXT NOT NULL, after_message BIGINT NOT NULL, run TEXT NOT NULL, last_event BIGINT NOT NULL,
    PRIMARY KEY (tenant, after_message, run)
);
INSERT INTO unindexed_runs
    SELECT runs.tenant, runs.after_message, runs.id, MAX(run_events.number)
    FROM runs JOIN run_events ON run_events.tenant = runs.tenant AND run_events.run = runs.id
    GROUP BY runs.tenant, runs.after_message, runs.id;
