"""Results as JUnit XML, which CI services show. A case's cycles are its property `cycles`."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree


@dataclasses.dataclass
class Case:
    name: str
    cycles: int | None = None
    failure: str | None = None  # a wrong answer
    error: str | None = None  # no answer


def write(path: Path, cases: Sequence[Case]) -> None:
    """The suite is named after the file."""
    add = ElementTree.SubElement
    root = ElementTree.Element("testsuites")
    counts = {
        "tests": str(len(cases)),
        "failures": str(sum(bool(case.failure) for case in cases)),
        "errors": str(sum(bool(case.error) for case in cases)),
    }
    suite = add(root, "testsuite", counts, name=path.stem)
    for case in cases:
        element = add(suite, "testcase", classname=path.stem, name=case.name)
        if case.cycles is not None:
            add(add(element, "properties"), "property", name="cycles", value=str(case.cycles))
        for kind, message in ("failure", case.failure), ("error", case.error):
            if message:
                add(element, kind, message=message)
    ElementTree.indent(root)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
