"""The NET module: on two nodes, and on file trees of the drivers' formats that change mid-run."""

import json
import time

import pytest

from harness.inputs import debian_application, lammps
from harness.sandbox import TIMEOUT
from harness.workload import below, run_workload, write_trees

COMMON = ("BYTES_SENT", "BYTES_RECEIVED", "PACKETS_SENT", "PACKETS_RECEIVED")
COMMON += ("ERRORS", "DROPS", "RETRIES", "STALLS")


def rises(gain, start=1000):
    return (start, start + gain // 2, start + gain)


def interface(name, more=None):
    gains = {"tx_bytes": 5 << 32, "rx_bytes": 600, "tx_packets": 7, "rx_packets": 8}
    gains |= {"tx_errors": 1, "rx_errors": 2, "tx_dropped": 10, "rx_dropped": 20}
    files = {f"statistics/{file}": rises(gain) for file, gain in gains.items()}
    files |= {"statistics/rx_missed_errors": rises(40), "type": 1, "operstate": "up"}
    return below(f"class/net/{name}", files | {"speed": 25000} | (more or {}))


def adapter(name, more=None, port=1):
    gains = {"xmit_data": 3 << 32, "rcv_data": 100, "xmit_packets": 5, "rcv_packets": 6}
    gains |= {"rcv_errors": 7, "xmit_discards": 8, "xmit_wait": 9}
    files = {f"counters/port_{file}": rises(gain) for file, gain in gains.items()}
    files |= {"counters/symbol_error": rises(2), "counters/link_downed": rises(1, start=3)}
    files |= {"state": "4: ACTIVE", "rate": "100 Gb/sec (4X EDR)", "link_layer": "InfiniBand"}
    return below(f"class/infiniband/{name}/ports/{port}", files | (more or {}))


def driver_counters(**gains):
    return {f"hw_counters/{file}": rises(gain) for file, gain in gains.items()}


def cassini(name, **counters):
    files = {
        f"telemetry/{file}": tuple(f"{value}@1700000000.000000123" for value in values)
        for file, values in counters.items()
    }
    return below(f"class/cxi/{name}/device", files | {"properties/speed": 200000})


def by_class(file, gain):
    return {f"{file}_{index}": rises(gain) for index in range(8)}


MLX5 = driver_counters(
    local_ack_timeout_err=1, packet_seq_err=10, rnr_nak_retry_err=100, out_of_buffer=4
)
ROCE = driver_counters(
    np_ecn_marked_roce_packets=21, np_cnp_sent=22, rp_cnp_handled=23, roce_adp_retrans=1000
)
EFA = driver_counters(tx_bytes=1001, rx_bytes=1002, tx_pkts=3, rx_pkts=4, rx_drops=5)
EFA |= driver_counters(retrans_pkts=6, retrans_bytes=7000, retrans_timeout_events=8)
EFA |= {"state": "4: ACTIVE", "rate": "400 Gb/sec (8X HDR)", "link_layer": "Unknown"}
NO_PMA = {path.split("/1/")[1]: "N/A (no PMA)" for path in adapter("x") if "counters" in path}

TREE = {
    **interface("eth0"),
    **interface("lo", {"type": 772, "operstate": "unknown", "speed": {}}),
    **interface("virtio0", {"speed": -1}),
    **interface("unplugged0", {"operstate": "down"}),
    **interface("bond0", {"lower_eth0/type": 1}),
    **interface("ib0", {"type": 32, "device/infiniband/mlx5_0": {}}),
    **interface("hsn0", {"device/cxi/cxi0": {}}),
    "class/net/bonding_masters": "bond0",
    **adapter("mlx5_0", MLX5),
    **adapter("mlx5_0", {"state": "1: DOWN"}, port=2),
    **adapter("mlx5_1", MLX5 | ROCE | {"link_layer": "Ethernet"}),
    **adapter("opap1", driver_counters(RcResend=31, DmaWait=32, TxWait=1 << 40)),
    **adapter("opap2", driver_counters(RcResend=31) | {"counters/port_xmit_wait": 0}),
    **adapter(
        "mlx4_0", {"rate": "2.5 Gb/sec (1X)", "counters_ext/port_xmit_data_64": rises(1 << 40)}
    ),
    **below("class/infiniband/rdmap0s6/ports/1", EFA),
    **cassini(
        "cxi0",
        hni_sts_tx_ok_octets=(2**56 - 100, 2**56 - 1, 400),
        hni_sts_rx_ok_octets=rises(900),
        hni_pcs_uncorrected_cw=rises(3),
        pct_retry_srb_requests=rises(4),
        pct_spt_timeouts=rises(5),
        pct_sct_timeouts=rises(6),
        **by_class("hni_pkts_sent_by_tc", 10),
        **by_class("hni_pkts_recv_by_tc", 20),
        **by_class("hni_discard_cntr", 2),
        **by_class("hni_tx_paused", 100),
        **by_class("hni_rx_paused", 1000),
    ),
    # The faults. The middle value is seen only by a refresh.
    **cassini("cxi1", hni_sts_tx_ok_octets=(2**55 + 2**54, 5), hni_sts_rx_ok_octets=rises(9)),
    **adapter("stuck", {"counters/port_xmit_data": (5, 2**32 - 1)}),
    **adapter("worn", {"counters/port_rcv_errors": 65535, "counters/link_downed": 255}),
    **adapter("reset", {"counters/port_xmit_data": (5000, 10, 9000)}),
    **adapter("wrapped", {"hw_counters/out_of_buffer": (2**32 - 10, 2**32 - 1, 20)}),
    **adapter("i40iw0", NO_PMA | {"rate": {}}),
    **interface("hiccup", {"statistics/tx_bytes": (100, "", 300)}),
    **interface("gone", {"statistics/tx_bytes": (100, 200, None)}),
    **interface("garbage", {"statistics/tx_bytes": "12x", "statistics/rx_bytes": "9" * 30}),
    **interface("unreadable", {"statistics/tx_dropped": {}}),
}


@pytest.fixture(scope="module")
def log(module_sandbox):
    steps = ("init", "0:tree=sys1", "refresh", "0:tree=sys2", "barrier")
    env = write_trees(module_sandbox, TREE)
    return run_workload(module_sandbox, *steps, ranks=2, env=env).log


def port(log, name):
    return log.record("NET", name, table="ports")


@pytest.mark.parametrize(
    ("name", "fabric", "gigabits", "counts"),
    [
        ("eth0", "ethernet", 25, (5 << 32, 600, 7, 8, 3, 70, None, None)),
        ("virtio0", "ethernet", None, (5 << 32, 600, 7, 8, 3, 70, None, None)),
        ("lo", "loopback", None, (5 << 32, 600, 7, 8, 3, 30, None, None)),
        ("mlx5_0:1", "infiniband", 100, (12 << 32, 400, 5, 6, 7, 8, 111, 9)),
        ("mlx4_0:1", "infiniband", 2.5, (4 << 40, 400, 5, 6, 7, 8, None, 9)),
        ("mlx5_1:1", "roce", 100, (12 << 32, 400, 5, 6, 7, 8, 1111, None)),
        # The driver passes on its count of flits, and a flit is 64 bits.
        ("opap1:1", "omnipath", 100, (24 << 32, 800, 5, 6, 7, 8, 31, 1 << 40)),
        ("opap2:1", "omnipath", 100, (24 << 32, 800, 5, 6, 7, 8, 31, None)),
        ("rdmap0s6:1", "efa", 400, (1001, 1002, 3, 4, None, 5, 6, None)),
        ("cxi0", "slingshot", 200, (500, 900, 80, 160, 3, 16, 4, 800)),
        ("i40iw0:1", "infiniband", None, (None,) * 8),
    ],
)
def test_common_counters(log, name, fabric, gigabits, counts):
    record = port(log, name)
    assert record["NET_FABRIC"] == fabric
    assert record["NET_LINK_SPEED"] == (gigabits and gigabits * 1e9 / 8)
    assert tuple(record[f"NET_{counter}"] for counter in COMMON) == counts
    assert record["NET_F_TIME"] > 1.2


@pytest.mark.parametrize(
    ("name", "table", "counts"),
    [
        ("eth0", "ethernet", {"ETH_MISSED": 40}),
        ("mlx5_0:1", "infiniband", {"IB_XMIT_WAIT": 9, "IB_OUT_OF_BUFFER": 4, "IB_LINK_DOWNED": 1}),
        ("mlx5_1:1", "roce", {"ROCE_ECN_MARKED": 21, "ROCE_CNP_SENT": 22, "ROCE_CNP_HANDLED": 23}),
        ("opap1:1", "omnipath", {"OPA_XMIT_WAIT": 1 << 40, "OPA_DMA_WAITS": 32}),
        ("rdmap0s6:1", "efa", {"EFA_RETRANSMITTED_BYTES": 7000, "EFA_TIMEOUTS": 8}),
        (
            "cxi0",
            "slingshot",
            {"CXI_RX_PAUSED": 8000, "CXI_TIMEOUTS": 11, "CXI_PCIE_BLOCKED": None},
        ),
        ("wrapped:1", "infiniband", {"IB_OUT_OF_BUFFER": 30}),
        ("worn:1", "infiniband", {"IB_LINK_DOWNED": None, "IB_SYMBOL_ERRORS": 2}),
    ],
)
def test_counters_of_each_fabric(log, name, table, counts):
    record = log.record("NET", name, table=table)
    assert {counter: record[f"NET_{counter}"] for counter in counts} == counts


@pytest.mark.parametrize(
    ("name", "counter", "note"),
    [
        ("stuck:1", "BYTES_SENT", "counters/port_xmit_data is stuck"),
        ("worn:1", "ERRORS", "counters/port_rcv_errors is stuck"),
        ("reset:1", "BYTES_SENT", "counters/port_xmit_data was reset"),
        ("cxi1", "BYTES_SENT", "device/telemetry/hni_sts_tx_ok_octets was reset"),
        ("i40iw0:1", "BYTES_SENT", "counters/port_xmit_data cannot be read"),
        ("gone", "BYTES_SENT", "statistics/tx_bytes cannot be read"),
        ("garbage", "BYTES_RECEIVED", "statistics/tx_bytes cannot be read"),
        ("unreadable", "DROPS", "statistics/tx_dropped cannot be read"),
    ],
)
def test_a_fault_is_unavailable_and_explained_once(log, name, counter, note):
    assert port(log, name)[f"NET_{counter}"] is None
    [found] = [text for text in log.notes if text.startswith(f"NET: {name}: ")]
    assert note in found


def test_a_fault_spoils_nothing_else(log):
    assert port(log, "hiccup")["NET_BYTES_SENT"] == 200
    assert port(log, "stuck:1")["NET_BYTES_RECEIVED"] == 400
    assert port(log, "cxi1")["NET_BYTES_RECEIVED"] == 9


def test_ports_that_are_down_or_counted_elsewhere_are_left_out(log):
    names = log.names("NET")
    assert "eth0" in names
    assert not names & {"unplugged0", "bond0", "ib0", "hsn0", "bonding_masters", "mlx5_0:2"}


def test_no_sysfs(sandbox):
    log = run_workload(sandbox, "init", env={"TELLTALE_SYSFS_ROOT": "/nonexistent"}).log
    assert not log.records("NET")
    assert "NET: /nonexistent lists no port that is up" in log.notes
    node = log.record("PROC", table="nodes")
    assert (node["PROC_NODE_CORES"], node["PROC_F_ENERGY"]) == (None, None)


def test_more_ports_than_the_limit(sandbox):
    files = {f"class/net/veth{index}/statistics/tx_bytes": 0 for index in range(70)}
    log = run_workload(sandbox, "init", env=write_trees(sandbox, files)).log
    assert len(log.records("NET", table="ports")) == 64
    assert "NET: only the first 64 ports were read" in log.notes


def interface_bytes(sandbox, nodes):
    """Sent and received by each node, as netlink tells it."""
    show = ("ip", "-json", "-statistics", "link", "show", "eth0")
    links = [json.loads(sandbox.run(*nodes.on(index), *show).stdout)[0] for index in (0, 1)]
    return [link["stats64"][way]["bytes"] for link in links for way in ("tx", "rx")]


def run_on_two_nodes(sandbox, nodes, *command):
    """The bytes that the log has, and those that the interfaces counted."""
    before = interface_bytes(sandbox, nodes)
    launch = (*nodes.on(0), *nodes.mpiexec(ranks_per_node=2))
    job = sandbox.start(*launch, *sandbox.launch_command(*command, ranks=None))
    # Over UCX's TCP, MPICH 4.0 often hangs at the end of MPI_Finalize, also without Telltale.
    deadline = time.monotonic() + TIMEOUT
    while job.poll() is None and not sandbox.log_paths() and time.monotonic() < deadline:
        time.sleep(0.05)
    [log] = map(sandbox.read, sandbox.log_paths())
    counted = [end - start for start, end in zip(before, interface_bytes(sandbox, nodes))]
    assert log.run["RUN_RANKS_PER_NODE"] == 2
    assert sorted(r.host for r in log.records("PROC", table="nodes")) == list(nodes.names)
    records = [log.record("NET", "eth0", table="ports", host=host) for host in nodes.names]
    return [r[f"NET_BYTES_{way}"] for r in records for way in ("SENT", "RECEIVED")], counted


@debian_application
def test_lammps_on_two_nodes(build, sandbox, nodes):
    logged, counted = run_on_two_nodes(sandbox, nodes, *lammps(build), "-log", "none")
    assert min(counted) > 5e6
    assert logged == pytest.approx(counted, rel=0.02)


def test_a_broadcast_on_two_nodes(build, sandbox, nodes):
    steps = ("init", "barrier", "broadcast=32", "barrier")
    logged, counted = run_on_two_nodes(sandbox, nodes, build.compile("workload.c"), *steps)
    assert min(logged[0], logged[3]) >= 32 << 20
    assert logged == pytest.approx(counted, abs=0.02 * (32 << 20))
