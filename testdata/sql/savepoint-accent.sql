-- Savepoint names are compared in utf8mb3_general_ci. Dropping a temporary table makes the server log each rollback.
CREATE DATABASE lab;
USE lab;
CREATE TABLE steps (id INT PRIMARY KEY, fate VARCHAR(8));
CREATE TEMPORARY TABLE scratch1 (a INT);
CREATE TEMPORARY TABLE scratch2 (a INT);
CREATE TEMPORARY TABLE scratch3 (a INT);
-- Another spelling finds the savepoint.
BEGIN;
INSERT INTO steps VALUES (1, 'kept');
SAVEPOINT `Résumé`;
INSERT INTO steps VALUES (2, 'undone');
DROP TEMPORARY TABLE scratch1;
ROLLBACK TO `resume`;
COMMIT;
-- Another spelling replaces it.
BEGIN;
INSERT INTO steps VALUES (3, 'kept');
SAVEPOINT `mas`;
INSERT INTO steps VALUES (4, 'kept');
SAVEPOINT `Maß`;
INSERT INTO steps VALUES (5, 'undone');
DROP TEMPORARY TABLE scratch2;
ROLLBACK TO `mas`;
COMMIT;
-- These are two names, although Unicode has them as one letter's cases.
BEGIN;
INSERT INTO steps VALUES (6, 'kept');
SAVEPOINT `Ⱥ`;
INSERT INTO steps VALUES (7, 'undone');
SAVEPOINT `ⱥ`;
INSERT INTO steps VALUES (8, 'undone');
DROP TEMPORARY TABLE scratch3;
ROLLBACK TO `Ⱥ`;
COMMIT;
