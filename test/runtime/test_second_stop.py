"""A module's `stop` hook brings its records up to date, and the measurement goes on."""

import pytest

from harness.needs import need_perf_events
from harness.paths import record
from harness.workload import below, write_trees

PAGES, BLOCK = 3000, 12345  # in each half of second_stop.c


@pytest.fixture(scope="module")
def program(build):
    return build.compile("second_stop.c", f"-I{build.prefix}/include")


def seconds(job):
    """What the two halves took together, by the clock and on the CPU."""
    return map(float, job.stdout.split())


def test_ports(program, sandbox):
    files = {"tx_bytes": (100, 130, 200), "rx_bytes": (100, "", 500), "tx_packets": ("", 5, 9)}
    env = write_trees(sandbox, below("class/net/eth0/statistics", files))
    port = sandbox.launch(program, ranks=1, env=env).log.record("NET", "eth0", table="ports")
    counts = [port[f"NET_{name}"] for name in ("BYTES_SENT", "BYTES_RECEIVED", "PACKETS_SENT")]
    assert counts == [100, 400, None]


def test_events_and_regions(program, sandbox):
    job = sandbox.launch(program, ranks=1, env={"TELLTALE_HW_EVENTS": "page-faults"})
    need_perf_events()
    for module in ("HW", "REGIONS"):
        assert 2 * PAGES <= job.log.record(module, table="events")["page-faults"] < 3 * PAGES
    elapsed, _ = seconds(job)
    region = job.log.record("REGIONS", "both", table="paths")
    assert elapsed - 0.1 < region["REGIONS_F_INCLUSIVE_TIME"] < elapsed * 1.01
    assert (region["REGIONS_CALLS"], region["REGIONS_OPEN"]) == (1, 0)


def test_samples(program, sandbox):
    job = record(sandbox, "sample", program, ranks=1)
    _, cpu_time = seconds(job)
    assert job.log.total("SAMPLE_F_CPU_TIME") == pytest.approx(cpu_time, abs=0.1)


def test_heap(program, sandbox):
    log = record(sandbox, "heap", program, ranks=1).log
    sizes = [site["HEAP_LIVE_BYTES"] for site in log.records("HEAP", table="sites")]
    assert sum(size for size in sizes if size % BLOCK == 0) == 2 * BLOCK
    need_perf_events()
    faults = log.record("HEAP", "<not on the heap>")["HEAP_PAGE_FAULTS"]
    assert 1.9 * PAGES < faults < 3 * PAGES
