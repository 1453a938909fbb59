"""Ways in which an undo destroys data. Each ends in the right data, a refusal or a warning."""

from __future__ import annotations

import subprocess
from collections.abc import Callable

from tools.recovery.testbed import Bench, assert_same, quoted, succeeded

FORMS = ["sql", "binlog"]
TRAPS: list[Callable[[Bench], None]] = []
PLAIN = [
    "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)",
    "INSERT t VALUES (1, 1, 1), (2, 2, 2)",
]


def trap(test: Callable[[Bench], None]) -> Callable[[Bench], None]:
    TRAPS.append(test)
    return test


def restores(bench: Bench, *accident: str) -> None:
    before = bench.contents()
    for form in FORMS:
        bench.accident(*accident)
        assert bench.contents() != before
        bench.undo("--format", form)
        assert_same(bench.contents(), before)


def refuses(bench: Bench, cause: str, *options: str) -> None:
    for form in FORMS:
        assert cause in (message := bench.refusal("--format", form, *options)), message


def rows(bench: Bench, table: str = "t") -> list[tuple[object, ...]]:
    return bench.run(f"SELECT * FROM {table} ORDER BY 1")


def family(bench: Bench, action: str) -> None:
    bench.run(
        "CREATE TABLE p (id INT PRIMARY KEY)",
        f"CREATE TABLE c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) {action})",
        "INSERT p VALUES (1)",
        "INSERT c VALUES (1, 1)",
    )


@trap
def a_cascade_is_warned_of(bench: Bench) -> None:
    family(bench, "ON DELETE CASCADE")
    for form in FORMS:
        bench.accident("DELETE FROM p")
        assert "cascade" in bench.undo("--format", form)
        assert rows(bench, "p") == [(1,)]


@trap
def a_cascaded_key_is_cascaded_back(bench: Bench) -> None:
    family(bench, "ON UPDATE CASCADE")
    before = bench.contents()
    for form in FORMS:
        bench.accident("UPDATE p SET id = 2")
        bench.undo("--format", form, "--table", "d.p")
        assert_same(bench.contents(), before)


@trap
def cascades_are_replayed(bench: Bench) -> None:
    family(bench, "ON UPDATE CASCADE ON DELETE SET NULL")
    for statement in ["UPDATE p SET id = 2", "DELETE FROM p"]:
        bench.run(statement)
    after = bench.contents()
    bench.replay()
    assert_same(bench.contents(), after)


@trap
def children_gained_since_an_insert_stay(bench: Bench) -> None:
    family(bench, "ON DELETE CASCADE")
    for id, form in enumerate(FORMS, 2):
        bench.accident(f"INSERT p VALUES ({id})")
        bench.run(f"INSERT c VALUES ({id}, {id})")
        assert "refer to them" in bench.undo("--format", form)
        assert (rows(bench, "p"), len(rows(bench, "c"))) == ([(1,)], id)


@trap
def foreign_key_checks_stay_off_where_they_were(bench: Bench) -> None:
    family(bench, "ON DELETE CASCADE ON UPDATE CASCADE")
    bench.run("SET foreign_key_checks = 0", "INSERT c VALUES (2, 2), (3, 3)")
    restores(bench, "UPDATE p SET id = 2", "INSERT p VALUES (1)", "DELETE FROM c WHERE id = 3")


@trap
def a_trigger_is_warned_of_and_binlog_statements_fire_none(bench: Bench) -> None:
    bench.run(*PLAIN, "CREATE TRIGGER twice BEFORE INSERT ON t FOR EACH ROW SET NEW.a = NEW.a * 2")
    before = bench.contents()
    bench.accident("DELETE FROM t")
    assert b"d.t has a trigger" in bench.script().stderr
    bench.undo("--format", "binlog")
    assert_same(bench.contents(), before)
    replay = bench.binlogue("rows", "--format", "sql")
    assert (replay.returncode, replay.stdout) == (1, b"") and b"trigger" in replay.stderr


@trap
def generated_columns_are_left_out(bench: Bench) -> None:
    bench.run(
        "CREATE TABLE t (a INT, v INT AS (a + 1) VIRTUAL, s INT AS (a + 2) STORED, UNIQUE (s))"
    )
    bench.run("INSERT t (a) VALUES (1), (2)")
    restores(bench, "UPDATE t SET a = 5 WHERE a = 1", "DELETE FROM t", "INSERT t (a) VALUES (7)")


@trap
def a_keyless_row_is_found_by_its_bytes(bench: Bench) -> None:
    bench.run("CREATE TABLE t (s VARCHAR(5), n INT)")
    bench.run("INSERT t VALUES ('a', NULL), ('A ', NULL), ('b', NULL), ('b', NULL), ('x', NULL)")
    restores(bench, "UPDATE t SET s = 'A' WHERE s = 'x'", "INSERT t VALUES ('b', NULL)")


@trap
def partial_images_are_refused(bench: Bench) -> None:
    bench.run("CREATE TABLE t (id INT PRIMARY KEY, a INT, b BLOB)")
    bench.run("INSERT t VALUES (1, 1, 'x'), (2, 2, 'y'), (3, 3, 'z')")
    for image, accident in [
        ("MINIMAL", "UPDATE t SET a = 9"),
        ("MINIMAL", "DELETE FROM t WHERE id = 1"),
        ("NOBLOB", "DELETE FROM t WHERE id = 2"),
        ("NOBLOB", "UPDATE t SET b = 'w'"),
    ]:
        bench.run(f"SET binlog_row_image = {image}")
        bench.accident(accident)
        refuses(bench, "binlog_row_image")
    bench.accident("UPDATE t SET a = 10")
    bench.undo()
    assert rows(bench) == [(3, 9, b"w")]
    bench.replay()
    assert rows(bench) == [(3, 9, b"w")]


def keeps(bench: Bench, column_type: str, *values: str) -> None:
    """Each value is put back by an undo, and is found by one, in a table with no key."""
    insert = f"INSERT t VALUES ({'), ('.join(values)})"
    bench.run("DROP TABLE IF EXISTS t", f"CREATE TABLE t (c {column_type})", insert)
    restores(bench, "DELETE FROM t", insert, "UPDATE t SET c = NULL", insert)


@trap
def floats_keep_every_digit(bench: Bench) -> None:
    keeps(bench, "FLOAT", "123456.789", "0.1", "3.402823466e38", "1e-45")


@trap
def timestamps_keep_their_instant(bench: Bench) -> None:
    keeps(bench, "TIMESTAMP NULL", "'2021-10-31 00:30:00'", "'2021-10-31 01:30:00'", "0")


@trap
def text_keeps_its_bytes(bench: Bench) -> None:
    keeps(bench, "VARCHAR(9) CHARSET gbk", "'模'", "'誠'", "'誠''; --'")
    keeps(bench, "VARCHAR(9) CHARSET latin1", "'é'", "'Ã©'", "X'81'")


@trap
def a_wide_set_keeps_its_members(bench: Bench) -> None:
    keeps(bench, f"SET({','.join(repr(f'é{bit}') for bit in range(12))})", "2049", "256")


@trap
def id_0_and_year_0000_stay(bench: Bench) -> None:
    bench.run("CREATE TABLE t (id INT AUTO_INCREMENT KEY, y YEAR)", "INSERT t VALUES (0, 0)")
    restores(bench, "DELETE FROM t")


@trap
def json_keeps_its_types(bench: Bench) -> None:
    if bench.is_mariadb:
        return
    keeps(
        bench, "JSON", "JSON_OBJECT('a', 1.50)", "JSON_ARRAY(DATE'2020-01-01', 1e0, 1, _binary'x')"
    )
    keeps(bench, "JSON", "CAST(TIME'838:00:00' AS JSON)", "JSON_ARRAY(TIME'-831:59:59.5')")
    bench.run("CREATE TABLE s (at TIMESTAMP)", "INSERT s VALUES (NOW())")
    bench.run("INSERT t SELECT JSON_ARRAY(at) FROM s")
    before = bench.contents()
    bench.accident("DELETE FROM t")
    assert "TIMESTAMP" in bench.refusal()
    bench.undo("--format", "binlog")
    assert_same(bench.contents(), before)


@trap
def partial_json_and_compressed_transactions_are_undone(bench: Bench) -> None:
    if bench.server.name != "mysql84":
        return
    bench.run("CREATE TABLE t (id INT PRIMARY KEY, j JSON)")
    bench.run(
        "INSERT t VALUES (1, JSON_OBJECT('a', 1.50, 'b', REPEAT('x', 300), 'c', JSON_ARRAY(1)))"
    )
    bench.run("SET binlog_row_value_options = PARTIAL_JSON, binlog_transaction_compression = ON")
    edit = (
        "UPDATE t SET j = JSON_REMOVE(JSON_SET(j, '$.a', 2.50, '$.c[1]', 'y', '$.n', 1), '$.c[0]')"
    )
    restores(bench, "BEGIN", edit, "UPDATE t SET j = JSON_SET(j, '$.a', 3)", "COMMIT")
    bench.run("SET binlog_row_image = MINIMAL", edit)
    after = bench.contents()
    bench.replay()
    assert_same(bench.contents(), after)


@trap
def a_column_added_in_the_range_moves_no_value(bench: Bench) -> None:
    bench.run(*PLAIN)
    bench.accident(
        "DELETE FROM t WHERE id = 1",
        "UPDATE t SET b = 7",
        "ALTER TABLE t ADD n INT NOT NULL AFTER id",
        "UPDATE t SET n = 8, a = 9",
    )
    assert "position" in bench.refusal("--format", "binlog")
    assert "not undone" in bench.undo()
    assert rows(bench) == [(1, 0, 1, 1), (2, 0, 2, 2)]


@trap
def columns_that_are_reordered_or_renamed_later_are_followed(bench: Bench) -> None:
    bench.run(*PLAIN, "UPDATE t SET b = b + 10")
    bench.accident("DELETE FROM t WHERE id = 1", "UPDATE t SET a = 0")
    bench.run(
        "ALTER TABLE t MODIFY b BIGINT AFTER id", "ALTER TABLE t CHANGE a b INT, CHANGE b a BIGINT"
    )
    bench.run("RENAME TABLE t TO u", PLAIN[0])
    assert "position" in bench.refusal("--format", "binlog")
    assert "d.u (was d.t)" in bench.undo()
    assert (bench.run("SELECT id, a, b FROM u"), rows(bench)) == ([(1, 11, 1), (2, 12, 2)], [])


@trap
def a_copy_that_takes_the_tables_name_is_warned_of(bench: Bench) -> None:
    bench.run(*PLAIN)
    bench.accident("DELETE FROM t")
    bench.run("CREATE TABLE copy LIKE t", "RENAME TABLE t TO old, copy TO t")
    assert "d.t is another table from here on" in bench.undo()


@trap
def a_column_that_is_added_and_then_modified_is_followed(bench: Bench) -> None:
    bench.run(*PLAIN)
    bench.accident("DELETE FROM t WHERE id = 1", "UPDATE t SET a = 0")
    bench.run("ALTER TABLE t ADD n INT, ADD at INT", "UPDATE t SET n = 5, at = 20010101")
    bench.run("ALTER TABLE t MODIFY n INT NOT NULL, MODIFY at DATETIME ON UPDATE CURRENT_TIMESTAMP")
    bench.undo()
    assert bench.run("SELECT id, a, n, YEAR(at) FROM t") == [(1, 1, 0, None), (2, 2, 5, 2001)]


@trap
def a_later_unique_key_makes_a_conflict_that_is_skipped(bench: Bench) -> None:
    bench.run(*PLAIN)
    bench.accident("UPDATE t SET a = a + 10")
    bench.run("INSERT t VALUES (3, 2, 3)", "ALTER TABLE t ADD UNIQUE (a), ENGINE MyISAM")
    assert "no transactions" in bench.undo("--on-conflict", "skip")
    assert rows(bench) == [(1, 1, 1), (2, 12, 2), (3, 2, 3)]


@trap
def a_row_that_no_column_is_left_to_find_is_refused(bench: Bench) -> None:
    bench.run("CREATE TABLE t (a INT)")
    bench.accident("INSERT t VALUES (1)")
    bench.run("ALTER TABLE t ADD b INT", "ALTER TABLE t DROP a")
    assert "by which its rows are found" in bench.refusal()


@trap
def check_constraints_stay_off_where_they_were(bench: Bench) -> None:
    if not bench.is_mariadb:
        return
    bench.run("CREATE TABLE t (id INT KEY, a INT CHECK (a > 0))", "SET check_constraint_checks = 0")
    bench.run("INSERT t VALUES (1, -1), (2, -2)")
    restores(bench, "DELETE FROM t WHERE id = 1", "UPDATE t SET a = -3")
    bench.replay()
    assert rows(bench) == [(1, -1), (2, -2)]


@trap
def a_replayed_minimal_update_fails_only_if_its_row_is_missing(bench: Bench) -> None:
    bench.run(*PLAIN, "SET binlog_row_image = MINIMAL")
    bench.accident("UPDATE t SET a = 9 WHERE id = 2")
    script = succeeded(bench.binlogue("rows", "--format", "sql", *bench.range)).stdout
    succeeded(bench.client(script))
    bench.run("DELETE FROM t WHERE id = 2")
    assert bench.client(script).returncode == 1


@trap
def binlog_statements_follow_a_renamed_table(bench: Bench) -> None:
    bench.run(*PLAIN)
    bench.accident("DELETE FROM t")
    bench.run("RENAME TABLE t TO longer", PLAIN[0])
    bench.undo("--format", "binlog")
    assert (rows(bench, "longer"), rows(bench)) == ([(1, 1, 1), (2, 2, 2)], [])


@trap
def a_later_drop_or_conversion_is_noticed(bench: Bench) -> None:
    bench.run(*PLAIN)
    bench.accident("DELETE FROM t WHERE id = 1", "UPDATE t SET a = 0")
    bench.run("ALTER TABLE t DROP a")
    assert "column a is dropped" in bench.undo()
    assert rows(bench) == [(1, 1), (2, 2)]
    bench.run("ALTER TABLE t MODIFY b TINYINT")
    assert "convert" in bench.refusal()


@trap
def truncate_and_statement_format_are_refused(bench: Bench) -> None:
    bench.run(*PLAIN)
    bench.accident("UPDATE t SET a = 0")
    bench.run("TRUNCATE t")
    refuses(bench, "without logging")
    bench.accident("TRUNCATE t", PLAIN[1])
    refuses(bench, "without logging")
    # From another database, so that a selection by table passes over it.
    bench.run("USE mysql")
    bench.accident("UPDATE d.t SET a = 0", "SET binlog_format = STATEMENT", "UPDATE d.t SET b = 0")
    refuses(bench, "as a statement")
    refuses(bench, "as a statement", "--table", "d.t")
    replay = bench.binlogue("rows", "--format", "sql")
    assert (replay.returncode, replay.stdout) == (1, b"")


@trap
def a_later_edit_to_another_column_survives(bench: Bench) -> None:
    bench.run(*PLAIN)
    bench.accident("UPDATE t SET a = 0")
    bench.run("UPDATE t SET b = 9 WHERE id = 2")
    said = bench.undo()
    assert "d.t id=2 changes again later" in said and "id=1" not in said, said
    assert rows(bench) == [(1, 1, 1), (2, 2, 9)]


@trap
def a_column_that_updates_itself_is_kept_still(bench: Bench) -> None:
    bench.run("CREATE TABLE t (id INT KEY, a INT, at DATETIME ON UPDATE CURRENT_TIMESTAMP)")
    bench.run("INSERT t VALUES (1, 1, '2001-01-01')")
    restores(bench, "UPDATE t SET a = 2, at = at")


@trap
def a_conflict_changes_nothing_even_under_force(bench: Bench) -> None:
    bench.run(*PLAIN, "INSERT t VALUES (3, 3, 3)")
    for accident, later, kept in [
        ("UPDATE t SET a = 0 WHERE id = 2", "UPDATE t SET a = 5 WHERE id = 2", (2, 5, 2)),
        ("DELETE FROM t WHERE id = 2", "INSERT t VALUES (2, 6, 6)", (2, 6, 6)),
        ("REPLACE t VALUES (2, 7, 7)", "UPDATE t SET b = 8 WHERE id = 2", (2, 7, 8)),
    ]:
        bench.accident("UPDATE t SET a = 0 WHERE id = 1", accident, "DELETE FROM t WHERE id = 3")
        bench.run(later)
        wrecked, script = bench.contents(), bench.script().stdout
        failed = bench.client(script)
        assert failed.returncode == 1
        # That build of MySQL 5.7 has no error texts.
        assert (
            bench.server.name == "mysql57"
            or b"id=2" in failed.stderr
            or b"entry '2'" in failed.stderr
        )
        assert b"ERROR" in bench.client(script, "--force", "--comments").stderr
        assert_same(bench.contents(), wrecked)
        skipped = succeeded(bench.client(bench.script("--on-conflict", "skip").stdout)).stdout
        assert b"id=2" in skipped and b"id=1" not in skipped
        assert rows(bench) == [(1, 1, 1), kept, (3, 3, 3)]


@trap
def a_failed_binlog_statement_changes_nothing_even_under_force(bench: Bench) -> None:
    bench.run(*PLAIN, "INSERT t VALUES (3, 3, 3)")
    bench.accident(*(f"DELETE FROM t WHERE id = {id}" for id in (1, 2, 3)))
    bench.run("INSERT t VALUES (2, 6, 6)")
    script = bench.script("--format", "binlog")
    assert b"overwrite later edits" in script.stderr
    assert b"ERROR" in bench.client(script.stdout, "--force").stderr
    assert rows(bench) == [(2, 6, 6)]


@trap
def a_table_without_transactions_is_warned_of(bench: Bench) -> None:
    bench.run(*PLAIN, "CREATE TABLE m (a INT) ENGINE MyISAM", "INSERT m VALUES (1)")
    restores(bench, "UPDATE m SET a = 2", "DELETE FROM t")
    assert b"d.m has no transactions" in bench.script().stderr


@trap
def only_committed_xa_is_undone(bench: Bench) -> None:
    bench.run(*PLAIN)
    statements = []
    for id, outcome in [(1, "ROLLBACK"), (2, "COMMIT")]:
        statements += ["XA START 'x'", f"DELETE FROM t WHERE id = {id}", "XA END 'x'"]
        statements += ["XA PREPARE 'x'", f"XA {outcome} 'x'"]
    restores(bench, *statements)


@trap
def shifted_keys_are_shifted_back(bench: Bench) -> None:
    bench.run("CREATE TABLE t (id INT PRIMARY KEY, pad CHAR(200))")
    bench.run("INSERT t VALUES " + ", ".join(f"({id}, REPEAT('{id}', 60))" for id in range(300)))
    restores(bench, "UPDATE t SET id = id + 1 ORDER BY id DESC")


@trap
def only_the_selected_rows_are_undone(bench: Bench) -> None:
    bench.run(*PLAIN, "CREATE TABLE u LIKE t", "INSERT u SELECT * FROM t")
    for form in FORMS:
        bench.accident("UPDATE t JOIN u USING (id) SET t.a = 0, u.a = 0")
        bench.undo("--format", form, "--table", "d.t", "--where", "id=2")
        assert (rows(bench), rows(bench, "u")) == ([(1, 0, 1), (2, 2, 2)], [(1, 0, 1), (2, 0, 2)])


@trap
def a_range_can_start_inside_a_transaction(bench: Bench) -> None:
    bench.run(*PLAIN, "BEGIN", "UPDATE t SET a = 0", "UPDATE t SET b = 0", "COMMIT")
    maps = [event[1] for event in bench.run("SHOW BINLOG EVENTS") if event[2] == "Table_map"]
    bench.range = ["--start-position", str(maps[-1])]
    assert "inside the transaction" in bench.undo()
    assert rows(bench) == [(1, 0, 1), (2, 0, 2)]


@trap
def a_log_without_names_needs_a_schema_or_binlog_statements(bench: Bench) -> None:
    bench.run("SET sql_log_bin = 0", *PLAIN, "SET sql_log_bin = 1")
    bench.accident("DELETE FROM t")
    assert "supply a schema" in bench.refusal()
    log = (bench.server.log_dir / "mysql-bin.000001").read_bytes()
    command = [str(bench.program), "undo", "--format", "binlog", "-"]
    piped = succeeded(
        subprocess.run([*command, "--table", "d.t"], input=log, capture_output=True, check=False)
    )
    succeeded(bench.client(piped.stdout))
    assert rows(bench) == [(1, 1, 1), (2, 2, 2)]


@trap
def ddl_is_replayed_as_it_ran(bench: Bench) -> None:
    name = "x\\`\n\\! echo 誠"
    # With GTIDs, MySQL 5.7 has no CREATE ... SELECT.
    source = "LIKE t" if bench.server.name == "mysql57" else "SELECT * FROM t"
    bench.run(*PLAIN, f"CREATE TABLE {quoted(name)} {source}", f"INSERT {quoted(name)} SET id = 3")
    bench.run("CREATE PROCEDURE p() BEGIN SELECT ';;'; SELECT 'a\r\nb'; END")
    bench.run("SET time_zone = '+03:00', timestamp = 1e9, sql_mode = 'ANSI_QUOTES'")
    bench.run('ALTER TABLE t ADD "at" DATETIME DEFAULT NOW() -- why; not', "SET NAMES gbk")
    bench.cursor.connection.query("ALTER TABLE t ADD g CHAR(2) DEFAULT '誠'".encode("gbk"))
    bench.run("SET NAMES utf8mb4", "UPDATE t SET g = '模' WHERE id = 1")
    routines = (
        "SELECT routine_definition FROM information_schema.routines WHERE routine_schema = 'd'"
    )
    before, routine = bench.contents(), bench.run(routines)
    bench.replay()
    assert_same(bench.contents(), before)
    assert bench.run(routines) == routine
