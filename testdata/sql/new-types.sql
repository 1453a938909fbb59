-- What MariaDB has gained since 10.11. It logs a VECTOR as a VARBINARY, with a longer length from 64 elements.
CREATE DATABASE lab;
USE lab;
CREATE TABLE embeddings (
  id INT PRIMARY KEY, v VECTOR(3) NOT NULL, latin VARCHAR(2) CHARSET latin1, w VECTOR(64),
  bytes VARBINARY(12), VECTOR INDEX (v)
);
INSERT INTO embeddings VALUES
  (1, VEC_FromText('[1, -2.5, 0.1]'), 'é', VEC_FromText(CONCAT('[', REPEAT('0.5,', 63), '1e-30]')), 'twelve bytes'),
  (2, VEC_FromText('[0, 0, 0]'), NULL, NULL, NULL);
UPDATE embeddings SET v = VEC_FromText('[0.25, 16777216, 123456.79]') WHERE id = 2;
DELETE FROM embeddings WHERE id = 1;
CREATE TABLE later (
  id INT PRIMARY KEY, at TIMESTAMP NULL, exactly TIMESTAMP(3) NULL, plain VARCHAR(4),
  swedish VARCHAR(4) COLLATE utf8mb3_uca1400_swedish_as_cs, wide VARCHAR(4) COLLATE utf16_uca1400_ai_ci,
  alias VARCHAR(4) COLLATE utf8mb4_0900_ai_ci
);
INSERT INTO later VALUES (1, '2106-02-07 06:28:15', '2038-01-19 03:14:08.123', '杭😀', 'å', '😀', 'é');
