"""Makes a small MySQL 8 binlog many times larger, with its offsets, GTIDs and CRCs put right."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, count, groupby

MAGIC = b"\xfebin"
ROTATE, GTID = 4, 33
ROWS_EVENTS = {30, 31, 32}
CRC_SIZE = 4
# Offsets in an event.
TYPE, SIZE, ROWS_FLAGS, GTID_NUMBER, TRANSACTION_LENGTH = 4, 9, 25, 36, 68
STATEMENT_END = 1

Events = list[bytes]  # Without their CRCs.


def split(log: bytes) -> tuple[Events, list[Events]]:
    """The events before the first transaction, and the transactions. The Rotate is left out."""
    groups: list[Events] = [[]]
    offset = len(MAGIC)
    while offset < len(log):
        (size,) = struct.unpack_from("<I", log, offset + SIZE)
        event = log[offset : offset + size - CRC_SIZE]
        offset += size
        if event[TYPE] == GTID:
            groups.append([])
        if event[TYPE] != ROTATE:
            groups[-1].append(event)
    return groups[0], groups[1:]


def join(head: Events, transactions: Iterable[Events]) -> bytes:
    log, numbers = bytearray(MAGIC), count(1)
    for event in map(bytearray, chain(head, *transactions)):
        size = len(event) + CRC_SIZE
        struct.pack_into("<II", event, SIZE, size, len(log) + size)
        if event[TYPE] == GTID:
            struct.pack_into("<Q", event, GTID_NUMBER, next(numbers))
        log += event + struct.pack("<I", zlib.crc32(event))
    return bytes(log)


def more_transactions(log: bytes, times: int) -> bytes:
    head, transactions = split(log)
    return join(head, transactions * times)


def longer_statements(log: bytes, times: int) -> bytes:
    head, transactions = split(log)
    return join(head, (with_length(list(repeat_rows(events, times))) for events in transactions))


def repeat_rows(transaction: Events, times: int) -> Iterator[bytes]:
    for is_rows, group in groupby(transaction, lambda event: event[TYPE] in ROWS_EVENTS):
        events = list(group)
        if is_rows:
            unended = bytearray(events[-1])
            unended[ROWS_FLAGS] &= ~STATEMENT_END
            yield from [*events[:-1], bytes(unended)] * (times - 1)
        yield from events


def with_length(transaction: Events) -> Events:
    """Puts the transaction's size in its GTID event, as a packed integer of 9 bytes."""
    gtid, *rest = transaction
    old_width = {0xFC: 3, 0xFD: 4, 0xFE: 9}.get(gtid[TRANSACTION_LENGTH], 1)
    length = sum(len(event) + CRC_SIZE for event in transaction) - old_width + 9
    before, after = gtid[:TRANSACTION_LENGTH], gtid[TRANSACTION_LENGTH + old_width :]
    return [before + struct.pack("<BQ", 0xFE, length) + after, *rest]
