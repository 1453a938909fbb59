-- What a selection must not hide or mistake: two sessions, another server, and statements of every kind.
-- @on mysql
SET binlog_rows_query_log_events = ON;
CREATE DATABASE shop;
CREATE DATABASE crm;
USE shop;
CREATE TABLE orders (
  id INT PRIMARY KEY,
  status ENUM('new', 'paid') NOT NULL,
  price DECIMAL(10,2),
  weight FLOAT,
  updated TIMESTAMP NULL
);
CREATE TABLE archive (id INT PRIMARY KEY);
CREATE TABLE parts (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 1;
CREATE TABLE crm.leads (id INT PRIMARY KEY);
SET time_zone = '+08:00';
INSERT INTO orders VALUES (41, 'new', 24.90, 1.1, '2026-03-14 23:52:30'), (42, 'new', NULL, 2.5, NULL),
  (43, 'new', 5, NULL, '2026-03-15 09:00:00');
UPDATE orders SET status = 'paid', price = 20 WHERE id = 41;

-- @reconnect
USE shop;
-- @on mysql
SET binlog_rows_query_log_events = ON;
UPDATE orders
SET price = 7 WHERE id = 43;
-- @on mysql
SET binlog_rows_query_log_events = OFF;
-- @on mariadb
SET binlog_annotate_row_events = OFF;
INSERT INTO archive VALUES (1);

-- As a replica logs it: with the source's id and times.
SET GLOBAL server_id = 7;
-- @reconnect
SET timestamp = 1700000000;
-- @on mysql
SET original_commit_timestamp = 1700000001000000;
INSERT INTO crm.leads VALUES (7);
SET GLOBAL server_id = 1;

-- @reconnect
USE shop;
SET binlog_format = STATEMENT;
UPDATE orders SET price = 0 WHERE id = 42;
INSERT INTO archive SELECT id FROM orders WHERE id = 43;
USE crm;
DELETE FROM shop.orders WHERE id = 43;
UPDATE leads JOIN `shop`.`orders` o ON o.id = leads.id + 34 SET o.price = 1;
INSERT INTO leads VALUES (8);
SET binlog_format = ROW;

USE shop;
ALTER TABLE parts EXCHANGE PARTITION p0 WITH TABLE archive;
CREATE USER clerk@localhost;
GRANT SELECT ON crm.* TO clerk@localhost;
DROP USER clerk@localhost;
CREATE TRIGGER priced BEFORE INSERT ON orders FOR EACH ROW SET NEW.price = 1;
CREATE PROCEDURE tidy() DELETE FROM archive;
USE crm;
CREATE TRIGGER shop.numbered BEFORE INSERT ON shop.archive FOR EACH ROW SET NEW.id = 1;
ANALYZE TABLE shop.archive;
TRUNCATE shop.parts;

-- @on mariadb
CREATE DATABASE ledger;
-- @on mariadb
USE ledger;
-- @on mariadb
CREATE TABLE entries (id INT, s BIGINT UNSIGNED AS ROW START, e BIGINT UNSIGNED AS ROW END,
  PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING;
-- With a leading comment, no snapshot looks for the rows that the log lacks.
-- @on mariadb
/* versioned */ INSERT INTO entries (id) VALUES (1);
-- @on mariadb
DROP TABLE entries;
