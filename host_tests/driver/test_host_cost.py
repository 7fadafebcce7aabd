"""What a request of a batch costs the host, by callgrind."""

import pytest

from scripts.reports.host_cost import SERVER, Case, measure

pytestmark = pytest.mark.system
MOST_INSTRUCTIONS = {"sign": 1700, "verify": 1500}
REQUESTS = 8192


@pytest.mark.parametrize("operation", MOST_INSTRUCTIONS)
def test_a_request_costs_little_whatever_the_open_keys(operation):
    for keys in (1, 200):
        cost = measure(Case("C", operation, REQUESTS, open_keys=keys))
        # Copying a request's bytes alone takes more than the lower bound.
        assert 200 < cost.instructions <= MOST_INSTRUCTIONS[operation]
        assert 0 < cost.system_calls <= 1 / 8 and 0 < cost.register_accesses <= 1 / 8


@pytest.mark.parametrize("operation", MOST_INSTRUCTIONS)
def test_a_short_batch_waits_as_seldom_as_a_long_one(operation):
    assert 0 < measure(Case("C++", operation, 100)).system_calls <= 1 / 8


@pytest.mark.parametrize(
    ("interface", "most"),
    [("C++", 2200), ("Go", 2200), ("Rust", 2200), ("Python", 2600), (SERVER, 5000)],
)
def test_other_interfaces_add_little_to_a_signature(interface, most):
    assert 1000 < measure(Case(interface, "sign", REQUESTS)).instructions <= most
