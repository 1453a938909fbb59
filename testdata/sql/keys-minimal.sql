-- A minimal before image holds the key by which the server finds a row, or every column if there is none.
CREATE DATABASE lab;
USE lab;
SET binlog_row_image = MINIMAL;
CREATE TABLE paired (n INT NOT NULL UNIQUE, a INT, b VARCHAR(8), PRIMARY KEY (b, a));
INSERT INTO paired VALUES (1, 2, 'x'), (2, 2, 'y');
-- @before a b
-- @after a
UPDATE paired SET a = 3 WHERE n = 1;
-- @before a b
DELETE FROM paired;

CREATE TABLE promoted (
  n INT UNIQUE, body VARCHAR(20) NOT NULL, a INT NOT NULL, b INT NOT NULL,
  KEY (a), UNIQUE (body(4)), UNIQUE (b, a), UNIQUE (b)
);
INSERT INTO promoted VALUES (1, 'text', 2, 3);
-- @before a b
DELETE FROM promoted;

CREATE TABLE prefixed (n INT, body VARCHAR(20) NOT NULL, UNIQUE (body(4)));
INSERT INTO prefixed VALUES (1, 'some text');
DELETE FROM prefixed;

CREATE TABLE nullable (n INT UNIQUE, a INT NOT NULL, b INT, KEY (a), UNIQUE (a, b));
INSERT INTO nullable VALUES (1, 2, 3);
DELETE FROM nullable;

-- The key stays the same value when its type and its character set change.
CREATE TABLE widened (
  n INT, i TINYINT, d DECIMAL(4,1), t DATETIME, s VARCHAR(4) CHARSET latin1, e ENUM('a', 'b'), f SET('a', 'b'),
  PRIMARY KEY (i, d, t, s, e, f)
);
INSERT INTO widened VALUES (1, -1, -1.5, '2020-01-02 03:04:05', 'é', 'b', 'b');
ALTER TABLE widened MODIFY i BIGINT, MODIFY d DECIMAL(40,20), MODIFY t DATETIME(6),
  MODIFY s VARCHAR(4) CHARSET utf8mb4, MODIFY e ENUM('b', 'c', 'a'), MODIFY f SET('b', 'c', 'a');
-- @before i d t s e f
DELETE FROM widened;
