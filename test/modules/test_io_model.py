"""Random sequences of file calls, against a model of the kernel and of what the counters mean.

The model predicts each call's result too, so the real kernel checks the model."""

import itertools
import os
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest

from harness.script import BUFFER, Script, buffer, pointer, vector

SEEDS = range(40)
STEPS = 300
BINS = {"0_100": 100, "100_1K": 1024, "1K_10K": 10240, "10K_100K": 102400, "100K_1M": 2**20}
SIZES = [0, 1, 8, 8, 100, 101, 1024, 1025, 4096, 4096, 10240, 10241, 102401]


@dataclass
class File:
    """What one name holds, and its counters in one layer."""

    size: int = 0
    counters: Counter = field(default_factory=Counter)
    sizes: Counter = field(default_factory=Counter)
    strides: Counter = field(default_factory=Counter)
    last_byte: Counter = field(default_factory=Counter)
    direction: str = ""


@dataclass
class Opening:
    """An open file description: duplicates share one."""

    file: File
    appends: bool
    offset: int = 0


def tally(values, value):
    if value and (value in values or len(values) < 32):
        values[value] += 1


def top_four(values, name, kind):
    ranked = sorted(values.items(), key=lambda item: (item[1], item[0]), reverse=True)
    for place, (value, count) in enumerate((ranked + [(0, 0)] * 4)[:4], 1):
        yield f"{name}{place}_{kind}", value
        yield f"{name}{place}_COUNT", count


class Model:
    def __init__(self, script, folder, seed):
        self.script, self.folder, self.random = script, folder, random.Random(seed)
        self.files = defaultdict(File)
        self.open = {}
        self.predictions = []
        folder.mkdir()
        self.block = os.statvfs(folder).f_bsize

    def call(self, result, *words):
        self.predictions.append((self.script(*words), result, words))

    def size(self):
        return self.random.choice([*SIZES, *(self.random.randrange(3000) for _ in range(9))])

    def any_descriptor(self):
        return self.random.choice(list(self.open.items()))

    def play(self):
        for _ in range(STEPS):
            self.random.choice(self.ACTIONS if self.open else self.ACTIONS[:1])(self)
        while self.open:
            self.close()


class Posix(Model):
    MODULE = "POSIX"
    COUNTERS = """OPENS DUPS READS WRITES SEEKS STATS FDSYNCS CLOSES TRUNCATES ERRORS BYTES_READ
        BYTES_WRITTEN MAX_BYTE_READ MAX_BYTE_WRITTEN CONSEC_READS CONSEC_WRITES
        SEQ_READS SEQ_WRITES RW_SWITCHES MEM_NOT_ALIGNED FILE_NOT_ALIGNED"""

    def expected(self, file):
        bins = [f"SIZE_{way}_{name}" for way in ("READ", "WRITE") for name in BINS]
        yield from ((name, file.counters[name]) for name in self.COUNTERS.split() + bins)
        yield from top_four(file.sizes, "ACCESS", "ACCESS")
        yield from top_four(file.strides, "STRIDE", "STRIDE")

    def open_file(self):
        name = self.random.choice("abc")
        flags = self.random.choice([0, 0, 0, os.O_APPEND, os.O_TRUNC])
        relative = [name, f"./{name}", f"../{self.folder.name}//{name}"]
        spelling = self.random.choice([*relative, *[self.folder / name] * 3])
        self.script("chdir", self.folder)
        descriptor = self.script("open", spelling, os.O_CREAT | os.O_RDWR | flags, 0o600)
        file = self.files[name]
        file.size = 0 if flags == os.O_TRUNC else file.size
        file.counters["OPENS"] += 1
        file.last_byte.clear()
        self.open[descriptor] = Opening(file, flags == os.O_APPEND)

    def close(self):
        descriptor, opening = self.any_descriptor()
        self.call(0, "close", descriptor)
        del self.open[descriptor]
        opening.file.counters["CLOSES"] += 1
        opening.file.last_byte.clear()

    def duplicate(self):
        (descriptor, opening), (replaced, _) = self.any_descriptor(), self.any_descriptor()
        way = self.random.choice(["dup", "dup2", "fcntl"])
        if way == "dup2":
            self.script("dup2", descriptor, replaced)
            self.open[replaced] = opening
        else:
            self.open[self.script(way, descriptor, 0, 600)] = opening
        opening.file.counters.update(["OPENS", "DUPS"])

    def set_flags(self):
        descriptor, opening = self.any_descriptor()
        opening.appends = self.random.random() < 0.3
        self.call(0, "fcntl", descriptor, 4, os.O_APPEND * opening.appends)

    def seek(self):
        descriptor, opening = self.any_descriptor()
        whence, distance = self.random.randrange(3), self.size() * self.random.choice([1, -1])
        target = distance + (0, opening.offset, opening.file.size)[whence]
        self.call(max(target, -1), "lseek", descriptor, distance, whence)
        opening.offset = opening.offset if target < 0 else target
        opening.file.counters["ERRORS" if target < 0 else "SEEKS"] += 1

    def truncate(self):
        descriptor, opening = self.any_descriptor()
        opening.file.size = self.size()
        self.call(0, "ftruncate", descriptor, opening.file.size)
        opening.file.counters["TRUNCATES"] += 1

    def stat(self):
        descriptor, opening = self.any_descriptor()
        self.call(0, "statx", descriptor, "", 0x1000, 0, BUFFER)
        opening.file.counters["STATS"] += 1

    def move(self, opening, way, size, at, misaligned=False):
        """Returns the bytes that the kernel moves."""
        file, offset = opening.file, opening.offset if at is None else at
        if way == "READ":
            size = max(0, min(size, file.size - offset))
        elif size:
            offset = file.size if opening.appends else offset
            file.size = max(file.size, offset + size)
        if at is None:
            opening.offset = offset + size
        self.count(file, way, offset, size)
        file.counters["MEM_NOT_ALIGNED"] += misaligned
        return size

    def count(self, file, way, offset, size):
        counters, last, done = file.counters, file.last_byte[way], way.replace("WRITE", "WRITTEN")
        counters[f"{way}S"] += 1
        counters[f"BYTES_{done}"] += size
        if size:
            counters[f"MAX_BYTE_{done}"] = max(counters[f"MAX_BYTE_{done}"], offset + size - 1)
        counters[f"SIZE_{way}_{next(name for name, edge in BINS.items() if size <= edge)}"] += 1
        counters[f"SEQ_{way}S"] += offset > last
        counters[f"CONSEC_{way}S"] += offset == last + 1
        counters["RW_SWITCHES"] += file.direction not in ("", way)
        counters["FILE_NOT_ALIGNED"] += offset % self.block != 0
        tally(file.sizes, size)
        tally(file.strides, offset - last - 1 if offset > last != 0 else 0)
        file.last_byte[way], file.direction = offset + size - 1, way

    def transfer(self):
        descriptor, opening = self.any_descriptor()
        way, size = self.random.choice(["READ", "WRITE"]), self.size()
        at, shift = self.random.choice([None, self.size()]), self.random.choice([0, 8, 3])
        name, memory = way.lower(), (buffer(shift), size)
        if self.random.random() < 0.3:
            name, memory, shift = name + "v", (vector(size // 3, size - size // 3), 2), 0
        words = (name, descriptor, *memory) if at is None else ("p" + name, descriptor, *memory, at)
        self.call(self.move(opening, way, size, at, shift % 8 != 0), *words)

    def copy(self):
        (source, reading), (target, writing) = self.any_descriptor(), self.any_descriptor()
        if reading.file is writing.file or writing.appends:
            return
        at, asked = self.random.choice([None, self.size()]), self.size()
        size = self.move(reading, "READ", asked, at)
        self.move(writing, "WRITE", size, None)
        self.call(size, "sendfile", target, source, 0 if at is None else pointer(at), asked)

    ACTIONS = (open_file, close, close, duplicate, set_flags, seek, truncate, stat, copy)
    ACTIONS += (transfer,) * 12


class Stdio(Model):
    """Each file has one stream at a time, since buffers hide streams from each other."""

    MODULE = "STDIO"
    COUNTERS = """OPENS READS WRITES SEEKS FLUSHES CLOSES ERRORS BYTES_READ BYTES_WRITTEN
        MAX_BYTE_READ MAX_BYTE_WRITTEN"""

    def expected(self, file):
        return ((name, file.counters[name]) for name in self.COUNTERS.split())

    def open_file(self):
        name = self.random.choice("abc")
        mode = self.random.choice(["w+", "a+", "r+"][: 2 + (name in self.files)])
        file = self.files[name]
        if any(opening.file is file for opening in self.open.values()):
            return
        stream = self.script("fopen", self.folder / name, mode)
        if self.random.random() < 0.3:
            self.script("setvbuf", stream, 0, self.random.choice([1, 2]), 0)
        file.size, file.direction = 0 if mode == "w+" else file.size, ""
        file.counters["OPENS"] += 1
        self.open[stream] = Opening(file, mode == "a+")

    def close(self):
        stream, opening = self.any_descriptor()
        self.call(0, "fclose", stream)
        del self.open[stream]
        opening.file.counters["CLOSES"] += 1

    def seek_to(self, stream, opening, offset):
        self.call(0, "fseek", stream, offset, os.SEEK_SET)
        opening.offset, opening.file.direction = offset, ""
        opening.file.counters["SEEKS"] += 1

    def seek(self):
        stream, opening = self.any_descriptor()
        self.seek_to(stream, opening, self.random.randint(0, opening.file.size))

    def flush(self):
        stream, opening = self.any_descriptor()
        self.call(0, "fflush", stream)
        opening.file.counters["FLUSHES"] += 1

    def turn(self, way):
        """C wants a seek between reading and writing."""
        stream, opening = self.any_descriptor()
        if opening.file.direction not in ("", way):
            self.seek_to(stream, opening, opening.offset)
        opening.file.direction = way
        return stream, opening

    def count(self, opening, way, done, size):
        counters = opening.file.counters
        opening.offset += size
        if size:
            counters.update({f"{way}S": 1, f"BYTES_{done}": size})
            counters[f"MAX_BYTE_{done}"] = max(counters[f"MAX_BYTE_{done}"], opening.offset - 1)

    def write(self):
        stream, opening = self.turn("WRITE")
        size = self.size() + 1
        size, *words = self.random.choice(
            [
                (size, "fwrite", "x" * size, 1, size, stream),
                (size, "fputs", "x" * size, stream),
                (size, "fprintf", stream, f"%0{size}d", 7),
                (1, "fputc", ord("x"), stream),
            ]
        )
        self.script(*words)
        opening.offset = opening.file.size if opening.appends else opening.offset
        self.count(opening, "WRITE", "WRITTEN", size)
        opening.file.size = max(opening.file.size, opening.offset)

    def read(self):
        stream, opening = self.turn("READ")
        size = self.size() + 1
        size, *words = self.random.choice(
            [
                (size, "fread", BUFFER, 1, size, stream),
                (size, "fgets", BUFFER, size + 1, stream),
                (size, "fscanf", stream, f"%{size}s", BUFFER),
                (1, "fgetc", stream),
            ]
        )
        self.script(*words)
        self.count(opening, "READ", "READ", min(size, opening.file.size - opening.offset))
        self.call(opening.offset, "ftell", stream)

    ACTIONS = (open_file, open_file, close, seek, seek, flush) + (write, read) * 5


@pytest.mark.parametrize("kind", [Posix, Stdio])
def test_random_calls(sandbox, kind):
    script = Script()
    models = [kind(script, sandbox.work / f"seed{seed}", seed) for seed in SEEDS]
    for model in models:
        model.play()
    log = script.run(sandbox).log
    for word, result, call in itertools.chain.from_iterable(m.predictions for m in models):
        assert script.result(word) == result, f"the model is wrong about {call}"
    for model in models:
        assert model.predictions and model.files
        for name, file in model.files.items():
            path = model.folder / name
            assert path.stat().st_size == file.size
            record = log.record(kind.MODULE, path)
            expected = {f"{kind.MODULE}_{name}": value for name, value in model.expected(file)}
            assert {name: record[name] for name in expected} == expected, path
