"""write_cython_declarations.py OUTPUT.pxd HEADER...: the C headers, for Python's native module.

Cython's declarations are C's, indented. The C compiler holds the result against the headers.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# What Cython does not take, or does not need.
REWRITES = {
    r"volatile ": "",
    r"\(struct ": "(",
    r"\(void\)": "()",
    r"\(\*\w+\)\(.*?\)": r"\g<0> noexcept nogil",
    r" in,": " in_,",
    r" (\w+)\[.*?\]": r"* \1",
}
DECLARATION = re.compile(
    r"(?:typedef )?enum \w* ?\{(?P<values>.*?)\} ?(?P<enumeration>\w*);"
    r"|typedef struct \w+ (?:\{(?P<fields>.*?)\} )?(?P<structure>\w+);"
    r"|FALCON_FPGA_(?:API|CHECKED) (?P<function>.*?);"
)


def for_cython(declaration: str) -> str:
    for pattern, replacement in REWRITES.items():
        declaration = re.sub(pattern, replacement, declaration)
    return declaration.strip()


def declarations(header: str) -> Iterator[str]:
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    for name, argument in re.findall(r"#define (FALCON_FPGA_\w+_BYTES)(\(?)", code):
        yield f"size_t {name}(int)" if argument else f"enum: {name}"
    for found in DECLARATION.finditer(" ".join(re.sub(r"(?m)^#.*", "", code).split())):
        if found["function"]:
            yield for_cython(found["function"])
        elif found["values"]:
            yield "enum: " + ", ".join(re.findall(r"(\w+) =", found["values"]))
            yield from [f"ctypedef int {found['enumeration']}"] * bool(found["enumeration"])
        else:
            yield f"ctypedef struct {found['structure']}" + ":" * bool(found["fields"])
            fields = (found["fields"] or "").split(";")[:-1]
            yield from (f"    {for_cython(field)}" for field in fields)


def main(output: str, *headers: str) -> None:
    lines = ["from libc.stdint cimport uint8_t, uint32_t, uint64_t"]
    for header in map(Path, headers):
        lines.append(f'cdef extern from "{header.name}" nogil:')
        lines += (f"    {line}" for line in declarations(header.read_text()))
    Path(output).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
