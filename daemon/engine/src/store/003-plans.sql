CREATE TABLE plans (
    id          TEXT PRIMARY KEY,
    status      TEXT NOT NULL,    -- preparing, saved, started, complete, stale or used
    command     TEXT NOT NULL,
    steps       INTEGER NOT NULL,
    created_at  INTEGER NOT NULL,
    applied_at  INTEGER,
    expires_at  INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,    -- the same for the same requests
    signature   TEXT,             -- the same for a batch of the same path, command, flags and identity
    run         TEXT NOT NULL,    -- its own ID, or that of the first plan of the batch that it carries on
    successor   TEXT,             -- the fresh preview of a stale plan, or the plan that used it up
    undoes      TEXT,
    has_key     INTEGER NOT NULL, -- its secret inputs are sealed with a key in the vault
    left_out    INTEGER NOT NULL, -- how many invalid rows it went on without
    is_received INTEGER NOT NULL  -- a caller was given its result
) STRICT;
CREATE INDEX plans_by_expiry ON plans (expires_at);
CREATE INDEX plans_saved ON plans (fingerprint) WHERE status = 'saved';
CREATE INDEX plans_by_signature ON plans (signature, applied_at) WHERE signature IS NOT NULL;
CREATE INDEX plans_by_undone ON plans (undoes) WHERE undoes IS NOT NULL;
CREATE INDEX plans_with_key ON plans (id) WHERE has_key;

-- A command without its arguments. It is large, and many plans have the same one.
CREATE TABLE commands (
    hash    TEXT PRIMARY KEY,
    command TEXT NOT NULL -- JSON
) STRICT;

CREATE TABLE plan_commands (
    plan   TEXT NOT NULL,
    number INTEGER NOT NULL,
    hash   TEXT NOT NULL,
    PRIMARY KEY (plan, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX plan_commands_by_hash ON plan_commands (hash);

CREATE TABLE plan_steps (
    plan    TEXT NOT NULL,
    command INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    step    TEXT NOT NULL, -- JSON
    UNIQUE (plan, command, number)
) STRICT;

-- What became of a step is in the ledger alone.
ALTER TABLE writes ADD COLUMN plan TEXT;
ALTER TABLE writes ADD COLUMN step INTEGER;
ALTER TABLE writes ADD COLUMN run TEXT;
ALTER TABLE writes ADD COLUMN record_name TEXT;
ALTER TABLE writes ADD COLUMN created TEXT; -- after a 201, the path of the new record, or '' if the reply names none
CREATE INDEX writes_by_step ON writes (plan, step) WHERE plan IS NOT NULL;
CREATE INDEX writes_by_run ON writes (run) WHERE run IS NOT NULL AND occurrence IS NOT NULL;

-- A step's result lasts as long as its plan.
DROP INDEX writes_with_result;
CREATE INDEX writes_with_result ON writes (job, at) WHERE result IS NOT NULL AND caller_key IS NULL AND plan IS NULL;
