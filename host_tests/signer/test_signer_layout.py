"""The cores' sources keep the shape that lets Falcon's path be read alone."""

import re
from collections import defaultdict

from host_tests.support.raw_jobs import ROOT

HLS = ROOT / "hls"
SEAM = "sign/falcon_sign.cpp"


def sources(*folders):
    paths = [path for folder in folders for path in sorted((HLS / folder).rglob("*.[hc]*"))]
    assert paths
    return {path.relative_to(HLS).as_posix(): path.read_text() for path in paths}


def includes(text):
    return re.findall(r'^#include "(.+)"', text, re.MULTILINE)


def test_solmae_joins_the_signer_only_in_its_top_function():
    signer = sources("sign")
    assert [name for name, text in signer.items() if "solmae" in text.lower()] == [SEAM]
    assert [name for name in includes(signer[SEAM]) if "solmae" in name] == ["solmae/units.h"]


def test_no_header_includes_itself_through_others():
    files = sources(".")
    waiting = {name: set(includes(text)) & files.keys() for name, text in files.items()}
    while settled := [name for name, needs in waiting.items() if not needs & waiting.keys()]:
        for name in settled:
            del waiting[name]
    assert list(waiting) == []


def test_no_name_means_two_types():
    """A member type is read with its class's name, so only those of a namespace count."""
    homes = defaultdict(list)
    definition = r"^(?:(?:struct|class|enum class|enum) (\w+) [{:]|using (\w+) =)"
    for name, text in sources("common", "sign", "solmae", "keygen", "verify").items():
        for declared, alias in re.findall(definition, text, re.MULTILINE):
            homes[declared or alias].append(name)
    assert len(homes) > 100
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
