"""Random rows, and a round of each kind of DDL."""

import random

SETUP = [
    "CREATE DATABASE shop",
    "USE shop",
    """CREATE TABLE orders (id INT PRIMARY KEY, a VARCHAR(20), b VARCHAR(20), n INT,
       big BIGINT UNSIGNED, price DECIMAL(30, 4), weight DOUBLE, flags BIT(9), bytes VARBINARY(9),
       state ENUM('new', 'paid'), placed TIMESTAMP(3) NULL, document JSON)""",
    "CREATE TABLE keyless (n INT, note CHAR(5) CHARACTER SET latin1)",
    "CREATE TABLE scratch (id INT NOT NULL UNIQUE, n INT)",
    """CREATE TABLE parts (id INT PRIMARY KEY, n INT) PARTITION BY RANGE (id)
       (PARTITION low VALUES LESS THAN (30), PARTITION mid VALUES LESS THAN (60),
        PARTITION high VALUES LESS THAN (1000))""",
    "CREATE TABLE spare (id INT PRIMARY KEY, n INT)",
    "CREATE TABLE converted (id INT PRIMARY KEY, n DECIMAL(9, 2))",
]

# Only the server knows what some DDL does to their rows, so these may be copied again.
COPIED_AGAIN = {"shop.parts", "shop.spare", "shop.converted"}


def ddl_round(number: int) -> list[str]:
    """Leaves the tables as `transaction` needs them, after each statement."""
    return [
        "ALTER TABLE orders RENAME COLUMN a TO b, RENAME COLUMN b TO a",
        f"ALTER TABLE orders ADD tax{number} DECIMAL(6, 3) NOT NULL DEFAULT 1.5 AFTER id",
        "ALTER TABLE orders DROP n, ADD n INT",
        f"ALTER TABLE orders ADD note{number} VARCHAR(9) NOT NULL DEFAULT 'it''s é' FIRST",
        f"ALTER TABLE orders CHANGE note{number} remark{number} VARCHAR(30) DEFAULT 'other'",
        f"ALTER TABLE orders ADD zero{number} INT NOT NULL DEFAULT 0, ADD empty{number} DATE",
        f"ALTER TABLE orders DROP zero{number}, MODIFY b VARCHAR({21 + number}) AFTER price",
        f"ALTER TABLE orders MODIFY a VARCHAR({21 + number}), MODIFY b VARCHAR({22 + number})",
        f"ALTER TABLE orders MODIFY a VARCHAR({22 + number})",
        "ALTER TABLE orders DROP PRIMARY KEY, ADD UNIQUE by_id (id)",
        "ALTER TABLE orders DROP KEY by_id, ADD PRIMARY KEY (id)",
        "CREATE TABLE IF NOT EXISTS orders (other INT)",
        "DROP TABLE IF EXISTS absent",
        "CREATE TABLE twin LIKE scratch",
        "RENAME TABLE scratch TO aside, twin TO scratch, aside TO twin",
        f"ALTER TABLE twin ADD x INT NOT NULL, RENAME TO kept{number}",
        f"CREATE TABLE selected{number} AS SELECT id, a FROM orders",
        "TRUNCATE scratch",
        "CREATE DATABASE doomed",
        "CREATE TABLE doomed.t AS SELECT * FROM keyless",
        "DROP DATABASE doomed",
        f"ALTER TABLE converted MODIFY n DECIMAL(9, {number % 2 + 1})",
        "ALTER TABLE parts TRUNCATE PARTITION low",
        "ALTER TABLE parts EXCHANGE PARTITION mid WITH TABLE spare",
        "ALTER TABLE parts DROP PARTITION high",
        "ALTER TABLE parts ADD PARTITION (PARTITION high VALUES LESS THAN (1000))",
    ]


def transaction(dice: random.Random) -> list[str]:
    """No statement fails, whichever DDL has run."""
    key, n = dice.randrange(100), dice.randrange(-5, 5)
    choices = [
        f"""REPLACE orders (id, a, b, n, big, price, weight, flags, bytes, state, placed, document)
            VALUES ({key}, 'a{n}😀', 'b{key}', {n}, {2**64 - 1 - key}, {key}.25, {n} / 4, {key * 5},
            X'ff00{key:02}', 'paid', '2026-01-02 03:04:05.{key:03}', '{{"k": [{n}, "é"]}}')""",
        f"UPDATE IGNORE orders SET id = id + 100, a = 'moved' WHERE id = {key}",
        f"UPDATE orders SET n = {n}, state = 'new' WHERE id % 7 = {key % 7}",
        f"DELETE FROM orders WHERE id IN ({key}, {key + 101})",
        f"INSERT keyless VALUES ({n}, 'é'), ({n}, 'é'), ({n}, NULL)",
        f"UPDATE keyless SET n = n + 1 WHERE n = {n} LIMIT 1",
        f"DELETE FROM keyless WHERE n = {n} LIMIT 2",
        f"REPLACE scratch VALUES ({key}, {n})",
        f"REPLACE parts VALUES ({key % 60}, {n})",
        f"REPLACE spare VALUES ({30 + key % 30}, {n})",
        f"REPLACE converted VALUES ({key}, {n}.26)",
    ]
    return ["BEGIN", *dice.choices(choices, k=dice.randrange(1, 9)), "COMMIT"]
