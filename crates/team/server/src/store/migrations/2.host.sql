-- `digest` stands for who asked for what. `live_until` is null once nothing more can come of the card.
CREATE TABLE decisions (
    tenant TEXT NOT NULL, id TEXT NOT NULL, digest TEXT NOT NULL, asked_at BIGINT NOT NULL,
    live_until BIGINT, body TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
);
CREATE INDEX live_decisions ON decisions (tenant, live_until);
CREATE INDEX decisions_by_age ON decisions (tenant, asked_at);
