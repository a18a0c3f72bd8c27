"""The catalog on logs of real jobs, and on Darshan's public logs (see test_darshan_public.py)."""

import collections
import contextlib
import gzip
from pathlib import Path

import pytest

from harness.archive import Archive
from harness.inputs import DARSHAN_DATA, debian_application, lammps


def try_everything(archive, job_id):
    accounting = archive.sandbox.work / "jobs.txt"
    accounting.write_text(f"JobID|NCPUS|Elapsed\n{job_id}|3|01:00:00\n0|1|01:00:00\n")
    answers = {
        name: archive.rows("--accounting", accounting, name) for name in archive.study_names()
    }
    assert answers["coverage"][0]["percent_of_core_hours"] == 75
    for name, rows in answers.items():
        for column, value in (item for row in rows for item in row.items()):
            # A standard deviation may exceed its mean; the other percentages are parts of a whole.
            if "percent" in column and column != "variation_percent" and value is not None:
                assert -1e-6 <= value <= 100 + 1e-6, (name, column)
    archive.sandbox.telltale("site-report", "--db", archive.db)
    return answers


@pytest.mark.parametrize("second", ["ring", pytest.param("lammps", marks=debian_application)])
def test_real_jobs(build, sandbox, second):
    slurm = {"SLURM_JOB_ID": 41, "SLURM_JOB_CPUS_PER_NODE": 4, "SLURM_JOB_ACCOUNT": "earth"}
    programs = [[build.compile("ring.c")]] * 2
    if second == "lammps":
        programs[1] = lammps(build)
    logs = [sandbox.launch(*program, env=slurm).log for program in programs]
    with contextlib.closing(Archive(sandbox)) as archive:
        archive.ingest()
    archive.expect("SELECT job_id, runs, cores, account FROM jobs", ("41", 2, 4, "earth"))
    answers = try_everything(archive, 41)

    # The catalog has read the digests, and these are the ranks' own records.
    calls, written = collections.Counter(), 0
    for log in logs:
        for line in sandbox.telltale("parse", log.path).stdout.splitlines():
            fields = [*line.split("\t"), *[""] * 7]
            if fields[3] == "MPI_CALLS":
                calls[fields[5]] += int(fields[4])
            if fields[3] in ("POSIX_BYTES_WRITTEN", "STDIO_BYTES_WRITTEN"):
                written += int(fields[4])
    assert calls["MPI_Allreduce"] >= 4
    assert {row["function"]: row["calls"] for row in answers["mpi-functions"]} == calls
    archive.expect("SELECT sum(bytes_written) FROM runs", (written,))
    assert answers["ranks-per-node"][0]["ranks_per_node"] == 2
    assert answers["memory"][0]["peak_rank_gb"] > 0.001


@pytest.mark.reads_logs
@pytest.mark.public_logs
def test_public_darshan_logs(archive):
    count = len(list((DARSHAN_DATA / "logs").glob("*.darshan")))
    # One is what darshan-convert made of another.
    assert archive.ingest(DARSHAN_DATA / "logs").stdout.startswith(
        f"{count - 1} added, 0 replaced, 1 "
    )
    sql = (
        "SELECT log, ranks, uid, job_id, (SELECT total(bytes_written) FROM file_systems"
        " WHERE run = id AND interface = 'POSIX') AS written FROM runs"
    )
    rows, with_mpi = archive.rows(sql), 0
    for row in rows:
        name = Path(row["log"]).stem
        text = gzip.decompress(
            (DARSHAN_DATA / "expected" / f"{name}.base.txt.gz").read_bytes()
        ).decode()
        for key, column in (("nprocs", "ranks"), ("uid", "uid"), ("jobid", "job_id")):
            assert f"\n# {key}: {row[column]}\n" in text
        with_mpi += "\nAPMPI\t" in text
        parts = text.split("\tPOSIX_BYTES_WRITTEN\t")[1:]
        assert row["written"] == pytest.approx(sum(int(part[: part.index("\t")]) for part in parts))
    answers = try_everything(archive, rows[0]["job_id"])
    assert [row["ending"] for row in answers["endings"]] == ["unknown"]
    assert answers["mpi-share"][0]["runs"] == with_mpi > 0
    assert answers["memory"] == answers["thread-levels"] == []
