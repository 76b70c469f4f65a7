-- A record is the JSON in `body`. Other columns are its key, or copies to search by.
-- Times are milliseconds since 1970.

CREATE TABLE changes (
    tenant TEXT NOT NULL, number BIGINT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, number)
);

CREATE TABLE receipts (
    tenant TEXT NOT NULL, id TEXT NOT NULL, made_at BIGINT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX receipts_by_age ON receipts (tenant, made_at);

-- `standing` is owner, member or revoked. `since` is when it or the token last changed.
CREATE TABLE logins (
    tenant TEXT NOT NULL, person TEXT NOT NULL, token_hash TEXT NOT NULL UNIQUE,
    standing TEXT NOT NULL DEFAULT 'member', since BIGINT,
    PRIMARY KEY (tenant, person)
);

CREATE TABLE read_marks (
    tenant TEXT NOT NULL, person TEXT NOT NULL, conversation TEXT NOT NULL, number BIGINT NOT NULL,
    PRIMARY KEY (tenant, person, conversation)
);

CREATE TABLE pairing_codes (
    code_hash TEXT PRIMARY KEY, tenant TEXT NOT NULL, expires_at BIGINT NOT NULL
);

CREATE TABLE pairing_attempts (
    address TEXT NOT NULL, minute BIGINT NOT NULL, attempts BIGINT NOT NULL,
    PRIMARY KEY (address, minute)
);

CREATE TABLE computers (
    tenant TEXT NOT NULL, id TEXT NOT NULL, token_hash TEXT NOT NULL UNIQUE, lease_until BIGINT,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE orders (
    tenant TEXT NOT NULL, computer TEXT NOT NULL, number BIGINT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, computer, number)
);

CREATE TABLE questions (
    tenant TEXT NOT NULL, id TEXT NOT NULL, deadline BIGINT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE agents (
    tenant TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE token_use (
    tenant TEXT NOT NULL, day TEXT NOT NULL, agent TEXT NOT NULL,
    input BIGINT NOT NULL, cached BIGINT NOT NULL, output BIGINT NOT NULL,
    PRIMARY KEY (tenant, day, agent)
);

CREATE TABLE agenda (
    tenant TEXT NOT NULL, id TEXT NOT NULL, next_at BIGINT, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX agenda_by_time ON agenda (next_at);

CREATE TABLE conversations (
    tenant TEXT NOT NULL, id TEXT NOT NULL, computer TEXT, waiting_since BIGINT, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX conversations_by_computer ON conversations (tenant, computer, waiting_since);

CREATE TABLE messages (
    tenant TEXT NOT NULL, conversation TEXT NOT NULL, number BIGINT NOT NULL, id TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (tenant, conversation, number),
    UNIQUE (tenant, id)
);

CREATE TABLE attachments (
    tenant TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL, content BYTEA NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE unsent_attachments (
    tenant TEXT NOT NULL, id TEXT NOT NULL, made_at BIGINT NOT NULL,
    PRIMARY KEY (tenant, id)
);

CREATE TABLE runs (
    tenant TEXT NOT NULL, id TEXT NOT NULL, conversation TEXT NOT NULL, after_message BIGINT NOT NULL,
    running_on TEXT, token_hash TEXT NOT NULL UNIQUE, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX runs_by_place ON runs (tenant, conversation, after_message);
CREATE INDEX runs_by_computer ON runs (tenant, running_on);

CREATE TABLE run_events (
    tenant TEXT NOT NULL, run TEXT NOT NULL, number BIGINT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, run, number)
);

CREATE TABLE cards (
    tenant TEXT NOT NULL, id TEXT NOT NULL, run TEXT NOT NULL, open_until BIGINT, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX cards_by_run ON cards (tenant, run);
CREATE INDEX open_cards ON cards (tenant, open_until);

CREATE TABLE tasks (
    tenant TEXT NOT NULL, conversation TEXT NOT NULL, id BIGINT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, conversation, id)
);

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

-- `judged_call` names the call, if the guard's own word on it was reported. `asked_in` is the
-- conversation, if the guard asked. `words` is the folded text that a search reads.
CREATE TABLE verdicts (
    tenant TEXT NOT NULL, at BIGINT NOT NULL, id TEXT NOT NULL, judged_call TEXT, asked_in TEXT,
    kind TEXT NOT NULL, computer TEXT NOT NULL, agent TEXT NOT NULL, words TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, at, id)
);
CREATE INDEX verdicts_by_call ON verdicts (judged_call, tenant) WHERE judged_call IS NOT NULL;
CREATE INDEX verdicts_by_ask ON verdicts (asked_in, tenant, at, id) WHERE asked_in IS NOT NULL;

-- Always empty, but an export of this schema names it.
CREATE TABLE unindexed_runs (
    tenant TEXT NOT NULL, after_message BIGINT NOT NULL, run TEXT NOT NULL, last_event BIGINT NOT NULL,
    PRIMARY KEY (tenant, after_message, run)
);
