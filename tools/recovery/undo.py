"""Checks `undo` and `rows --format sql` on real servers, each through its own client.

python -m tools.recovery.undo target/release/binlogue [--seeds 100] [--only PART_OF_A_NAME]
"""

from __future__ import annotations

import argparse
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from tools.recovery import wreck
from tools.recovery.testbed import Bench, assert_same, start
from tools.recovery.traps import FORMS, TRAPS


def random_damage(seed: int, bench: Bench) -> None:
    random = Random(seed)
    tables = wreck.make_tables(bench, random)
    before = bench.contents()
    for form in FORMS:
        bench.accident(*wreck.dml(tables, random))
        assert bench.contents() != before
        bench.undo("--format", form)
        assert_same(bench.contents(), before)
    bench.run(*wreck.dml(tables, random))
    after = bench.contents()
    bench.replay()
    assert_same(bench.contents(), after)


def check(program: Path, tests: dict[str, Callable[[Bench], None]], name: str) -> int:
    """Gives the number of failures."""
    failures = 0
    with start(name) as server:
        bench = Bench(server, program)
        for title, test in tests.items():
            try:
                bench.reset()
                test(bench)
            except Exception:
                failures += 1
                print(f"FAILED on {name}: {title}\n{traceback.format_exc(-3)[-2500:]}", flush=True)
            bench.cursor.connection.close()
    print(f"{name}: {len(tests) - failures} of {len(tests)} passed", flush=True)
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--servers", nargs="+", default=["mysql84", "mysql57", "mariadb"])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="")
    arguments = parser.parse_args()
    tests = {test.__name__: test for test in TRAPS}
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
        tests[f"seed {seed}"] = partial(random_damage, seed)
    tests = {title: test for title, test in tests.items() if arguments.only in title}
    with ThreadPoolExecutor() as pool:
        failures = sum(pool.map(partial(check, arguments.program, tests), arguments.servers))
    sys.exit(1 if failures or not tests else 0)


if __name__ == "__main__":
    main()
