"""The HW module: straight from perf_event_open, through the real PAPI, and through stand-ins."""

import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness.needs import (
    PERF_HARDWARE,
    absent,
    has_perf_events,
    need_cpus,
    need_header,
    need_perf_events,
)
from harness.workload import run_workload

CPUS = sorted(os.sched_getaffinity(0))
PAGES_IN_20_MIB = (20 << 20) // os.sysconf("SC_PAGE_SIZE")
DEFAULTS = ("HW_CYCLES", "HW_INSTRUCTIONS", "HW_CACHE_MISSES", "HW_BRANCH_MISSES")
THREADS = ("spin=0.1", "ended-thread=0.1", "living-thread=0.1")
WITH_PMU, WITHOUT_PMU = "pmu=-1", f"pmu-error={errno.ENOENT}"


@pytest.fixture(scope="module")
def perf():
    paranoid = Path("/proc/sys/kernel/perf_event_paranoid")
    if not paranoid.exists() or int(paranoid.read_text()) > 2:
        absent("perf events for ordinary users")
    need_perf_events()


@pytest.fixture(scope="module")
def papi_environment(build):
    """What the real PAPI needs in order to count on this processor: mostly nothing."""
    need_header(build, "papi.h")
    probe = build.compile("papi_refusal.c", "-lpapi", mpi=False)
    if "no default PMU" not in subprocess.check_output([probe], text=True):
        return {}
    # The front takes libpfm's name, so it can ask for the real one only by its path.
    real = re.search(r"/\S*/libpfm.so.4", subprocess.check_output(["ldd", probe], text=True))[0]
    shared = ("any_processor.c", "-shared", "-fPIC")
    by_path = build.compile(*shared, f"-Wl,-soname,{real}", mpi=False)
    front = build.compile(*shared, "-Wl,--no-as-needed", by_path, mpi=False, name="libpfm.so.4")
    return {"LD_LIBRARY_PATH": front.parent}


@pytest.fixture
def papi(sandbox, papi_environment):
    sandbox.env.update(papi_environment)


def count(sandbox, events, *steps, env=None, **options):
    env = {"TELLTALE_HW_EVENTS": events, **(env or {})}
    return run_workload(sandbox, *steps, env=env, **options)


def figures(job, rank=0):
    return job.log.record("HW", table="processes", rank=rank)


def events(job, rank=0):
    return job.log.record("HW", table="events", rank=rank)


def notes(job):
    return "\n".join(note for note in job.log.notes if note.startswith("HW: "))


def is_clock(nanoseconds, seconds):
    """The task clock also runs while a hypervisor has taken the CPU, so it may be well ahead."""
    return seconds * 0.95 <= nanoseconds / 1e9 <= seconds * 1.25 + 0.03


def test_perf_covers_running_and_ended_threads(sandbox, perf):
    steps = ("unprivileged", "init", *THREADS, "touch=20", "report-papi")
    job = count(sandbox, "task-clock, page-faults task-clock", *steps)
    record = events(job)
    assert job.reports[0]["cpu_time"] > 0.3
    assert is_clock(record["task-clock"], job.reports[0]["cpu_time"])
    assert PAGES_IN_20_MIB <= record["page-faults"] < PAGES_IN_20_MIB + 1000
    assert not record.estimated
    assert not job.reports[0]["papi_loaded"]


def test_a_busy_thread_from_before_the_run_is_noted(sandbox, perf):
    job = count(sandbox, "task-clock", "held-thread=0.2", "init", "release", "spin=0.05")
    assert is_clock(figures(job)["HW_F_CPU_TIME"] * 1e9, job.reports[0]["cpu_time"] - 0.2)
    assert "threads that started before the run" in notes(job)


def test_real_cycles_and_instructions(sandbox, perf, papi):
    job = count(sandbox, "PAPI_TOT_INS", "init", *THREADS)
    record = figures(job)
    if not has_perf_events(PERF_HARDWARE):
        assert record["HW_CYCLES"] is None and "no PMU" in notes(job)
        absent("a PMU")
    assert 0.3 * 2e8 < record["HW_CYCLES"] < job.reports[0]["cpu_time"] * 7e9
    assert 0.05 < record["HW_INSTRUCTIONS"] / record["HW_CYCLES"] < 10
    if events(job)["PAPI_TOT_INS"] is None:  # PAPI has no presets for a processor newer than itself
        assert "PAPI_TOT_INS is unavailable" in notes(job)
    else:
        assert events(job)["PAPI_TOT_INS"] == pytest.approx(record["HW_INSTRUCTIONS"], rel=0.2)


def test_default_events_and_papi_follow_threads(sandbox, perf, papi):
    job = count(sandbox, "perf::CYCLES", WITH_PMU, "init", *THREADS, "touch=20", "inspect")
    record, reported = figures(job), job.reports[0]
    for nanoseconds in (record["HW_CYCLES"], record["HW_F_CPU_TIME"] * 1e9):
        assert is_clock(nanoseconds, reported["cpu_time"])
    assert is_clock(events(job)["perf::CYCLES"], reported["cpu_time"])
    assert PAGES_IN_20_MIB <= record["HW_CACHE_MISSES"] < PAGES_IN_20_MIB + 3000
    assert (record["HW_FLOPS"], record["HW_MAIN_THREAD_ONLY"]) == (None, 0)
    assert (record.estimated, events(job).estimated, notes(job)) == ([], [], "")
    assert (reported["events"], reported["inheritable"]) == (5, 0)
    assert reported["lowest_event"] > reported["next_descriptor"]


def test_events_that_count_part_of_the_time_are_scaled_estimates(sandbox, perf, papi):
    need_cpus(2)
    first, second = CPUS[:2]
    steps = (f"pmu={first}", "init", f"bind={first}", "spin=0.1", f"bind={second}", "spin=0.2")
    job = count(sandbox, "perf::CYCLES,task-clock", *steps)
    assert is_clock(figures(job)["HW_CYCLES"], job.reports[0]["cpu_time"])
    assert is_clock(events(job)["perf::CYCLES"], job.reports[0]["cpu_time"])
    assert set(DEFAULTS) <= set(figures(job).estimated)
    assert events(job).estimated == ["perf::CYCLES"]


def test_an_event_that_never_had_a_register_is_not_zero(sandbox, perf, papi):
    need_cpus(2)
    job = count(sandbox, "perf::CYCLES", f"pmu={CPUS[0]}", f"bind={CPUS[1]}", "init")
    assert (figures(job)["HW_CYCLES"], events(job)["perf::CYCLES"]) == (None, None)
    assert "perf::CYCLES is unavailable: it never had a register" in notes(job)


def test_papi_without_a_pmu_counts_the_rest_and_says_what_it_cannot(sandbox, perf, papi):
    names = "PAPI_TOT_CYCLES,perf::TASK-CLOCK,perf::CYCLES,nosuch:::event,bad\x01name," + "x" * 200
    job = count(sandbox, names, WITHOUT_PMU, "init", "spin=0.1", "ended-thread=0.2")
    record = events(job)
    assert is_clock(record["perf::TASK-CLOCK"], job.reports[0]["cpu_time"] - 0.2)
    assert figures(job)["HW_MAIN_THREAD_ONLY"] == 1
    assert "main thread's alone" in notes(job)
    assert (record["PAPI_TOT_CYCLES"], record["perf::CYCLES"]) == (None, None)
    assert "PAPI_TOT_CYCLES is unavailable: PAPI knows no such event" in notes(job)
    assert "nosuch:::event is unavailable: PAPI knows no such event" in notes(job)
    assert "perf::CYCLES is unavailable: PAPI knows it but cannot count it" in notes(job)
    assert notes(job).count("a name has at most 127 characters") == 2


@pytest.mark.parametrize(
    ("error", "reasons"),
    [(errno.ENOENT, ["no PMU"]), (errno.EACCES, ["perf_event_paranoid is", "security policy"])],
)
def test_without_counters_groups_do_not_load_papi(sandbox, error, reasons):
    job = count(sandbox, "flops,memory", f"pmu-error={error}", "init", "report-papi")
    assert [figures(job)[name] for name in (*DEFAULTS, "HW_FLOPS")] == [None] * 5
    assert "flops is unavailable" in notes(job)
    assert any(reason in notes(job) for reason in reasons)
    assert not job.reports[0]["papi_loaded"]


def test_more_events_than_the_limit(sandbox):
    names = ",".join(f"event{index}" for index in range(600))
    job = count(sandbox, names, WITHOUT_PMU, "init", env={"TELLTALE_PAPI_LIBRARY": "/nonexistent"})
    assert list(events(job))[:-1] == names.split(",")[:512]
    assert "only the first 512 events are counted" in notes(job)


def stand_in_papi(build, major, minor):
    release = f"-DRELEASE={major << 24 | minor << 16}"
    flags = ("-shared", "-fPIC", release)
    return {"TELLTALE_PAPI_LIBRARY": build.compile("stand_in_papi.c", *flags, mpi=False)}


def test_groups_and_node_events_with_another_version_of_papi(build, sandbox, perf, papi):
    controller = "skx_unc_imc0::UNC_M_CAS_COUNT:ALL:cpu=0"
    names = f"flops,memory,gpu,nvml:::*:power,{controller}"
    steps = (WITH_PMU, "make-keys", "init", "check-keys", "check-environment=ours", "spin=0.05")
    env = stand_in_papi(build, 6, 0) | {"WORKLOAD_VARIABLE": "ours"}
    job = count(sandbox, names, *steps, ranks=2, env=env)
    line = int(subprocess.check_output(["getconf", "LEVEL1_DCACHE_LINESIZE"]))
    for rank in (0, 1):
        record = figures(job, rank)
        assert (record["HW_FLOPS"], record["HW_MEMORY_BYTES"]) == (5000, 1000 * line)
        assert record.estimated == ["HW_MEMORY_BYTES"]
        counted = {"PAPI_FP_OPS": 5000, "PAPI_L1_DCM": 30000, "PAPI_L3_TCM": 1000}
        assert events(job, rank) == counted | {"HW_EVENTS_MULTIPLEXED": 0}

    node = job.log.record("HW", table="nodes")
    assert (node["HW_GPUS"], node["HW_NODE_MEMORY_BYTES"]) == (2, 200 * 64)
    assert node["HW_F_GPU_ENERGY"] == pytest.approx(7 + 1.5)
    assert node["HW_F_GPU_BUSY_TIME"] == pytest.approx(node["HW_F_NODE_TIME"], abs=0.04)
    node_events = job.log.record("HW", table="node_events")
    assert node_events["nvml:::H100:device_1:power"] == pytest.approx(100000)
    assert node_events["nvml:::H100:device_0:total_energy_consumption"] == 7000
    assert (node_events[controller], notes(job)) == (200, "")


def test_devices_are_last_read_before_their_libraries_end(build, sandbox, papi):
    env = stand_in_papi(build, 6, 0) | {"TELLTALE_HW_EVENTS": "gpu"}
    node = sandbox.telltale("run", "true", env=env).log.record("HW", table="nodes")
    assert node["HW_F_GPU_ENERGY"] == pytest.approx(7 + 1.5)


@pytest.mark.parametrize(
    ("library", "reason"),
    [
        ("/nonexistent/libpapi.so", "PAPI could not be loaded (/nonexistent/libpapi.so"),
        ("libz.so.1", "the PAPI library lacks PAPI_library_init"),
        (None, "PAPI's version is not 5, 6 or 7"),
    ],
)
def test_no_usable_papi(build, sandbox, request, perf, library, reason):
    env = {"TELLTALE_PAPI_LIBRARY": library}
    if not library:
        request.getfixturevalue("papi")
        env = stand_in_papi(build, 9, 0)
    job = count(sandbox, "PAPI_TOT_INS,gpu,task-clock", "init", env=env)
    assert events(job)["PAPI_TOT_INS"] is None
    assert events(job)["task-clock"] > 0
    assert f"PAPI_TOT_INS is unavailable: {reason}" in notes(job)
    assert f"gpu is unavailable: {reason}" in notes(job)


def test_the_log_says_why_papi_has_switched_a_component_off(sandbox, perf, papi):
    """With only a PMU that is no processor's, libpfm is as it is on a processor newer than it."""
    env = {"LIBPFM_FORCE_PMU": "perf", "LD_LIBRARY_PATH": None}
    job = count(sandbox, "perf::TASK-CLOCK,task-clock", "init", "spin=0.05", env=env)
    reason = "PAPI has switched its perf_event component off (Error libpfm4 no default PMU found)"
    assert f"perf::TASK-CLOCK is unavailable: {reason}" in notes(job)
    assert is_clock(events(job)["task-clock"], job.reports[0]["cpu_time"])


@pytest.mark.parametrize("flag", ["-lpapi", "-DLATE"])
def test_a_program_that_uses_papi_works_as_without_telltale(build, sandbox, perf, papi, flag):
    program = build.compile("papi_user.c", flag)
    alone = sandbox.launch(program, ranks=1, preload=False)
    job = sandbox.launch(program, ranks=1, env={"TELLTALE_HW_EVENTS": "perf::TASK-CLOCK"})
    assert alone.stdout.count("start 0\nstop 0\nhundreds of faults 10\n") == 2
    assert (job.stdout, job.stderr) == (alone.stdout, alone.stderr)
    assert "gave way to PAPI" in notes(job)
    assert figures(job)["HW_CYCLES"] is None


@pytest.mark.parametrize("case", ["before", "after", "after rival"])
def test_timers_and_signals_stay_the_programs(build, sandbox, perf, papi, case):
    command = (build.compile("profiling_timer.c"), *case.split())
    alone = sandbox.launch(*command, ranks=1, preload=False)
    job = sandbox.launch(*command, ranks=1, env={"TELLTALE_HW_EVENTS": "perf::TASK-CLOCK"})
    assert "finalized: ticking" in alone.stdout
    assert job.stdout == alone.stdout
    if "rival" in case:
        assert "gave way to PAPI" in notes(job)
    else:
        assert events(job)["perf::TASK-CLOCK"] > 0


def test_the_program_may_reuse_our_descriptors(sandbox, perf, papi):
    (sandbox.work / "data").write_bytes(bytes(4096))
    job = count(sandbox, "task-clock,perf::TASK-CLOCK", "init", "reuse=data")
    assert job.reports[0]["reused"] >= 2
    assert (events(job)["task-clock"], events(job)["perf::TASK-CLOCK"]) == (None, None)
    assert "closed the descriptors of perf events" in notes(job)
    assert "closed PAPI's descriptors" in notes(job)


def test_a_child_does_not_stop_its_parents_counters(sandbox, perf, papi):
    job = count(sandbox, "task-clock,perf::TASK-CLOCK", "init", "child=0", "spin=0.1")
    for name in ("task-clock", "perf::TASK-CLOCK"):
        assert is_clock(events(job)[name], job.reports[0]["cpu_time"])


def test_a_parent_does_not_repeat_its_recorded_children(build, sandbox, papi):
    env = stand_in_papi(build, 6, 0) | {"TELLTALE_HW_EVENTS": "PAPI_FP_OPS"}
    script = "import subprocess, sys; subprocess.run([sys.executable, '-c', ''])"
    job = sandbox.telltale("run", sys.executable, "-c", script, env=env)
    assert [events(job, rank)["PAPI_FP_OPS"] for rank in (0, 1)] == [None, 5000]
    assert "would repeat those of its children" in notes(job)
