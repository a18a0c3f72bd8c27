"""Regions, peers, sync and trace in `summary`, `report` and `compare`."""

import json
import re

import pytest

EVERYTHING = {"TELLTALE_MODULES": "+peers,+sync,+trace"}


@pytest.fixture(scope="module")
def late(build, module_sandbox):
    program = build.compile("late_rank.c", f"-I{build.prefix}/include")
    return module_sandbox.launch(program, env=EVERYTHING).log


@pytest.fixture(scope="module")
def ring(build, module_sandbox):
    return module_sandbox.launch(build.compile("peers.c"), "ring", ranks=3, env=EVERYTHING).log


def as_json(sandbox, command, *logs):
    paths = [log.path for log in logs]
    return json.loads(sandbox.telltale(command, "--format", "json", *paths).stdout)


def section(sandbox, log, name):
    page = sandbox.telltale("report", log.path, "-o", "-").stdout
    return re.search(rf"<section id='{name}'.*?</section>", page, re.S)[0]


def test_summary_of_a_late_rank(sandbox, late):
    summary = as_json(sandbox, "summary", late)
    assert [(r["path"], r["calls"]) for r in summary["regions"]] == [
        ("all", 2),
        ('all;"out" <b>', 1),
    ]
    assert summary["regions"][0]["inclusive_seconds"] >= 0.299
    allreduce = next(f for f in summary["sync"]["functions"] if f["name"] == "MPI_Allreduce")
    assert allreduce["least_waiting_rank"] == 1
    assert allreduce["wait_seconds"] > 0.1
    assert summary["trace"]["events"] == len(late.records("TRACE", table="events"))
    assert not summary["tables"]
    text = sandbox.telltale("summary", late.path).stdout
    assert re.search(r"MPI_Allreduce: waiting .*; rank 1 waits least", text)


def test_summary_of_a_ring(sandbox, ring):
    peers = as_json(sandbox, "summary", ring)["peers"]
    assert peers["on_node"] == {"bytes": 6000, "messages": 3}
    pairs = [(pair["rank"], pair["peer"], pair["bytes"]) for pair in peers["heaviest"]]
    assert pairs == [(2, 0, 3000), (1, 2, 2000), (0, 1, 1000)]


def test_the_matrix_of_a_ring(sandbox, ring):
    """A cell is drawn from the corner (column, row), and darker for more bytes."""
    matrix = section(sandbox, ring, "peers").split("</figure>")[1]
    cells = re.findall(r"opacity='([\d.]+)' d='M(\d) (\d)H", matrix)
    assert [(row, column) for _, column, row in sorted(cells)] == [
        ("0", "1"),
        ("1", "2"),
        ("2", "0"),
    ]


def test_the_region_tree_keeps_names_as_text(sandbox, late):
    rows = re.findall(r"padding-left:([\d.]+)em'>(.*?)</td>", section(sandbox, late, "regions"))
    assert [name for _, name in rows] == ["all", "&#34;out&#34; &#60;b&#62;"]
    assert float(rows[0][0]) < float(rows[1][0])
    assert "MPI_Allreduce" in section(sandbox, late, "sync")


def test_compare(sandbox, ring, late):
    changes = as_json(sandbox, "compare", ring, late)
    details = {(item["group"], item["name"]): item for item in changes["details"]}
    assert details["REGIONS", "all"]["after_seconds"] > 0.29
    assert details["SYNC", "MPI_Allreduce"]["change_seconds"] > 0.1
    figures = {(item["counter"], item["name"]): item for item in changes["figures"]}
    sent = figures["PEERS_BYTES_SENT", "rank 1"]
    assert (sent["before"], sent["after"]) == (1000, 4)
