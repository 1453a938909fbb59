"""Tests that the pipeline neither loses nor repeats a change, between a real MySQL and Kafka."""

import argparse
import random
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tools.failover.credentials import PASSWORD, USER, Credentials, create_user
from tools.failover.kafka import Kafka
from tools.failover.load import Load
from tools.failover.pipeline import build
from tools.failover.scenarios import Scenarios, Totals
from tools.servers import NAMES, Server, is_mariadb


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="failover-test", description=__doc__)
    parser.add_argument("--short", action="store_true", help="fewer kills, and less of all else")
    parser.add_argument("--server", choices=NAMES, default="mysql84")
    parser.add_argument("--gtid", action="store_true", help="resume by GTID, not by position")
    parser.add_argument("--format", choices=["canal", "maxwell"], default="canal")
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="for the load and the kills"
    )
    parser.add_argument("--program", type=Path, help="test this program, and build nothing")
    return parser.parse_args()


def run(options: argparse.Namespace, program: Path, log: Path, totals: Totals) -> None:
    needs_gtid_mode = options.gtid and not is_mariadb(options.server)
    settings = ["--gtid-mode=ON", "--enforce-gtid-consistency=ON"] if needs_gtid_mode else []
    # The long outage of the broker outlasts the pipeline's timeouts.
    kills, megabytes, outage_seconds = (3, 20, 0) if options.short else (20, 500, 75)
    credentials = Credentials(log.parent)
    settings += credentials.server_options()
    with Kafka(credentials) as kafka, Server(options.server, *settings, tcp=True) as server:
        create_user(server, USER)
        create_user(server, "certified", f"BY '{PASSWORD}' REQUIRE X509")
        Scenarios(
            server=server,
            kafka=kafka,
            credentials=credentials,
            load=Load(server, options.seed),
            program=program,
            format=options.format,
            gtid=options.gtid,
            scratch=log.parent,
            log=log,
            totals=totals,
        ).run(kills, megabytes, outage_seconds, options.seed)


def main() -> int:
    options, totals = parse_options(), Totals()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # Unwinds, which stops the servers.
    with tempfile.TemporaryDirectory(prefix="binlogue-failover-") as scratch:
        program = options.program or build(Path(scratch))
        log, started = Path(scratch) / "pipeline.log", time.monotonic()
        log.touch()
        resume = "GTID" if options.gtid else "position"
        print(f"{options.server}, {options.format} format, by {resume}, seed {options.seed}")
        try:
            run(options, program.absolute(), log, totals)
        except Exception as error:
            traceback.print_exc()
            totals.faults.append(f"the test did not finish: {error}")
        if totals.faults:
            tail = log.read_text(errors="replace").splitlines()[-40:]
            print("The pipeline's last words:", *tail, sep="\n  ", file=sys.stderr)
    for fault in totals.faults:
        print(f"FAULT: {fault}")
    print(f"{'FAILED' if totals.faults else 'PASSED'} in {time.monotonic() - started:.0f} s")
    print(f"kills: {totals.kills}")
    print(f"changes written: {totals.written} (and {totals.rewound} asked for again by rewinds)")
    print(f"messages read: {totals.messages}")
    print(f"lost: {totals.lost}")
    print(f"repeated: {totals.repeated}")
    return 1 if totals.faults else 0


if __name__ == "__main__":
    sys.exit(main())
