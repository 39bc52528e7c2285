CREATE TABLE orders (
  id          INT PRIMARY KEY,
  email       VARCHAR(255) NOT NULL,
  total_cents INT NOT NULL,
  paid_at     DATETIME NULL,
  exported_at DATETIME NULL
);

CREATE TABLE payments (
  reference VARCHAR(64) PRIMARY KEY,
  order_id  INT NOT NULL
);

CREATE TABLE receipts (
  order_id  INT PRIMARY KEY,
  recipient VARCHAR(255) NOT NULL
);

CREATE TABLE products (
  sku         VARCHAR(64) PRIMARY KEY,
  price_cents INT NOT NULL
);

INSERT INTO orders (id, email, total_cents, paid_at) VALUES
  (1, 'buyer1.example.com', 1200, NOW()),
  (2, 'buyer2@example.com', 2400, NOW()),
  (3, 'buyer3@example.com', 900, NULL),
  (4, 'buyer4@example.com', 1800, NULL);

INSERT INTO products VALUES ('MUG-BLUE', 1200), ('TEA-GREEN', 900);
