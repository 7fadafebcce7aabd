"""`make bench-server`: what sharing costs 16 client processes, in rate and delay."""

import argparse
import time

from falcon_fpga import Accelerator

from host_tests.server.running import PLAIN, Server, go, vector, wait_until

CLIENTS = 16


def sign_together(server, each):
    """The clients' batches begin at once. Gives the cycles of all batches."""
    hw = server.open(timeout=600)
    clients = [server.batch_client(each, vector().private_key) for _ in range(CLIENTS)]
    before = hw.clock_cycles()
    for client in clients:
        go(client)
    assert [client.stdout.readline() for client in clients] == ["done\n"] * CLIENTS
    cycles = hw.clock_cycles() - before
    assert hw.server_report()["counts"]["signatures"] == CLIENTS * each
    return cycles


def share_of_the_rate(backend, each):
    """Against one process that holds the device and signs as many in one batch."""
    with Accelerator(backend) as hw, hw.load_key(vector().private_key) as signer:
        before = hw.clock_cycles()
        signer.sign_many([bytes(50)] * (CLIENTS * each))
        alone = hw.clock_cycles() - before
    with Server(backend=backend, command=(PLAIN,)) as server:
        return alone / sign_together(server, each)


def cycles_of_a_single_signature(hw, signer):
    before = hw.clock_cycles()
    signer.sign(bytes(50))
    return hw.clock_cycles() - before


def delays_behind_batches(server, batches, samples):
    """The cycles by which clients with 100,000 messages each delay a signature with another key.

    The simulated clock also runs while this process waits for a processor, so these are too high.
    """
    hw = server.open()
    signer = hw.load_key(vector(1).private_key)
    alone = cycles_of_a_single_signature(hw, signer)
    clients = [server.batch_client(100_000, vector().private_key) for _ in range(batches)]
    for client in clients:
        go(client)
    wait_until(lambda: hw.server_report()["queue_depth"] == 512 * batches)
    delays = [cycles_of_a_single_signature(hw, signer) - alone for _ in range(samples)]
    assert hw.server_report()["queue_depth"] >= 256 * batches
    return delays, clients


def report_on_delays(backend, batches):
    with Server(backend=backend, command=(PLAIN,)) as server:
        delays, clients = delays_behind_batches(server, batches, samples=8)
        print(f"Delay behind {batches} x 100,000: {min(delays):,} to {max(delays):,} cycles")
        hw = server.open()
        cycles, seconds = hw.clock_cycles(), time.monotonic()
        for client in clients:
            client.kill()
        wait_until(lambda: hw.server_report()["keys"] == 1)
        cycles, seconds = hw.clock_cycles() - cycles, time.monotonic() - seconds
        print(f"Their key is wiped {cycles:,} cycles after kill -9 ({seconds:.2f} s here)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend")
    backend = parser.parse_args().backend
    print(f"Share of the hardware's rate: {share_of_the_rate(backend, each=4):.1%}")
    for batches in (1, CLIENTS):
        report_on_delays(backend, batches)


if __name__ == "__main__":
    main()
