"""Debian's LAMMPS and HPCC, which are built for Open MPI."""

import re
from pathlib import Path

from harness.inputs import MELT, debian_application, need_application
from harness.paths import folded, record, through

HPCC_INPUT = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")

pytestmark = debian_application


def assert_messages_balance(log):
    records = [record for record in log.records("MPI") if record["MPI_CLASS"] == "point-to-point"]
    sent = sum(record["MPI_BYTES_SENT"] for record in records)
    assert sent == sum(record["MPI_BYTES_RECEIVED"] for record in records) > 0
    assert log.total("MPI_UNMEASURED_RECEIVES") == 0


def test_lammps(build, sandbox):
    need_application(build, "lmp", MELT)

    def thermodynamics(job):
        return re.search(r"Step +Temp.*?(?=Loop time)", job.stdout, re.DOTALL)[0]

    job = sandbox.telltale("run", build.mpi_tool("mpiexec"), "-n", 2, "lmp", "-in", MELT)
    bare = sandbox.launch("lmp", "-in", MELT, preload=False)
    assert thermodynamics(job) == thermodynamics(bare)
    for rank in (0, 1):
        assert job.log.record("MPI", "MPI_Send", rank=rank)["MPI_CALLS"] == 1017
        assert job.log.record("MPI", "MPI_Allreduce", rank=rank)["MPI_CALLS"] == 90
    assert job.log.record("MPI", "MPI_Send", rank=0)["MPI_BYTES_SENT"] == 30_074_840
    assert_messages_balance(job.log)
    assert job.log.run["RUN_WRITER"] == "mpiio"
    summary = sandbox.telltale("summary", job.log.path).stdout
    assert "2 ranks" in summary and "MPI_Send" in summary and "log.lammps" in summary


def test_samples_name_the_pair_computation_of_lammps(build, sandbox):
    need_application(build, "lmp", MELT)
    job = record(sandbox, "sample", "lmp", "-in", MELT)
    paths = folded(sandbox, job.log)
    pair = "LAMMPS_NS::PairLJCut::compute"
    assert max(paths, key=paths.get)[-2:] == ("LAMMPS_NS::Verlet::run", pair)
    assert through(paths, pair) > sum(paths.values()) / 2


def test_hpcc(build, sandbox):
    need_application(build, "hpcc", HPCC_INPUT)
    settings = re.sub(r"(?m)^\d+( +Ns)$", r"200\1", HPCC_INPUT.read_text())
    (sandbox.work / "hpccinf.txt").write_text(re.sub(r"(?m)^\d+( +Ps)$", r"1\1", settings))

    def results():
        output = sandbox.work / "hpccoutf.txt"
        pattern = r"(?m)^(Success|HPL_[RAX]norm\w|\w+_Errors|PTRANS_residual|MPIFFT_maxErr)=(.*)"
        found = dict(re.findall(pattern, output.read_text()))
        output.unlink()
        return found

    sandbox.launch("hpcc", preload=False)
    bare = results()
    log = sandbox.launch("hpcc").log
    assert results() == bare
    assert bare["Success"] == "1"
    assert_messages_balance(log)
