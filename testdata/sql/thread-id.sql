-- Each row holds the id of the connection that wrote it.
CREATE DATABASE lab;
CREATE TABLE lab.sessions (id INT PRIMARY KEY, thread INT);
INSERT INTO lab.sessions VALUES (1, CONNECTION_ID());
-- @reconnect
INSERT INTO lab.sessions VALUES (2, CONNECTION_ID());
-- @reconnect
XA START 'x';
INSERT INTO lab.sessions VALUES (3, CONNECTION_ID());
XA END 'x';
XA PREPARE 'x';
XA COMMIT 'x';
