-- Logged as statements, a change to a MyISAM table is inside the transaction, and outlives its ROLLBACK.
CREATE DATABASE lab;
USE lab;
CREATE TABLE steps (id INT PRIMARY KEY, fate VARCHAR(8));
CREATE TABLE visits (id INT PRIMARY KEY, fate VARCHAR(8)) ENGINE = MyISAM;
SET binlog_format = STATEMENT;
BEGIN;
INSERT INTO steps VALUES (1, 'undone');
INSERT INTO visits VALUES (1, 'kept');
ROLLBACK;
-- It outlives a rollback to a savepoint too.
BEGIN;
INSERT INTO steps VALUES (2, 'kept');
SAVEPOINT mark;
INSERT INTO steps VALUES (3, 'undone');
INSERT INTO visits VALUES (2, 'kept');
ROLLBACK TO mark;
COMMIT;
