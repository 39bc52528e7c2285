-- The example shop's own database. `belfry init --example` runs this once.

PRAGMA journal_mode = WAL;
BEGIN;

CREATE TABLE products (
  sku         TEXT PRIMARY KEY,
  name        TEXT NOT NULL,
  price_cents INTEGER NOT NULL,
  stock       INTEGER NOT NULL
);

CREATE TABLE orders (
  id       INTEGER PRIMARY KEY,
  email    TEXT NOT NULL,
  sku      TEXT NOT NULL,
  quantity INTEGER NOT NULL,
  state    TEXT NOT NULL CHECK (state IN ('unpaid', 'paid', 'expired')),
  due_at   TEXT NOT NULL
);

CREATE TABLE outbox (
  id        INTEGER PRIMARY KEY,
  recipient TEXT NOT NULL,
  subject   TEXT NOT NULL
);

CREATE TABLE reorders (
  sku      TEXT PRIMARY KEY,
  quantity INTEGER NOT NULL
);

CREATE TABLE daily_sales (
  day           TEXT PRIMARY KEY,
  orders        INTEGER NOT NULL,
  revenue_cents INTEGER NOT NULL
);

CREATE TABLE sales_ranks (
  day   TEXT PRIMARY KEY,
  place INTEGER NOT NULL
);

CREATE TABLE reports (
  day  TEXT PRIMARY KEY,
  body TEXT NOT NULL
);

-- No key keeps an order from being paid for twice. That is left to once_per_date.
CREATE TABLE commissions (
  order_id     INTEGER NOT NULL,
  day          TEXT NOT NULL,
  amount_cents INTEGER NOT NULL
);

CREATE TABLE log (
  id         INTEGER PRIMARY KEY,
  message    TEXT NOT NULL,
  created_at TEXT NOT NULL DEFAULT (datetime('now'))
);

-- An order is placed 14 days before it is due.
CREATE VIEW sales AS
SELECT id AS order_id, date(due_at, '-14 days') AS day, state, quantity * price_cents AS total_cents
FROM orders JOIN products USING (sku);

-- The shop's rules: an order expires only if its buyer can be told and its
-- goods can go back in stock.
CREATE TRIGGER check_before_expiry BEFORE UPDATE OF state ON orders WHEN NEW.state = 'expired'
BEGIN
  SELECT RAISE(ABORT, 'the order has no @ in its e-mail address; run shop.order.fix_email')
  WHERE NEW.email NOT LIKE '_%@_%';

  SELECT RAISE(ABORT, 'the order is for a product that is not in the catalogue; run shop.order.fix_product')
  WHERE NEW.sku NOT IN (SELECT sku FROM products);
END;

CREATE TRIGGER check_before_mail BEFORE INSERT ON outbox WHEN NEW.recipient NOT LIKE '_%@_%'
BEGIN
  SELECT RAISE(ABORT, 'the order has no @ in its e-mail address; run shop.order.fix_email');
END;

INSERT INTO products VALUES
  ('BELL-BRASS', 'Brass hand bell', 2400, 12),
  ('CANDLE', 'Beeswax candle', 650, 80),
  ('CLOCK', 'Wall clock', 4900, 5),
  ('MUG-BLUE', 'Blue mug', 1100, 30),
  ('ROPE', 'Bell rope, 10 m', 3200, 9),
  ('TEA', 'Black tea, 100 g', 480, 55);

-- Orders 1001 to 1060, a day apart. Every fourth is paid, and the last ten are not due yet.
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 60)
INSERT INTO orders
SELECT 1000 + n,
       'buyer' || (1000 + n) || '@example.com',
       (SELECT sku FROM products WHERE rowid = 1 + n % 6),
       1 + n % 3,
       CASE n % 4 WHEN 0 THEN 'paid' ELSE 'unpaid' END,
       datetime('now', (n - 50) || ' days', '-1 hour')
FROM numbers;

INSERT INTO log (message, created_at)
SELECT 'order ' || id || ' placed', datetime(due_at, '-14 days') FROM orders;

-- Three orders with faults in their data, at the head of the queue.
UPDATE orders SET email = replace(email, '@', '.') WHERE id IN (1001, 1003);
UPDATE orders SET sku = 'MUG-BLEU' WHERE id = 1002;

-- A paid order whose receipt cannot be sent.
UPDATE orders SET email = replace(email, '@', '.') WHERE id = 1016;

COMMIT;
