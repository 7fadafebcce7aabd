"""Seeded random programs in the HLS subset, free of undefined behaviour.

Every integer expression is a uint64_t, so that sums wrap; narrow and signed values come from casts
inside it, with operands that cannot overflow. Every index is masked, and every loop is bounded.
"""

import random
from dataclasses import dataclass, field, replace

TYPES = ["bool", "uint64_t", *(f"{u}int{bits}_t" for u in ("", "u") for bits in (8, 16, 32, 64))]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
STORAGE = [
    "",
    "",
    "BIND_STORAGE variable={} type=ram_s2p impl=bram",
    "BIND_STORAGE variable={} type=ram_t2p impl=bram",
    "ARRAY_PARTITION variable={} complete dim=1",
    "ARRAY_PARTITION variable={} complete dim=0",
]


@dataclass(frozen=True)
class Array:
    name: str
    shape: tuple[int, ...]
    writable: bool = True
    members: tuple[str, ...] = ("",)


@dataclass
class Scope:
    """What a statement may use. A nested block works on a copy."""

    variables: list[str] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)
    loads: list[Array] = field(default_factory=list)
    stores: list[Array] = field(default_factory=list)
    accumulators: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    jumps: list[str] = field(default_factory=list)
    streams: bool = True
    doubles: bool = False
    pipelined: bool = False

    def inner(self, **changes):
        return replace(self, **{"variables": list(self.variables), **changes})


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.between = self.random.randint
        self.name = f"program_{seed}"
        self.names = 0

    def fresh(self, prefix):
        self.names += 1
        return f"{prefix}{self.names}"

    def chance(self, percent):
        return self.between(1, 100) <= percent

    def constant(self):
        bits = self.pick([1, 2, 3, 4, 8, self.between(1, 64)])
        value = self.pick([2**bits - 1, 2 ** (bits - 1), self.random.getrandbits(bits)])
        return f"uint64_t({-value % 2**64 if self.chance(15) else value:#x}U)"

    def element(self, scope, array):
        def index(size):
            if self.chance(20):
                return str(self.between(0, size - 1))
            mask = min(2 ** (size.bit_length() - 1), self.pick([2, 4, 512])) - 1
            value = f"({self.leaf(scope.inner(loads=[]) if self.chance(85) else scope)} & {mask})"
            return value if self.chance(70) else f"{size - 1} - {value}"

        indices = "".join(f"[{index(size)}]" for size in array.shape)
        return array.name + indices + self.pick(array.members)

    def leaf(self, scope):
        if scope.loads and self.chance(25):
            return f"uint64_t({self.element(scope, self.pick(scope.loads))})"
        if self.chance(10):
            return self.constant()
        return f"uint64_t({self.pick(scope.variables[-5:] * 2 + scope.variables + scope.counters)})"

    def integer(self, scope, depth=2):
        if depth <= 0 or self.chance(15):
            return self.leaf(scope)

        def part():
            return self.integer(scope, depth - 1)

        def narrow(most):
            bits = self.between(1, most)
            if self.chance(50):
                return f"sign_extend<{bits}>({part()})"
            return f"int64_t({part()} & {2**bits - 1:#x})"

        def distance():
            return self.pick([str(self.between(0, 63)), f"({part()} & {self.pick([1, 7, 63])})"])

        def extreme():
            a, b = (f"{self.pick(TYPES[2:])}({part()})" for _ in range(2))
            return f"(int64_t({a}) < int64_t({b}) ? int64_t({a}) : int64_t({b}))"

        forms = [
            lambda: f"{part()} {self.pick('+-&|^+-^')} {part()}",
            lambda: f"{part()} {self.pick('+-&|^+-^')} {part()}",
            lambda: f"{part()} {self.pick('+-&|^*')} {self.constant()}",
            lambda: f"{narrow(40)} {self.pick('+-&|^')} {narrow(40)}",
            lambda: f"{narrow(31)} * {narrow(31)}",
            lambda: f"int32_t({narrow(15)}) {self.pick('+-*')} int32_t({narrow(15)})",
            lambda: f"uint32_t({part()}) {self.pick('+-*')} uint32_t({part()})",
            lambda: f"{part()} {self.pick(['<<', '>>'])} {distance()}",
            lambda: f"{narrow(62)} >> {distance()}",
            lambda: f"{self.pick(['', '-', '~'])}{narrow(62)}",
            lambda: f"{self.pick(TYPES)}({part()})",
            lambda: f"{part()} {self.pick('/%')} {2 ** self.between(1, 20)}",
            lambda: f"{self.condition(scope, depth - 1)} ? {part()} : {part()}",
            lambda: self.condition(scope, depth - 1),
            lambda: f"fold({part()}, {part()})",
            extreme,
        ]
        if scope.doubles:
            forms += [lambda: f"bits_of({self.double(scope, depth)})"] * 2
            forms += [lambda: f"int64_t(moderate({part()}) * 1e{self.between(1, 17)})"]
        return f"uint64_t({self.pick(forms)()})"

    def double(self, scope, depth):
        if depth <= 0:
            word = self.leaf(scope)
            converted = f"double(sign_extend<{self.between(2, 64)}>({word}))"
            return self.pick([f"moderate({word})", f"moderate({word})", converted, "0.75"])
        a, b = self.double(scope, depth - 1), self.double(scope, depth - 1)
        if self.chance(85):
            return f"({a} {self.pick('+-*')} {self.pick(['', '', '-'])}({b}))"
        word = self.leaf(scope)
        return self.pick([f"({a} / moderate({word}))", f"__builtin_sqrt(moderate({word} >> 1))"])

    def condition(self, scope, depth=1):
        a, b = self.integer(scope, depth), self.integer(scope, depth)
        if depth > 0 and self.chance(25):
            first, second = self.condition(scope, depth - 1), self.condition(scope, depth - 1)
            return f"({first} {self.pick(['&&', '||', '&& !', '!='])} {second})"
        if scope.doubles and self.chance(15):
            return f"({self.double(scope, depth)} {self.pick(COMPARISONS)} {self.double(scope, 0)})"
        if self.chance(50):
            return f"(({a} >> {self.between(0, 7)} & {self.pick([1, 1, 3])}) == 0)"
        kind = self.pick(TYPES[1:])
        return f"({kind}({a}) {self.pick(COMPARISONS)} {kind}({b}))"

    def block(self, scope, depth, most=3):
        scope = scope.inner()
        lines = [
            line for _ in range(self.between(1, most)) for line in self.statement(scope, depth)
        ]
        return lines + self.observe(scope)

    def observe(self, scope):
        """Keeps a block's newest value alive."""
        if scope.accumulators and self.chance(60):
            total = self.pick(scope.accumulators)
            return [f"{total} = fold({total}, {scope.variables[-1]});"]
        return []

    def declare(self, scope, value):
        name = self.fresh("v")
        scope.variables.append(name)
        return [f"{self.pick(TYPES)} {name} = {value};"]

    def statement(self, scope, depth):
        forms = [
            lambda: self.declare(scope, self.integer(scope)),
            lambda: [f"{self.pick(scope.variables)} = {self.integer(scope)};"],
        ]
        if scope.stores:
            array = self.pick(scope.stores)
            forms += [lambda: [f"{self.element(scope, array)} = {self.integer(scope)};"]] * 2
        if scope.streams:
            forms += [lambda: self.declare(scope, "in.read()")]
            forms += [lambda: [f"out.write({self.integer(scope)});"]]
        if scope.functions:
            forms += [lambda: self.call(scope)]
        if scope.jumps:
            forms += [lambda: self.jump(scope)]
        if depth > 0:
            forms += [lambda: self.branch(scope, depth)] * 2 + [lambda: self.switch(scope, depth)]
            forms += [lambda: self.loop(scope, depth)] * (1 if scope.pipelined else 2)
            if not scope.pipelined:
                forms += [lambda: self.pipeline(scope)] * 3
        return self.pick(forms)()

    def call(self, scope):
        arguments = f"{self.integer(scope, 1)}, {self.integer(scope, 1)}"
        return self.declare(scope, f"{self.pick(scope.functions)}({arguments})")

    def jump(self, scope):
        return [f"if (({self.leaf(scope)} & 7) == {self.between(1, 6)}) {self.pick(scope.jumps)}"]

    def branch(self, scope, depth):
        lines = [f"if ({self.condition(scope)}) {{", *self.block(scope, depth - 1)]
        if self.chance(60):
            lines += ["} else {", *self.block(scope, depth - 1)]
        return [*lines, "}"]

    def switch(self, scope, depth):
        lines = [f"switch ({self.leaf(scope)} & 3) {{"]
        for label in self.random.sample(["case 0", "case 1", "case 3", "default"], 3):
            lines += [f"{label}: {{", *self.block(scope, depth - 1, most=2), "}"]
            lines += ["break;"] * self.chance(80)
        return [*lines, "}"]

    def loop_header(self, scope, most):
        i, kind = self.fresh("i"), self.pick(["int", "unsigned", "uint8_t", "int64_t"])
        count = self.pick([str(self.between(1, most)), f"{kind}({self.leaf(scope)} & {most})"])
        if self.chance(30):
            return i, f"for ({kind} {i} = {count}; {i} > 0; --{i}) {{"
        return i, f"for ({kind} {i} = 0, {i}_end = {count}; {i} < {i}_end; ++{i}) {{"

    def loop(self, scope, depth):
        if scope.pipelined or self.chance(20):
            i = self.fresh("i")
            head = [f"for (int {i} = 0; {i} < 2; ++{i}) {{", "#pragma HLS UNROLL"]
            # LLVM hides the count of a loop that does nothing but test for a `break`.
            head += [f"total = fold(total, {i});"]
            depth = 1
        else:
            i, header = self.loop_header(scope, 3)
            head = [header]
        inner = scope.inner(
            counters=[*scope.counters, i], jumps=[*scope.jumps, "break;", "continue;"]
        )
        return [*head, *self.block(inner, depth - 1), "}"]

    def pipeline(self, scope):
        """A loop at the least II, which the test raises until the compiler can meet it."""
        i, header = self.loop_header(scope, 7)
        inner = scope.inner(counters=[*scope.counters, i], functions=[], pipelined=True)
        inner.jumps = [*scope.jumps, "break;", "continue;"]
        if self.chance(65):
            # Little is carried between iterations, so that many of them overlap.
            inner.stores = [array for array in scope.stores if self.chance(40)]
            inner.loads = [array for array in scope.loads if array not in inner.stores]
            inner.counters += scope.variables
            inner.variables = []
            inner.jumps = ["continue;"]
        first = self.declare(inner, "in.read()" if scope.streams else f"uint64_t(b) + {i}")
        if self.chance(30):
            first += [f"if (({inner.variables[-1]} & 7) == 5) break;"]
        if scope.stores and self.chance(50):
            first = self.update_in_place(inner, i, self.pick(scope.stores), first)
        return [header, "#pragma HLS PIPELINE II=1", *first, *self.block(inner, 1, most=4), "}"]

    def update_in_place(self, scope, i, array, first):
        """Each iteration writes an element of its own, so that DEPENDENCE can be true."""
        if array.shape[-1] < 32:
            return first
        scope.loads = [other for other in scope.loads if other != array]
        scope.stores = [other for other in scope.stores if other != array]
        row = array.name + (f"[{self.leaf(scope)} & 1]" if len(array.shape) > 1 else "")
        member, distance = self.pick(array.members), self.between(0, 8)
        offset = self.pick([-distance, distance])
        claim = f"true distance={distance}" if distance else "false"
        return [
            f"#pragma HLS DEPENDENCE variable={array.name} inter {claim}",
            *first,
            *self.declare(scope, f"{row}[int({i}) + 16 + ({offset})]{member}"),
            f"{row}[int({i}) + 16]{member} = {self.integer(scope)};",
        ]

    def array(self, scope):
        shape = self.pick([(2,), (5,), (8,), (40,), (70,), (2, 3), (3, 4), (2, 66)])
        array = Array(self.fresh("a"), shape, writable=self.chance(75))
        count = min(shape[-1], 6)
        kind = self.pick(TYPES[1:])
        values = ", ".join(f"{kind}({self.constant()})" for _ in range(count))
        if self.chance(20):
            array = replace(array, members=(".x", ".y[0]", ".y[1]"))
            kind = f"struct {{ {kind} x, y[2]; {self.pick(TYPES)} unused; }}"
            values = ", ".join(values.split(", ")[:3])
        dimensions = "".join(f"[{size}]" for size in shape)
        qualifiers = "static" if array.writable else "static const"
        lines = [f"{qualifiers} {kind} {array.name}{dimensions} = {{{values}}};"]
        pragma = self.pick(STORAGE)
        if pragma and not ("PARTITION" in pragma and shape[-1 if "=0" in pragma else 0] > 8):
            pragma = (
                pragma
                if array.writable
                else pragma.replace("ram_s2p", "rom_1p").replace("ram_t2p", "rom_2p")
            )
            lines += ["#pragma HLS " + pragma.format(array.name)]
        scope.loads.append(array)
        scope.stores += [array] * array.writable
        return lines

    def function(self, callable_functions):
        name = self.fresh(self.name + "_f")
        scope = Scope(["a", "b"], accumulators=["total"], jumps=["return total;"], streams=False)
        scope.functions = list(callable_functions)
        callable_functions.append(name)
        return [
            f"static {self.pick(TYPES[1:])} {name}({self.pick(TYPES)} a, {self.pick(TYPES)} b) {{",
            "#pragma HLS INLINE off",
            self.pick(["", "static "]) + "uint64_t total = 1;",
            *(self.array(scope) if self.chance(40) else []),
            *self.block(scope, 1),
            "return total ^ a ^ b;",
            "}",
        ]

    def lines(self):
        scope = Scope(accumulators=["total"], doubles=self.chance(25))
        scope.jumps = ["return out.write(total);"]
        lines = []
        for _ in range(self.pick([0, 0, 1, 2])):
            lines += self.function(scope.functions)
        lines += [f"static void {self.name}(Stream& in, Stream& out) {{", "uint64_t total = 0;"]
        for _ in range(self.between(1, 3)):
            lines += self.array(scope)
        lines += [f"static {self.pick(TYPES)} kept = {self.constant()};"]
        scope.variables.append("kept")
        for _ in range(3):
            lines += self.declare(scope, "in.read()")
        for _ in range(self.between(3, 5)):
            lines += self.statement(scope, 2)
        for value in [*scope.variables, *(self.element(scope, array) for array in scope.stores)]:
            lines += [f"total = fold(total, {value});"]
        return [*lines, "out.write(total);", "}", ""]


def source_lines(seeds):
    """A top function whose kernels are the programs of these seeds."""
    programs = [Program(seed) for seed in seeds]
    return [
        '#include "support.h"',
        *(line for program in programs for line in program.lines()),
        "void top(Stream& in, Stream& out) {",
        "switch (in.read()) {",
        *(f"KERNEL({number}, {program.name});" for number, program in enumerate(programs)),
        "}",
        "}",
    ]
