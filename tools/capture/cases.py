"""The list of cases: which SQL runs on which server, with which options."""

from dataclasses import dataclass

MAIN = "mysql57 mysql84 mariadb"
# The log alone does not say what these leave in the tables.
AMBIGUOUS = {"savepoint-in-trigger", "rollback-myisam", "audit"}


@dataclass(frozen=True)
class Case:
    server: str
    name: str
    sql: str
    options: tuple[str, ...]
    """`{root}` stands for the server's scratch folder."""

    @property
    def folder(self) -> str:
        parent = "ambiguous/" if self.name in AMBIGUOUS else ""
        return f"{parent}{self.server}-{self.name}"


def _cases(
    name: str, servers: str, *extra: str, sql: str = "", gtids: bool = True, metadata: bool = True
) -> list[Case]:
    cases = []
    for server in servers.split():
        options = []
        if metadata and server != "mysql57":
            options.append("--binlog-row-metadata=FULL")
        if gtids and server.startswith("mysql"):
            options += ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"]
        cases.append(Case(server, name, f"{sql or name}.sql", (*options, *extra)))
    return cases


CASES = [
    *_cases("shop", MAIN),
    *_cases("types", f"{MAIN} mysql80 mysql96 mariadb118"),
    *_cases("json", MAIN),
    *_cases("json-large", "mysql84"),
    *_cases("partial-json", "mysql80 mysql84"),
    *_cases("partial-json-minimal", "mysql84"),
    *_cases("vector", "mysql96"),
    *_cases("new-types", "mariadb118"),
    *_cases("thread-id", "mariadb118"),
    *_cases("charsets", "mysql84 mariadb"),
    *_cases("year-sign", "mysql8021 mysql84 mariadb"),
    *_cases("row-images", MAIN),
    *_cases("keys-minimal", "mysql84 mariadb", metadata=False),
    *_cases("wide", "mysql84"),
    *_cases("partitioned", "mysql84"),
    *_cases("trigger", "mysql84 mariadb"),
    *_cases("cascade", "mysql96"),
    *_cases("compressed", "mysql80 mysql84"),
    *_cases("compressed", "mariadb", "--log-bin-compress"),
    *_cases("compressed-columns", "mariadb"),
    *_cases("old-temporals", "mariadb", "--mysql56-temporal-format=0"),
    *_cases("fractional-old-temporals", "mariadb", "--mysql56-temporal-format=0"),
    *_cases("column-kinds", "mysql84 mariadb"),
    *_cases("no-checksum", MAIN, "--binlog-checksum=NONE", sql="basic"),
    *_cases("default-metadata", "mysql84 mariadb", sql="basic", gtids=False, metadata=False),
    *_cases("in-use", "mysql84 mariadb", sql="basic"),
    # The small read buffer splits a 16 KB LOAD DATA file into blocks.
    *_cases("statements", MAIN, "--secure-file-priv={root}", "--read-buffer-size=8192"),
    *_cases("gtids", MAIN),
    *_cases("anonymous-gtids", "mysql57 mysql84", gtids=False),
    *_cases("stop", "mysql84 mariadb"),
    *_cases(
        "incident", "mysql57", "--binlog-stmt-cache-size=4096", "--max-binlog-stmt-cache-size=4096"
    ),
    # With GTIDs, 5.7 refuses CREATE ... SELECT, and temporary tables inside a transaction.
    *_cases("transactions", "mysql57", gtids=False),
    *_cases("early-savepoint", "mysql57 mariadb", gtids=False),
    # MySQL 8.4 leaves these rollbacks, and the rows that they undo, out of the log.
    *_cases("savepoint-accent", "mysql57 mariadb", gtids=False),
    *_cases("savepoint-in-trigger", "mysql57 mariadb", gtids=False),
    *_cases("rollback-myisam", MAIN, gtids=False),
    *_cases("audit", "mysql84 mariadb"),
    *_cases("transactions", "mysql84 mariadb"),
    *_cases("xa", f"{MAIN} mariadb118"),
    *_cases("two-phase-alter", "mariadb mariadb118"),
    *_cases("relay", "mysql84 mariadb", "--binlog-checksum=NONE", gtids=False),
    *_cases(
        "encrypted",
        "mysql80",
        "--early-plugin-load=keyring_file.so",
        "--keyring-file-data={root}/keyring",
        "--binlog-encryption=ON",
        sql="basic",
    ),
    *_cases(
        "encrypted",
        "mariadb",
        "--plugin-load-add=file_key_management",
        "--file-key-management-filename={root}/keys",
        "--encrypt-binlog",
        sql="basic",
    ),
]
