-- Run by tools/interop/capture_maxwell.py. The rules of ../../../README.md apply.
USE shop;
CREATE TABLE docs (id int PRIMARY KEY, the_doc json, plain longtext CHECK (json_valid(plain)));
INSERT INTO docs VALUES (1, '{"x":[1,2]}', '[1]'), (2, '{ "b": 1.50,\n  "a": "杭 😀 \\u00e9" }', NULL), (3, NULL, NULL), (4, 'null', NULL), (5, '"text"', NULL);
UPDATE docs SET the_doc = JSON_SET(the_doc, '$.y', 2) WHERE id = 1;
INSERT INTO older VALUES (1, '{"x": [1, 2]}', '[1]', '[2]', '[3]');
ALTER TABLE older ADD COLUMN added json;
UPDATE older SET added = '{}', j = '[]';

CREATE TABLE notes (note_id int PRIMARY KEY, _body_text text, A_b int);
CREATE TABLE mysql.rds_heartbeat3 (id int PRIMARY KEY);
CREATE TABLE mysql.rds_history (id int PRIMARY KEY);
CREATE TABLE maxwell.notes (id int PRIMARY KEY);
BEGIN;
INSERT INTO mysql.ha_health_check VALUES (1, 'm');
INSERT INTO notes VALUES (1, 'a', 1), (2, 'b', NULL);
INSERT INTO mysql.rds_heartbeat2 VALUES (1, 1);
COMMIT;
INSERT INTO mysql.rds_heartbeat3 VALUES (1);
INSERT INTO mysql.rds_history VALUES (1);
INSERT INTO maxwell.notes VALUES (1);

-- The capture ends when each run has printed this row.
INSERT INTO notes VALUES (100, 'the end', NULL);
