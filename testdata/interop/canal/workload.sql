-- Run by tools/interop/capture_canal.py. The rules of ../../README.md apply.
CREATE DATABASE shop;
USE shop;
CREATE TABLE orders (id int unsigned PRIMARY KEY, Customer varchar(20), total decimal(10,2), card varbinary(4), doc json, tiny tinyint);
CREATE TABLE items (id int PRIMARY KEY, qty int, note text);
CREATE TABLE secrets (id int PRIMARY KEY, word char(8));
CREATE TABLE tally (hits bigint) ENGINE=MyISAM;
INSERT INTO orders VALUES (1, '杭州 "a"', 1000, X'00FF', '{"a": [1.5]}', -1), (2, '', NULL, NULL, NULL, 0), (4000000000, NULL, 0.5, '', '"b"', NULL);
BEGIN;
INSERT INTO items VALUES (1, 2, 'x'), (2, NULL, NULL);
UPDATE orders SET Customer = IF(id = 2, NULL, Customer), total = IF(id = 1, 1, total) WHERE id < 3;
UPDATE items SET note = '' WHERE id = 2;
DELETE FROM orders WHERE id > 1;
COMMIT;
INSERT INTO secrets VALUES (1, 'a'), (2, 'b');
UPDATE secrets SET word = 'c';
INSERT INTO tally VALUES (1);
SET binlog_row_image = MINIMAL;
UPDATE items SET qty = 7 WHERE id = 1;
SET binlog_row_image = FULL;
SET binlog_rows_query_log_events = ON;
UPDATE items SET qty = 8 WHERE id = 2;
SET binlog_rows_query_log_events = OFF;
SET binlog_format = STATEMENT;
DELETE FROM items WHERE id = 1;
SET binlog_format = ROW;
ALTER TABLE shop.items ADD COLUMN extra int;
RENAME TABLE tally TO counts;

-- What RDS keeps out of sight, a table that is gone, and one that is wider than its DDL.
CREATE TABLE keyless (n int);
CREATE TABLE wider (id int PRIMARY KEY);
SET sql_log_bin = 0;
ALTER TABLE keyless ADD `__#alibaba_rds_row_id#__` BIGINT NOT NULL AUTO_INCREMENT UNIQUE;
ALTER TABLE wider ADD unseen int;
CREATE TABLE gone (id int PRIMARY KEY);
CREATE TABLE mysql.ha_health_check (id bigint, type char(1) PRIMARY KEY);
CREATE TABLE mysql.rds_heartbeat2 (id int PRIMARY KEY, value bigint);
CREATE TABLE mysql.slave_notes (id int PRIMARY KEY);
SET sql_log_bin = 1;
INSERT INTO keyless (n) VALUES (1), (2), (3);
UPDATE keyless SET n = 4 WHERE n = 1;
INSERT INTO mysql.slave_notes VALUES (1);
BEGIN;
INSERT INTO mysql.ha_health_check VALUES (1, 'm');
INSERT INTO mysql.rds_heartbeat2 VALUES (1, 1);
COMMIT;
INSERT INTO gone VALUES (1);
INSERT INTO gone VALUES (2);
INSERT INTO wider VALUES (1, 2);
SET sql_log_bin = 0;
DROP TABLE gone;
SET sql_log_bin = 1;

XA START 'x';
UPDATE items SET qty = 9;
XA END 'x';
XA PREPARE 'x';
XA COMMIT 'x';

-- Each run ends when Canal has sent this.
CREATE DATABASE the_end;
