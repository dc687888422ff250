-- Every attempt at a write: the audit log, and the ledger that keeps one from being sent twice.
CREATE TABLE writes (
    id          INTEGER PRIMARY KEY,
    at          INTEGER NOT NULL, -- milliseconds since 1970
    service     TEXT NOT NULL,
    identity    TEXT NOT NULL,
    os_user     TEXT NOT NULL,
    agent       TEXT,
    command     TEXT NOT NULL,
    method      TEXT NOT NULL,
    url         TEXT NOT NULL,    -- with secrets masked
    outcome     TEXT NOT NULL,    -- pending, succeeded, failed, unknown, blocked or replayed
    error       TEXT,             -- the error's subtype
    request_id  TEXT,
    record      TEXT,             -- the ID in its result
    job         TEXT,
    -- The rest is null unless the write was sent.
    asked       TEXT,             -- a hash of the request with names as they were typed
    fingerprint TEXT,             -- a hash of the request as it was sent
    occurrence  INTEGER,          -- among a batch's identical rows
    caller_key  TEXT,
    service_key TEXT,             -- the idempotency key that the service was given
    lock        TEXT,             -- the file that the sender holds while it is pending
    result      TEXT,
    status_url  TEXT              -- where a service that answered 202 reports on the work
) STRICT;
CREATE INDEX writes_by_key ON writes (service, caller_key) WHERE caller_key IS NOT NULL;
CREATE INDEX writes_by_fingerprint ON writes (fingerprint, occurrence) WHERE fingerprint IS NOT NULL;
CREATE INDEX writes_by_asked ON writes (asked) WHERE asked IS NOT NULL AND job IS NOT NULL;
CREATE INDEX writes_pending ON writes (id) WHERE outcome = 'pending';

CREATE TABLE jobs (
    id          TEXT PRIMARY KEY,
    command     TEXT NOT NULL,
    signature   TEXT NOT NULL,    -- the same for the same command, file and identity
    status      TEXT NOT NULL,    -- queued, running, succeeded, failed or cancelled
    needs_token INTEGER NOT NULL, -- it runs on a token from the environment, which is never stored
    cancel      INTEGER NOT NULL DEFAULT 0,
    created_at  INTEGER NOT NULL,
    started_at  INTEGER,
    finished_at INTEGER,
    estimate    INTEGER,
    progress    TEXT,             -- JSON
    checkpoint  TEXT              -- JSON
) STRICT;
