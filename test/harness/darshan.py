"""Writing Darshan logs, and the lines that darshan-parser would print for them.

This follows the description of the format, and shares nothing with the C code that it tests.
"""

import bz2
import itertools
import re
import struct
import zlib

MAGIC = 6567223
START = 1700000000

SLOTS = {
    "3.00": "POSIX MPI-IO H5F PNETCDF_FILE BG/Q LUSTRE STDIO DXT_POSIX DXT_MPIIO MDHIM",
    "3.20": "POSIX MPI-IO H5F H5D PNETCDF_FILE BG/Q LUSTRE STDIO DXT_POSIX DXT_MPIIO MDHIM APXC "
    "APMPI HEATMAP",
    "3.41": "POSIX MPI-IO H5F H5D PNETCDF_FILE PNETCDF_VAR BG/Q LUSTRE STDIO DXT_POSIX DXT_MPIIO "
    "MDHIM APXC APMPI HEATMAP DFS DAOS",
}
SLOTS.update({"3.10": SLOTS["3.00"], "3.21": SLOTS["3.20"]})
CODECS = {"zlib": zlib.compress, "bzip2": bz2.compress, "none": bytes}
HEATMAP_IDS = {
    "POSIX": 16592106915301738621,
    "MPIIO": 3668870418325792824,
    "STDIO": 3989511027826779520,
}

FAMILIES = {
    "sizes": "MAX_{READ,WRITE}_TIME_SIZE SIZE_{READ,WRITE}_@",
    "aggsizes": "MAX_{READ,WRITE}_TIME_SIZE SIZE_{READ,WRITE}_AGG_@",
    "common": "ACCESS{1,2,3,4}_ACCESS ACCESS{1,2,3,4}_COUNT",
    "shapes": "ACCESS{1,2,3,4}_{ACCESS,LENGTH_D1,LENGTH_D2,LENGTH_D3,LENGTH_D4,LENGTH_D5,"
    "STRIDE_D1,STRIDE_D2,STRIDE_D3,STRIDE_D4,STRIDE_D5} ACCESS{1,2,3,4}_COUNT",
    "ranks": "{FASTEST,SLOWEST}_RANK{,_BYTES}",
    "moved": "BYTES_{READ,WRITTEN}",
    "times": "{OPEN,READ,WRITE,CLOSE}_START_TIMESTAMP {OPEN,READ,WRITE,CLOSE}_END_TIMESTAMP "
    "{READ,WRITE,META}_TIME MAX_{READ,WRITE}_TIME {FASTEST,SLOWEST}_RANK_TIME",
    "variances": "VARIANCE_RANK_{TIME,BYTES}",
}
BINS = "{0_100,100_1K,1K_10K,10K_100K,100K_1M,1M_4M,4M_10M,10M_100M,100M_1G,1G_PLUS}"


def expand(text):
    """The words of a text, with families and braces expanded."""
    text = " ".join(FAMILIES.get(word, word) for word in text.split()).replace("@", BINS)
    choices = ([part.split(",") for part in re.split("[{}]", word)] for word in text.split())
    return ["".join(parts) for word in choices for parts in itertools.product(*word)]


# The prefix, the integers and the floats of each module's newest version.
LAYOUTS = {
    "POSIX": (
        "POSIX_",
        "OPENS FILENOS DUPS READS WRITES SEEKS STATS MMAPS FSYNCS FDSYNCS RENAME_{SOURCES,TARGETS} "
        "RENAMED_FROM MODE moved MAX_BYTE_{READ,WRITTEN} {CONSEC,SEQ}_{READS,WRITES} RW_SWITCHES "
        "{MEM,FILE}_{NOT_ALIGNED,ALIGNMENT} sizes STRIDE{1,2,3,4}_STRIDE STRIDE{1,2,3,4}_COUNT "
        "common ranks",
        "times variances",
    ),
    "MPI-IO": (
        "MPIIO_",
        "{INDEP,COLL}_OPENS {INDEP,COLL,SPLIT,NB}_{READS,WRITES} SYNCS HINTS VIEWS MODE moved "
        "RW_SWITCHES aggsizes common ranks",
        "times variances",
    ),
    "STDIO": (
        "STDIO_",
        "OPENS FDOPENS READS WRITES SEEKS FLUSHES BYTES_{WRITTEN,READ} MAX_BYTE_{READ,WRITTEN} "
        "ranks",
        "{META,WRITE,READ}_TIME {OPEN,CLOSE,WRITE,READ}_START_TIMESTAMP "
        "{OPEN,CLOSE,WRITE,READ}_END_TIMESTAMP {FASTEST,SLOWEST}_RANK_TIME variances",
    ),
    "H5F": (
        "H5F_",
        "OPENS FLUSHES USE_MPIIO",
        "{OPEN,CLOSE}_START_TIMESTAMP {OPEN,CLOSE}_END_TIMESTAMP META_TIME",
    ),
    "H5D": (
        "H5D_",
        "FILE_REC_ID OPENS READS WRITES FLUSHES moved RW_SWITCHES "
        "{REGULAR,IRREGULAR}_HYPERSLAB_SELECTS POINT_SELECTS aggsizes shapes "
        "DATASPACE_{NDIMS,NPOINTS} DATATYPE_SIZE CHUNK_SIZE_D{1,2,3,4,5} USE_MPIIO_COLLECTIVE "
        "USE_DEPRECATED ranks",
        "times variances",
    ),
    "PNETCDF_FILE": (
        "PNETCDF_FILE_",
        "CREATES OPENS REDEFS {INDEP,COLL}_WAITS SYNCS moved WAIT_FAILURES",
        "{OPEN,CLOSE,WAIT}_START_TIMESTAMP {OPEN,CLOSE,WAIT}_END_TIMESTAMP {META,WAIT}_TIME",
    ),
    "PNETCDF_VAR": (
        "PNETCDF_VAR_",
        "FILE_REC_ID OPENS {INDEP,COLL,NB}_{READS,WRITES} moved RW_SWITCHES "
        "{PUT,GET}_VAR{,1,A,S,M,N,D} {IPUT,IGET,BPUT}_VAR{,1,A,S,M,N} aggsizes shapes NDIMS "
        "NPOINTS DATATYPE_SIZE IS_RECORD_VAR ranks",
        "times variances",
    ),
    "BG/Q": (
        "BGQ_",
        "CSJOBID NNODES RANKSPERNODE DDRPERNODE {I,A,B,C,D,E}NODES TORUSENABLED",
        "TIMESTAMP",
    ),
    "DFS": (
        "DFS_",
        "OPENS GLOBAL_OPENS LOOKUPS DUPS READS READXS WRITES WRITEXS NB_{READS,WRITES} GET_SIZES "
        "PUNCHES REMOVES STATS moved RW_SWITCHES sizes common CHUNK_SIZE ranks",
        "times",
    ),
    "DAOS": (
        "DAOS_",
        "OBJ_{OPENS,FETCHES,UPDATES,PUNCHES} OBJ_{DKEY,AKEY}_PUNCHES OBJ_{DKEY,AKEY,RECX}_LISTS "
        "ARRAY_{OPENS,READS,WRITES,GET_SIZES,SET_SIZES,STATS,PUNCHES,DESTROYS} "
        "KV_{OPENS,GETS,PUTS,REMOVES,LISTS,DESTROYS} NB_OPS moved RW_SWITCHES sizes common "
        "OBJ_OTYPE ARRAY_{CELL,CHUNK}_SIZE ranks",
        "times",
    ),
}

POSIX_3 = "FILENOS DUPS RENAME_{SOURCES,TARGETS} RENAMED_FROM"
H5F_2 = "FLUSHES USE_MPIIO F_META_TIME"
PNETCDF_2 = (
    "CREATES REDEFS {INDEP,COLL}_WAITS SYNCS moved WAIT_FAILURES F_WAIT_{START,END}_TIMESTAMP "
    "F_{META,WAIT}_TIME"
)
STAMPS = " F_{CLOSE_START,OPEN_END}_TIMESTAMP"

# For each version of a module: the size of a record, and the counters that it lacks.
VERSIONS = {
    ("POSIX", 4): (704, ""),
    ("POSIX", 3): (664, POSIX_3),
    ("POSIX", 2): (648, POSIX_3 + STAMPS),
    ("POSIX", 1): (680, POSIX_3 + STAMPS),
    ("MPI-IO", 3): (560, ""),
    ("MPI-IO", 2): (544, STAMPS),
    ("MPI-IO", 1): (544, STAMPS),
    ("STDIO", 2): (248, ""),
    ("STDIO", 1): (240, "FDOPENS"),
    ("H5F", 3): (80, ""),
    ("H5F", 2): (56, H5F_2),
    ("H5F", 1): (40, H5F_2 + STAMPS),
    ("H5D", 2): (912, ""),
    ("H5D", 1): (904, "FILE_REC_ID"),
    ("PNETCDF_FILE", 3): (152, ""),
    ("PNETCDF_FILE", 2): (64, PNETCDF_2),
    ("PNETCDF_FILE", 1): (48, PNETCDF_2 + STAMPS),
    ("PNETCDF_VAR", 1): (1120, ""),
    ("BG/Q", 2): (112, ""),
    ("BG/Q", 1): (120, ""),
    ("DFS", 1): (584, ""),
    ("DAOS", 1): (696, ""),
}
NEWEST = {module: max(v for m, v in VERSIONS if m == module) for module in LAYOUTS}
COUNTERS = {
    module: expand(integers) + ["F_" + name for name in expand(floats)]
    for module, (_, integers, floats) in LAYOUTS.items()
}
IDS = ("RENAMED_FROM", "FILE_REC_ID")

BLOCKING = expand(
    "BCAST {GATHER,SCATTER}{,V} {,EX}SCAN ALLGATHER{,V} {,ALL}REDUCE REDUCE_SCATTER ALLTOALL{,V,W}"
)
# Each group of operations, and whether they have sizes.
OPERATIONS = (
    (expand("{,S,R,B}SEND RECV SENDRECV{,_REPLACE} I{,S,R,B}SEND IRECV"), True),
    (expand("{,I}PROBE {TEST,WAIT}{,ANY,ALL,SOME} {,I}BARRIER"), False),
    (BLOCKING + ["I" + name for name in BLOCKING] + expand("PUT GET {,GET_}ACCUMULATE"), True),
    (
        expand(
            "FETCH_AND_OP COMPARE_AND_SWAP WIN_{FENCE,START,COMPLETE,POST,WAIT,TEST,LOCK,UNLOCK,"
            "UNLOCK_ALL} WIN_FLUSH{,_LOCAL}{,_ALL} WIN_SYNC"
        ),
        False,
    ),
)
SIZED = expand("CALL_COUNT TOTAL_BYTES MSG_SIZE_AGG_{0_256,256_1K,1K_8K,8K_256K,256K_1M,1M_PLUS}")
APMPI_INTEGERS = [
    f"MPI_{name}_{what}"
    for names, sized in OPERATIONS
    for name in names
    for what in (SIZED if sized else SIZED[:1])
]
APMPI_FLOATS = [
    *(f"MPI_{n}_{t}_TIME" for ns, _ in OPERATIONS for n in ns for t in ("TOTAL", "MIN", "MAX")),
    *(f"MPI_{name}_TOTAL_SYNC_TIME" for name in ["BARRIER", *BLOCKING]),
    *("MPI_TOTAL_COMM_TIME", "MPI_TOTAL_COMM_SYNC_TIME"),
]


def distinct(module):
    """A different value for each counter, so that a reader that is off by one fails."""
    numbered = enumerate(COUNTERS[module], 2)
    return {name: i + 1 / 64 if name.startswith("F_") else i for i, name in numbered}


def data_lines(text):
    return [line for line in text.split("\n") if "\t" in line and not line.startswith("#")]


def regions(data):
    """The expanded regions of a little-endian log of format 3.41: "job", "names" and by module."""
    extents = list(struct.iter_unpack("<QQ", data[32 : 48 + 64 * 16]))
    labels = ["job", "names", "NULL", *SLOTS["3.41"].split()]
    expanders = (zlib.decompressobj, bz2.BZ2Decompressor)
    found = {}
    for label, (offset, length) in zip(labels, [(1328, extents[0][0] - 1328), *extents]):
        stored = data[offset : offset + length]
        while stored and data[16] < len(expanders):
            expander = expanders[data[16]]()
            found[label] = found.get(label, b"") + expander.decompress(stored)
            assert expander.eof
            stored = expander.unused_data
        if stored:
            found[label] = stored
    return found


def inspector(build):
    """programs/inspect_log.c, linked with the installed reader library."""
    flags = [f"-I{build.prefix}/include", f"-L{build.libdir}", f"-Wl,-rpath,{build.libdir}"]
    return build.compile("inspect_log.c", *flags, "-ltelltale-log", mpi=False)


class DarshanLog:
    """Add records, then `write`. `lines` gives the data lines that they should be printed as."""

    def __init__(self, version="3.41", order="<", codec="zlib", ranks=4):
        self.version, self.order, self.codec, self.ranks = version, order, codec, ranks
        self.uid, self.job_id = 1234, 98765
        self.command = "/apps/bin/simulate --steps 10"
        self.metadata = "lib_ver=3.4.7\nh=a=b;c=d\n"
        self.mounts = [("ext4", "/"), ("lustre", "/scratch")]
        self.names = []  # pairs of an id and a name
        self.streams = {}  # by module or slot: the bytes of each compressed stream
        self.versions = {}
        self.partial = set()
        self._ids = {}
        self._lines = {}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def slot(self, module):
        return module if isinstance(module, int) else SLOTS[self.version].split().index(module) + 1

    def id(self, name, wanted=None):
        if name not in self._ids:
            self._ids[name] = wanted or 2**64 - 1 - 7919 * len(self._ids)
            self.names.append((self._ids[name], name))
        return self._ids[name]

    def add(self, module, version, name, rank, body, printed=(), place=None):
        self.versions[module] = version
        self.streams.setdefault(module, []).append(self.pack("Qq", self.id(name), rank) + body)
        mounts = sorted(self.mounts, key=lambda mount: -len(mount[1]))
        found = next(((p, t) for t, p in mounts if name.startswith(p)), ("UNKNOWN", "UNKNOWN"))
        start, end = f"{module}\t{rank}\t{self.id(name)}", "\t".join(place or (name, *found))
        for counter, value in printed:
            text = f"{value:f}" if isinstance(value, float) else value
            self._lines.setdefault(module, []).append(f"{start}\t{counter}\t{text}\t{end}")

    def lines(self, *modules):
        chosen = sorted(modules or self._lines, key=self.slot)
        return [line for module in chosen for line in self._lines[module]]

    def file(self, module, name, rank=0, version=None, fopens=0, **values):
        """A fixed-size record. Counters are named without the prefix, and are 0 unless given."""
        version = version or NEWEST[module]
        size, absent = VERSIONS[module, version]
        absent, body, printed = expand(absent), b"", []
        if (module, version) == ("BG/Q", 1):
            body += b"\xaa" * 8
        for counter in COUNTERS[module]:
            kind = float if counter.startswith("F_") else int
            value = kind(values.get(counter, 0))
            if counter in absent:
                value = kind(0 if counter in IDS else -1)
            elif module == "PNETCDF_FILE" and version < 3 and counter == "OPENS":
                body += self.pack("qq", value - 1, 1)
            else:
                body += self.pack("d" if kind is float else "Q" if counter in IDS else "q", value)
            if (module, version, counter) == ("POSIX", 1, "MMAPS"):
                body += self.pack("4q", fopens, 71, 72, 73)
            printed.append((LAYOUTS[module][0] + counter, value))
        printed.sort(key=lambda line: line[0].endswith("FILE_REC_ID"))
        place = None
        if module in ("DFS", "DAOS"):
            body += bytes(range(32)) + (self.pack("QQ", 2**63, 7) if module == "DAOS" else b"")
            uuids = "00010203-0405-0607-0809-0a0b0c0d0e0f:10111213-1415-1617-1819-1a1b1c1d1e1f"
            place = (f"{2**63}.7" if module == "DAOS" else name, uuids, "N/A")
        assert 16 + len(body) == size
        self.add(module, version, name, rank, body, () if fopens else printed, place)

    def heatmap(self, layer, rank, width, read, written):
        self.id(f"heatmap:{layer}", HEATMAP_IDS[layer])
        body = self.pack(f"dq16s{2 * len(read)}q", width, len(read), b"\xaa" * 16, *written, *read)
        printed = [("HEATMAP_F_BIN_WIDTH_SECONDS", width)]
        printed += [(f"HEATMAP_READ_BIN_{i}", value) for i, value in enumerate(read)]
        printed += [(f"HEATMAP_WRITE_BIN_{i}", value) for i, value in enumerate(written)]
        self.add("HEATMAP", 1, f"heatmap:{layer}", rank, body, printed)

    def apmpi(self, ranks, sync=False):
        """The whole module, from each rank's host and counters."""

        def add(name, rank, body, printed):
            shown = [line for line in printed if sync or "SYNC_TIME" not in line[0]]
            self.add("APMPI", 1, name, rank, body, shown, ("", "", ""))

        variances = {"MPI_TOTAL_COMM_TIME_VARIANCE": 0.5, "MPI_TOTAL_COMM_SYNC_TIME_VARIANCE": 2.5}
        header = self.pack("qI4sdd", 0x41504D5049, sync, b"\xaa" * 4, *variances.values())
        self.id("darshan-apmpi-header", 7713204788897956166)
        self.id("APMPI", 2250748219237254214)
        add("darshan-apmpi-header", 0, header, variances.items())
        for rank, (host, values) in enumerate(ranks):
            printed = {name: values.get(name, 0) for name in APMPI_INTEGERS}
            printed.update({name: float(values.get(name, 0)) for name in APMPI_FLOATS})
            body = self.pack("396Q240d128s", *printed.values(), host.encode())
            add("APMPI", rank, body, [("MPI_PROCESSOR_NAME", host), *printed.items()])

    def trace(self, module, version, name, rank, writes, reads, host="node7"):
        """Segments are tuples of offset, length, start and end."""
        threads = version == {"DXT_POSIX": 2, "DXT_MPIIO": 3}[module]
        body = self.pack("q64sqq", 0, host.encode(), len(writes), len(reads))
        for segment in [*writes, *reads]:
            body += self.pack("qqdd", *segment) + (self.pack("Q", 4711) if threads else b"")
        self.add(module, version, name, rank, body)

    def job(self):
        wide = self.version == "3.41"
        times = (START, 250000000, START + 60, 750000000) if wide else (START, START + 60)
        numbers = self.pack(f"{len(times) + 3}q", self.uid, *times, self.ranks, self.job_id)
        text = self.command + "".join(f"\n{kind}\t{path}" for kind, path in self.mounts)
        return numbers + self.metadata.encode().ljust(1024, b"\0") + text.encode() + b"\0"

    def name_entry(self, number, name):
        text = name.encode(errors="surrogateescape")
        if self.version == "3.00":
            return self.pack("QI", number, len(text)) + text
        return self.pack("Q", number) + text + b"\0"

    def bytes(self, **stored):
        """The file. `stored` replaces the stored bytes of "job", "names" or a module."""
        compress = CODECS[self.codec]
        wide = self.version == "3.41"
        slots, size = (64, 1328) if wide else (16, 360)
        body = stored.get("job") or compress(self.job())
        names = b"".join(self.name_entry(*entry) for entry in self.names)
        names = stored.get("names") or (names and compress(names))
        name_extent = (size + len(body), len(names))
        body += names
        extents, versions = [0] * 2 * slots, [0] * slots
        for module in sorted(self.streams, key=self.slot):
            region = stored.get(module) or b"".join(map(compress, self.streams[module]))
            slot = self.slot(module)
            extents[2 * slot : 2 * slot + 2] = size + len(body), len(region)
            versions[slot] = self.versions[module]
            body += region
        partial = sum(1 << self.slot(module) for module in self.partial)
        codec = list(CODECS).index(self.codec)
        header = self.pack("8sqB", self.version.encode(), MAGIC, codec)
        header += self.pack("7xQ" if wide else "3xI", partial)
        return (
            header
            + self.pack(f"{2 * slots + 2}Q{slots}I", *name_extent, *extents, *versions)
            + body
        )

    def write(self, path, **stored):
        path.write_bytes(self.bytes(**stored))
        return path


def lustre_component(log, size, count, pattern=0, flags=0, pool=""):
    return log.pack("7q16s", size, count, pattern, flags, 0, -1, 0, pool.encode())


def sample(**options):
    """A log with every module of format 3.41."""
    log = DarshanLog(**options)
    for module in LAYOUTS:
        for rank, name in ((-1, "/scratch/shared.h5"), (0, "/home/ann/in"), (2, "/home/ann/out")):
            log.file(module, name, rank, **distinct(module))
    busy = {name: i for i, name in enumerate(APMPI_INTEGERS + APMPI_FLOATS, 1)}
    log.apmpi([(f"node{rank // 3}", busy) for rank in range(4)], sync=True)
    for rank in (0, 3):
        log.heatmap("POSIX", rank, 0.4, [1, 2, 3], [40, 50, rank])
    log.trace("DXT_POSIX", 1, "/home/ann/in", 0, [(0, 5, 0.5, 1.0)], [(5, 6, 2.0, 2.5)] * 2)
    log.trace("DXT_MPIIO", 2, "/scratch/shared.h5", 1, [], [(7, 8, 3.0, 3.5)])
    layout = lustre_component(log, 65536, 1, 2, 0b10001, "flash") + lustre_component(log, 4096, 2)
    log.add("LUSTRE", 2, "/scratch/shared.h5", -1, log.pack("qq144s3q", 2, 3, layout, 9, 11, 10))
    return log
