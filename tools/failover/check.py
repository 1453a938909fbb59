"""Compares the changes that were read with those that were written."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from tools.failover.changes import Change


@dataclass
class Verdict:
    lost: list[Change]
    repeated: list[Change]
    never_written: list[Change]
    keys_out_of_order: list[str]

    def faults(self) -> list[str]:
        return [
            f"{len(found)} {name.replace('_', ' ')}, first {found[0]}"
            for name, found in vars(self).items()
            if found
        ]


def _first_sightings_by_key(changes: list[Change], among: set[Change]) -> dict[str, list[Change]]:
    by_key = defaultdict(list)
    for change in dict.fromkeys(changes):
        if change in among:
            by_key[change.key].append(change)
    return by_key


def compare(written: list[Change], read: list[Change]) -> Verdict:
    known, times_read = set(written), Counter(read)
    if len(known) != len(written):
        raise RuntimeError("the load wrote two equal changes, so a repeat could go unseen")
    both = known & times_read.keys()
    wanted, found = _first_sightings_by_key(written, both), _first_sightings_by_key(read, both)
    return Verdict(
        lost=[change for change in written if change not in times_read],
        repeated=[change for change, times in times_read.items() for _ in range(times - 1)],
        never_written=[change for change in times_read if change not in known],
        keys_out_of_order=[key for key in wanted if wanted[key] != found[key]],
    )


def prove_sensitive(written: list[Change], messages: list[list[Change]]) -> None:
    """Spoils a faultless reading in each way, and fails unless `compare` names just that fault."""
    at = len(messages) // 2
    victim, before, after = messages[at], messages[:at], messages[at + 1 :]
    stranger = Change("insert", "stranger", ())
    spoiled = {
        "lost": [*before, *after],
        "repeated": [*before, victim, victim, *after],
        "never_written": [*messages, [stranger]],
        "keys_out_of_order": messages[::-1],
    }
    for fault, reading in spoiled.items():
        verdict = compare(written, [change for message in reading for change in message])
        if [name for name, found in vars(verdict).items() if found] != [fault]:
            raise RuntimeError(f"the checker should find {fault}, and finds {verdict.faults()}")
