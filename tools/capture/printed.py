"""Writes what MySQL 8.4's mysqlbinlog prints for some cases, without its session settings."""

import re
import subprocess
import tempfile

from tools.paths import TESTDATA
from tools.servers import install

FOLDER = TESTDATA / "mysqlbinlog"

CASES = [
    *("mysql84-compressed", "mysql84-json", "mysql84-partial-json", "mysql84-partitioned"),
    *("mysql84-row-images", "mysql84-shop", "mysql84-statements", "mysql84-types", "mysql84-xa"),
    "mysql57-no-checksum",
]
ZONE = "<+0800>-8"  # Eight hours ahead of UTC.
SETTING = re.compile(
    rb"SET @@session|/\*!(\d|\\C)|DELIMITER|# The proper term|# to make the|# End of log file"
    rb"|SET @@SESSION.GTID_NEXT= 'AUTOMATIC'"
)


def capture(case: str) -> None:
    folder = TESTDATA / case
    command = [str(install("mysql84") / "mysqlbinlog"), "--no-defaults", "-v"]
    with tempfile.TemporaryDirectory() as loads:
        command += ["--base64-output=decode-rows", f"--local-load={loads}"]
        command += sorted(path.name for path in folder.glob("mysql-bin.*"))
        text = subprocess.check_output(command, cwd=folder, env={"TZ": ZONE})
    lines = text.replace(loads.encode(), b".").split(b"\n")
    (FOLDER / f"{case}.txt").write_bytes(b"\n".join(x for x in lines if not SETTING.match(x)))


if __name__ == "__main__":
    for name in CASES:
        capture(name)
