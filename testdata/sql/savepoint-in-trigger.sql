-- A trigger's savepoint ends with the trigger, and leaves one of the same name outside it alone. The log shows both alike.
CREATE DATABASE lab;
USE lab;
CREATE TABLE steps (id INT PRIMARY KEY, fate VARCHAR(8));
CREATE TABLE trail (id INT PRIMARY KEY);
CREATE TABLE visits (id INT PRIMARY KEY) ENGINE = MyISAM;
CREATE TRIGGER traced AFTER INSERT ON steps FOR EACH ROW BEGIN SAVEPOINT mark; INSERT INTO trail VALUES (NEW.id); END;
CREATE TEMPORARY TABLE scratch (a INT);
BEGIN;
INSERT INTO trail VALUES (100);
SAVEPOINT mark;
-- These two cannot be undone, so the server logs the rollback.
INSERT INTO visits VALUES (1);
DROP TEMPORARY TABLE scratch;
INSERT INTO steps VALUES (1, 'undone');
ROLLBACK TO mark;
INSERT INTO trail VALUES (101);
COMMIT;
