"""A guard is a piece of source that some test must miss when it is gone."""

from typing import NamedTuple


class Guard(NamedTuple):
    file: str
    present: str  # occurs once in the file
    absent: str  # what takes its place; where the guard is that nothing leaks, this adds a leak
    tests: list[str]  # each must fail: a function's name, optionally with [one of its cases]


def no_trace(scenario):
    return f"test_no_trace_of_a_key_stays_in_the_design[{scenario}]"
