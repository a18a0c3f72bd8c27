"""Large runs, and small files that claim to be large logs."""

import struct
import zlib

import pytest

from harness import SOURCE
from harness.sandbox import memory_cap

MIB = 1 << 20


@pytest.mark.thorough
def test_128_real_ranks(build, sandbox):
    env = {"TELLTALE_WRITER": "mpiio", "TELLTALE_RANKS_PER_WRITER": 32}
    job = sandbox.launch(build.compile("ring.c"), ranks=128, env=env, timeout=900)
    assert (job.stdout, job.stderr) == (f"128 ranks add up to {128 * 127 // 2}\n", "")
    assert (job.log.run["RUN_PROCESSES"], job.log.run["RUN_WRITER"]) == (128, "mpiio")
    passed = {r.rank: r["MPI_BYTES_RECEIVED"] for r in job.log.records("MPI", "MPI_Sendrecv")}
    assert passed == dict.fromkeys(range(128), 1000)
    assert job.log.digest("MPI")["MPI_CALLS"] == 128 * 11
    sandbox.telltale("verify", job.log.path)


def test_simulated_ranks(build, sandbox, one_library):
    """The benchmark fails on wrong totals, and on a command that needs over 256 MB."""
    benchmark = SOURCE / "maint/bench/scale.py"
    job = sandbox.run(benchmark, build.folder, "777x3", "--mpicc", build.mpicc)
    assert "777 ranks, 2331 files" in job.stdout


def checksummed(header):
    return header + struct.pack("<I", zlib.crc32(header))


def digest_of_zeros(actual, stated, blocks):
    """The bytes of a log whose checksums all hold."""
    packer = zlib.compressobj()
    stored = b"".join(packer.compress(bytes(MIB)) for _ in range(actual)) + packer.flush()
    fields = (b"\x89TTB", 1, 1, 0, len(stored), stated * MIB, zlib.crc32(stored))
    digest = (checksummed(struct.pack("<4sHHQIII", *fields)) + stored) * blocks
    size = 32 + len(digest)
    return checksummed(struct.pack("<8sHHQQ", b"\x89TELL\r\n\x1a", 1, 0, size, size)) + digest


@pytest.mark.reads_logs
@pytest.mark.parametrize(
    ("actual", "stated", "blocks", "refusal"),
    [
        (100, 100, 1, "over the limit of 32 MiB"),
        (200, 1, 1, "does not expand to its stated size"),
        (32, 32, 300, "digest is over the limit of 192 MiB"),
    ],
)
def test_a_decompression_bomb_is_refused(sandbox, actual, stated, blocks, refusal):
    path = sandbox.work / "bomb.telltale"
    path.write_bytes(digest_of_zeros(actual, stated, blocks))
    assert refusal in sandbox.telltale("verify", path, status=1, **memory_cap(128)).stderr
