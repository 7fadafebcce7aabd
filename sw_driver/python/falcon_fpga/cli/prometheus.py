"""A server's report in Prometheus's text format. No label's value needs escaping: the server takes
only plain names for keys."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import falcon_fpga

Sample = tuple[str, Mapping[str, str], float]  # the end of its name, its labels and its value

_GAUGES = {
    "uptime_seconds": "Time since the server started",
    "clients": "Open connections",
    "keys": "Different keys that clients have loaded",
    "streams": "Open streams",
    "queue_depth": "Signatures and verifications that are not yet answered",
    "max_queue_depth": "The deepest that the queue has been",
}
_COUNTERS = {
    "connections": "Connections accepted",
    "dropped_clients": "Clients that the server hung up on",
    "requests": "Requests received",
    "signatures": "Signatures made",
    "verifications": "Signatures checked for clients",
    "invalid_signatures": "Checked signatures that were invalid",
    "generated_keys": "Keys generated",
    "loaded_keys": "Keys that clients have loaded",
}
_CORES = {"sign": "retired_signers", "keygen": "retired_keygens", "verify": "retired_verifiers"}
_QUANTILES = {"0.5": "p50", "0.99": "p99", "1": "max"}


def _family(name: str, kind: str, meaning: str, samples: Iterable[Sample]) -> Iterator[str]:
    name = f"falcon_fpga_{name}"
    yield f"# HELP {name} {meaning}."
    yield f"# TYPE {name} {kind}"
    for ending, labels, value in samples:
        pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
        yield f"{name}{ending}{pairs and '{' + pairs + '}'} {value}"


def _by(label: str, values: Mapping[str, float]) -> list[Sample]:
    return [("", {label: name}, value) for name, value in values.items()]


def _latencies(report: Mapping[str, Any]) -> Iterator[Sample]:
    for kind, seen in report["latency_us"].items():
        for quantile, member in _QUANTILES.items():
            yield "", {"request": kind, "quantile": quantile}, seen[member] / 1e6
        yield "_sum", {"request": kind}, seen["sum"] / 1e6
        yield "_count", {"request": kind}, seen["count"]


def lines(report: Mapping[str, Any]) -> Iterator[str]:
    about = {"version": falcon_fpga.__version__, "backend": report["backend"]}
    yield from _family("info", "gauge", "The release and the server's backend", [("", about, 1)])
    for name, meaning in _GAUGES.items():
        yield from _family(name, "gauge", meaning, [("", {}, report[name])])
    for name, meaning in _COUNTERS.items():
        yield from _family(f"{name}_total", "counter", meaning, [("", {}, report["counts"][name])])
    yield from _family("limit", "gauge", "The most there may be", _by("of", report["limits"]))
    retired = _by("core", {core: report[member] for core, member in _CORES.items()})
    yield from _family("retired_cores", "gauge", "Cores out of use after a wrong answer", retired)
    errors = _by("status", {name: n for name, n in report["errors"].items() if name != "total"})
    yield from _family("errors_total", "counter", "Failures", errors)
    yield from _family("latency_seconds", "summary", "From arrival to answer", _latencies(report))

    keys = report["named_keys"]
    facts: list[Sample] = [
        ("", {"key": name, "scheme": key["scheme"], "fingerprint": key["fingerprint"]}, 1)
        for name, key in keys.items()
    ]
    yield from _family("key_info", "gauge", "The named keys that this user may use", facts)
    for count, meaning in ("signatures", "made"), ("errors", "refused or failed"):
        counts = _by("key", {name: key[count] for name, key in keys.items()})
        meaning = f"Signatures with a named key that were {meaning}"
        yield from _family(f"key_{count}_total", "counter", meaning, counts)
