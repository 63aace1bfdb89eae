"""Cheats at game.js as a memory editor would: search, let the value change, search again, overwrite."""

import struct
import subprocess
from pathlib import Path

game = subprocess.Popen(
    ["cutaway", Path(__file__).with_name("game.js")], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
)


def word(number):
    return struct.pack("<I", number * 2)


def read(address, count):
    memory.seek(address)
    return memory.read(count)


def search(wanted):
    for mapping in Path(f"/proc/{game.pid}/maps").read_text().splitlines():
        span, permissions = mapping.split()[:2]
        start, end = (int(bound, 16) for bound in span.split("-"))
        if permissions.startswith("rw"):
            data = read(start, end - start)
            at = -1
            while (at := data.find(wanted, at + 1)) >= 0:
                yield start + at


def play():
    print(file=game.stdin, flush=True)
    print("game:", game.stdout.readline(), end="")


print("game:", game.stdout.readline(), end="")
with open(f"/proc/{game.pid}/mem", "r+b", buffering=0) as memory:
    print("searching for 2474")
    candidates = list(search(word(1237)))
    play()
    print("writing 19996 wherever that has become 2476")
    for address in candidates:
        if read(address, 4) == word(1238):
            memory.seek(address)
            memory.write(word(9998))
    play()
game.communicate()
