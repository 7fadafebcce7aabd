"""What sharing a device costs, by the methods of benchmark.py."""

import statistics

import pytest

from host_tests.server import benchmark
from host_tests.server.running import PACED, PLAIN
from scripts.reports import host_cost

CYCLES_IN_1_MS = 200_000


def test_a_batch_of_100000_delays_a_single_signature_by_under_1_ms(start_server):
    server = start_server(backend="rtl", command=(PLAIN,))
    delays, _ = benchmark.delays_behind_batches(server, batches=1, samples=3)
    # The median, since a busy machine adds to single ones.
    assert 0 < statistics.median(delays) <= CYCLES_IN_1_MS


def test_sixteen_clients_keep_a_large_design_busy():
    assert benchmark.share_of_the_rate(PACED, each=1024) >= 0.9


@pytest.mark.system
def test_the_queues_thread_does_not_spin_while_a_batch_is_handed_over():
    # Valgrind runs one thread at a time, so any spinning lasts a whole turn, and shows.
    case = host_cost.Case(host_cost.NAMED, "sign-each", requests=200)
    assert host_cost.measure(case).instructions < 30_000
