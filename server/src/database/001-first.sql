-- Money and percentages are whole hundredths. Dates are the company's, as YYYY-MM-DD. Instants are Unix milliseconds.

CREATE TABLE company (
  name TEXT NOT NULL,
  time_zone TEXT NOT NULL,
  -- Rises with every change to the register.
  revision INTEGER NOT NULL DEFAULT 0,
  demo_password TEXT,
  demo_port INTEGER
) STRICT;

CREATE TABLE departments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  parent INTEGER REFERENCES departments,
  path TEXT NOT NULL UNIQUE,
  note TEXT,
  version INTEGER NOT NULL DEFAULT 1
) STRICT;

CREATE TABLE locations (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  parent INTEGER REFERENCES locations,
  path TEXT NOT NULL UNIQUE,
  note TEXT,
  version INTEGER NOT NULL DEFAULT 1
) STRICT;

-- Each node with itself and everything below it. '0' is the character after '/'.
CREATE VIEW departments_within AS SELECT top.id AS top, node.id FROM departments top JOIN departments node
  ON node.id = top.id OR (node.path > top.path || '/' AND node.path < top.path || '0');
CREATE VIEW locations_within AS SELECT top.id AS top, node.id FROM locations top JOIN locations node
  ON node.id = top.id OR (node.path > top.path || '/' AND node.path < top.path || '0');

CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  employee_no TEXT UNIQUE,
  email TEXT UNIQUE COLLATE NOCASE,
  phone TEXT,
  job_title TEXT,
  department INTEGER REFERENCES departments,
  status TEXT NOT NULL DEFAULT 'active',
  version INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX users_by_name ON users (name);
CREATE INDEX users_by_department ON users (department);

CREATE TABLE categories (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  tag_prefix TEXT,
  last_tag_number INTEGER NOT NULL DEFAULT 0,
  useful_life_months INTEGER,
  residual_percent INTEGER NOT NULL DEFAULT 0,
  version INTEGER NOT NULL DEFAULT 1
) STRICT;

CREATE TABLE assets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  tag TEXT NOT NULL UNIQUE COLLATE NOCASE,
  name TEXT NOT NULL,
  serial TEXT,
  model TEXT,
  category INTEGER NOT NULL REFERENCES categories,
  status TEXT NOT NULL,
  holder INTEGER REFERENCES users,
  department INTEGER REFERENCES departments,
  location INTEGER REFERENCES locations,
  purchase_date TEXT,
  price INTEGER,
  useful_life_months INTEGER,
  due_date TEXT,
  scrap_date TEXT,
  note TEXT,
  custom TEXT NOT NULL DEFAULT '{}',
  entry_date TEXT NOT NULL,
  version INTEGER NOT NULL DEFAULT 1
) STRICT;
-- Any mix of the everyday filters is answered from one index, without touching the table.
CREATE INDEX assets_by_status ON assets (status, purchase_date);
CREATE INDEX assets_by_category ON assets (category, status, location, department, purchase_date);
CREATE INDEX assets_by_location ON assets (location, status, category, department, purchase_date);
CREATE INDEX assets_by_department ON assets (department, status, category, location, purchase_date);
CREATE INDEX assets_by_purchase ON assets (purchase_date);
CREATE INDEX assets_by_holder ON assets (holder) WHERE holder IS NOT NULL;
CREATE INDEX assets_by_due_date ON assets (due_date) WHERE due_date IS NOT NULL;
CREATE INDEX assets_by_serial ON assets (serial);
CREATE INDEX assets_by_name ON assets (name);

-- For search. Two spaces at the end make every character the start of a trigram, so that text of one or two
-- characters, as most Chinese words are, can be found through the trigrams that start with it.
CREATE VIRTUAL TABLE asset_text USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1');
CREATE VIRTUAL TABLE asset_trigrams USING fts5vocab (asset_text, row);
CREATE VIEW asset_text_source AS SELECT id, lower(concat_ws(' ', tag, name, serial, model, ' ')) AS text FROM assets;
CREATE TRIGGER asset_text_added AFTER INSERT ON assets BEGIN
  INSERT INTO asset_text (rowid, text) SELECT id, text FROM asset_text_source WHERE id = new.id;
END;
CREATE TRIGGER asset_text_changed AFTER UPDATE OF tag, name, serial, model ON assets BEGIN
  DELETE FROM asset_text WHERE rowid = old.id;
  INSERT INTO asset_text (rowid, text) SELECT id, text FROM asset_text_source WHERE id = new.id;
END;
CREATE TRIGGER asset_text_removed AFTER DELETE ON assets BEGIN
  DELETE FROM asset_text WHERE rowid = old.id;
END;

-- It holds names and no foreign keys, since it outlives the records that it speaks of.
CREATE TABLE history (
  id INTEGER PRIMARY KEY,
  asset INTEGER NOT NULL,
  tag TEXT NOT NULL,
  action TEXT NOT NULL,
  date TEXT NOT NULL,
  from_status TEXT,
  status TEXT NOT NULL,
  from_holder_name TEXT,
  holder INTEGER,
  holder_name TEXT,
  department_name TEXT,
  location_name TEXT,
  due_date TEXT,
  note TEXT,
  actor TEXT NOT NULL,
  recorded_at INTEGER NOT NULL
) STRICT;
CREATE INDEX history_by_asset ON history (asset);
CREATE TRIGGER history_is_never_changed BEFORE UPDATE ON history BEGIN SELECT raise(ABORT, 'history is append-only'); END;
CREATE TRIGGER history_is_never_removed BEFORE DELETE ON history BEGIN SELECT raise(ABORT, 'history is append-only'); END;

CREATE TABLE consumables (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  sku TEXT UNIQUE,
  unit TEXT,
  category INTEGER REFERENCES categories,
  min_quantity INTEGER NOT NULL DEFAULT 0,
  note TEXT,
  version INTEGER NOT NULL DEFAULT 1
) STRICT;

CREATE TABLE stock_levels (
  id INTEGER PRIMARY KEY,
  consumable INTEGER NOT NULL REFERENCES consumables,
  location INTEGER NOT NULL REFERENCES locations,
  quantity INTEGER NOT NULL CHECK (quantity >= 0),
  UNIQUE (consumable, location)
) STRICT;

CREATE TABLE stock_ins (
  id INTEGER PRIMARY KEY,
  consumable INTEGER NOT NULL REFERENCES consumables,
  location INTEGER NOT NULL REFERENCES locations,
  quantity INTEGER NOT NULL,
  unit_price INTEGER,
  supplier TEXT,
  date TEXT NOT NULL,
  note TEXT,
  actor TEXT NOT NULL
) STRICT;
CREATE INDEX stock_ins_by_consumable ON stock_ins (consumable, date);
CREATE INDEX stock_ins_by_date ON stock_ins (date);

CREATE TABLE stock_outs (
  id INTEGER PRIMARY KEY,
  consumable INTEGER NOT NULL REFERENCES consumables,
  location INTEGER NOT NULL REFERENCES locations,
  quantity INTEGER NOT NULL,
  recipient INTEGER REFERENCES users,
  department INTEGER REFERENCES departments,
  date TEXT NOT NULL,
  note TEXT,
  actor TEXT NOT NULL
) STRICT;
CREATE INDEX stock_outs_by_consumable ON stock_outs (consumable, date);
CREATE INDEX stock_outs_by_date ON stock_outs (date);

CREATE TABLE stocktakes (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  location INTEGER REFERENCES locations,
  department INTEGER REFERENCES departments,
  status TEXT NOT NULL DEFAULT 'open',
  open_date TEXT NOT NULL,
  close_date TEXT,
  version INTEGER NOT NULL DEFAULT 1
) STRICT;

CREATE TABLE stocktake_items (
  id INTEGER PRIMARY KEY,
  stocktake INTEGER NOT NULL REFERENCES stocktakes ON DELETE CASCADE,
  tag TEXT NOT NULL COLLATE NOCASE,
  asset INTEGER REFERENCES assets,
  expected INTEGER NOT NULL,
  result TEXT NOT NULL,
  location INTEGER REFERENCES locations,
  found_location INTEGER REFERENCES locations,
  UNIQUE (stocktake, tag)
) STRICT;
CREATE INDEX stocktake_items_by_asset ON stocktake_items (asset);
CREATE INDEX stocktake_items_by_result ON stocktake_items (stocktake, result);

-- People who sign in, and apps. An app's name is its ID.
CREATE TABLE accounts (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  name TEXT NOT NULL COLLATE NOCASE,
  role TEXT NOT NULL,
  secret_hash TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  UNIQUE (kind, name)
) STRICT;

CREATE TABLE device_logins (
  code_hash TEXT PRIMARY KEY,
  user_code TEXT NOT NULL UNIQUE,
  client TEXT NOT NULL,
  device_id TEXT NOT NULL,
  device_name TEXT NOT NULL,
  address TEXT NOT NULL,
  scope TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'pending',
  account INTEGER REFERENCES accounts ON DELETE CASCADE,
  polled_at INTEGER NOT NULL DEFAULT 0,
  expires_at INTEGER NOT NULL,
  -- The grant that an approved code was last traded for.
  grant_id INTEGER REFERENCES grants ON DELETE CASCADE
) STRICT;
CREATE INDEX device_logins_by_grant ON device_logins (grant_id);

CREATE TABLE grants (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  client TEXT NOT NULL,
  device_id TEXT,
  device_name TEXT NOT NULL,
  scope TEXT NOT NULL,
  -- The newest tokens handed out, and the newest that have been used.
  generation INTEGER NOT NULL DEFAULT 1,
  used_generation INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL,
  renewed_at INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX grants_by_expiry ON grants (expires_at);

CREATE TABLE tokens (
  hash TEXT PRIMARY KEY,
  grant_id INTEGER NOT NULL REFERENCES grants ON DELETE CASCADE,
  kind TEXT NOT NULL,
  generation INTEGER NOT NULL,
  scope TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX tokens_by_grant ON tokens (grant_id, generation);
CREATE INDEX tokens_by_expiry ON tokens (expires_at);

CREATE TABLE sessions (
  hash TEXT PRIMARY KEY,
  account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE guesses (
  subject TEXT PRIMARY KEY,
  count INTEGER NOT NULL,
  expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE idempotency_keys (
  account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
  key TEXT NOT NULL,
  request_hash TEXT NOT NULL,
  body BLOB NOT NULL,
  version INTEGER,
  expires_at INTEGER NOT NULL,
  PRIMARY KEY (account, key)
) STRICT;
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires_at);
