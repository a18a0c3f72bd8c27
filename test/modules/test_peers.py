"""The module peers: messages are credited to ranks of the world, however they were addressed."""

WITH = {"TELLTALE_MODULES": "+peers"}


def traffic(log, rank):
    return {
        r["PEERS_RANK"]: (r["PEERS_MESSAGES"], r["PEERS_BYTES_SENT"], r["PEERS_BYTES_FETCHED"])
        for r in log.records("PEERS", rank=rank)
    }


def test_every_way_to_address_a_neighbour(build, sandbox):
    log = sandbox.launch(build.compile("peers.c"), ranks=3, env=WITH).log
    for rank in range(3):
        bridged = rank == 0
        assert traffic(log, rank) == {
            (rank + 1) % 3: (7, 1 + 0 + 4 + 8 + 2 * 16 + 64, 0),
            (rank - 1) % 3: (2 + bridged, 2 + 256 * bridged, 128),
        }


def test_the_handle_of_a_communicator_that_a_callback_freed(build, sandbox):
    log = sandbox.launch(build.compile("peers.c"), "callback", ranks=3, env=WITH).log
    assert traffic(log, 1) == {2: (1, 1, 0), 0: (2, 2 + 4, 0)}


def test_peers_past_the_limit_are_summed(build, sandbox):
    env = {**WITH, "TELLTALE_PEERS_LIMIT": 1}
    log = sandbox.launch(build.compile("peers.c"), ranks=3, env=env).log
    assert traffic(log, 1) == {2: (7, 109, 0), None: (2, 2, 128)}
    assert log.record("PEERS", "<other>", rank=1).kind == "overflow"


def test_the_deeper_modules_are_off_by_default(build, sandbox):
    log = sandbox.launch(build.compile("peers.c"), "ring").log
    for module in ("PEERS", "REGIONS", "SYNC", "TRACE"):
        assert log.modules[module]["MODULE_REASON"] == "not asked for"
        assert not log.records(module)
