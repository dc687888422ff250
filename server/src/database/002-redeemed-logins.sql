-- The grant that an approved code was last traded for.
ALTER TABLE device_logins ADD COLUMN grant_id INTEGER REFERENCES grants ON DELETE CASCADE;
CREATE INDEX device_logins_by_grant ON device_logins (grant_id);
