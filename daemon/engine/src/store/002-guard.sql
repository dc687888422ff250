-- Who an entry can be told apart from.
ALTER TABLE writes ADD COLUMN profile TEXT;
ALTER TABLE writes ADD COLUMN person TEXT; -- as the service names the login

-- What lifts the duplicate guard.
ALTER TABLE writes ADD COLUMN target TEXT;      -- a hash of the address of the record that it acted on or made
ALTER TABLE writes ADD COLUMN creates INTEGER;  -- it made that record, so only a deletion lifts it
ALTER TABLE writes ADD COLUMN lifted_by INTEGER; -- the later entry that did
CREATE INDEX writes_by_target ON writes (target) WHERE target IS NOT NULL AND lifted_by IS NULL;
CREATE INDEX writes_lifted ON writes (lifted_by) WHERE lifted_by IS NOT NULL;

-- The results that expire, so that dropping them reads nothing else.
CREATE INDEX writes_with_result ON writes (job, at) WHERE result IS NOT NULL AND caller_key IS NULL;
