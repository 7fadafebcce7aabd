"""The Go, Rust and C++ packages: their own tests, their examples, and projects that use them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from falcon_fpga import files

from host_tests.server.running import Server, wait_until
from host_tests.support.dumps import pieces_in_dump
from host_tests.support.raw_jobs import ROOT
from kat import reference
from kat.solmae import judge
from kat.vectors import nist_vectors, solmae_vectors

HERE, DRIVER, INSTALLED = Path(__file__).parent, ROOT / "sw_driver", ROOT / "build/installed"
system = pytest.mark.system
LANGUAGES = ["cpp", pytest.param("go", marks=system), pytest.param("rust", marks=system)]
# Every function without arguments is a case, so one that `main` does not list fails.
CPP_CASES = re.findall(r"^void (\w+)\(\) \{", (HERE / "cpp_test.cpp").read_text(), re.MULTILINE)
assert CPP_CASES
# Undoes what scripts/with_driver sets up, and keeps its compilers.
AS_A_USER = (
    "env",
    *(
        f"--unset={name}"
        for name in (
            "PKG_CONFIG_PATH",
            "FALCON_FPGA_PYTHON",
            "CARGO_ENCODED_RUSTFLAGS",
            "CARGO_TARGET_DIR",
            "PYTHONPATH",
        )
    ),
)


def run(*command, cwd=ROOT):
    command = [ROOT / "scripts/with_driver", *command]
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, timeout=1800, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def listing(page, language):
    """The first block of code in that language on a page of the manual."""
    text = (ROOT / "docs" / page).read_text()
    return re.search(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


@pytest.mark.parametrize("case", CPP_CASES)
def test_the_cpp_header(case):
    run(ROOT / "build/languages/cpp_test", case)


def test_the_cpp_header_opens_a_servers_key(tmp_path):
    (tmp_path / "web.key").write_bytes(nist_vectors(1024)[0].private_key)
    tmp_path.chmod(0o700)
    with Server("--keys", tmp_path) as server:
        run(ROOT / "build/languages/cpp_test", "named_key", server.backend)
        assert server.report()["named_keys"]["web"]["signatures"] == 2


@system
def test_the_go_package_under_the_race_detector():
    output = run("go", "test", "-race", "-count=1", "-v", "./...", cwd=DRIVER / "go")
    assert "--- PASS: TestKnownAnswers" in output and "--- SKIP" not in output


@system
def test_the_rust_crates():
    # With this setting, an example that must not compile has to fail with the error that it names.
    output = run("env", "RUSTC_BOOTSTRAP=1", "cargo", "test", "--all-features", cwd=DRIVER / "rust")
    assert "test known_answers ... ok" in output and "test a_known_answer ... ok" in output
    assert output.count("compile fail ... ok") == 2


@system
def test_every_crate_is_pinned():
    locked = run("cargo", "tree", "--all-features", "--prefix=none", cwd=DRIVER / "rust")
    pins = (DRIVER / "rust/pins/Cargo.toml").read_text()
    crates = re.findall(r"^(\S+) v(\S+)$", locked, re.MULTILINE)
    assert crates
    for name, version in crates:
        assert re.search(rf'^{name} = .*"={version}"', pins, re.MULTILINE)


def test_rust_has_the_constants_and_structures_of_the_c_header(tmp_path):
    rust = (DRIVER / "rust/falcon-fpga-sys/src/lib.rs").read_text()
    checks = [
        f"{name} == {value}" for name, value in re.findall(r"const (\w+): \w+ = (\d+);", rust)
    ]
    header = (DRIVER / "include/falcon_fpga.h").read_text()
    error_bytes = int(re.search(r"ERROR_TEXT_BYTES (\d+)", header)[1])
    widths = {"u32": 4, "c_int": 4, "falcon_fpga_status": 4, "falcon_fpga_format": 4}
    for struct, body in re.findall(r"pub struct (\w+) \{(.*?)\n\}", rust, re.DOTALL):
        end = 0
        for field, kind in re.findall(r"pub (\w+): (.*),", body):
            alignment = 1 if kind.startswith("[c_char") else widths.get(kind, 8)
            end += -end % alignment
            checks.append(f"offsetof({struct}, {field}) == {end}")
            end += error_bytes if alignment == 1 else alignment
        checks.append(f"sizeof({struct}) == {end + -end % 8}")
    assert len(checks) > 70
    lines = ["#include <falcon_fpga.h>", *(f'_Static_assert({check}, "");' for check in checks)]
    (source := tmp_path / "layout.c").write_text("\n".join(lines))
    run("clang", "-fsyntax-only", f"-I{DRIVER}/include", source)


def example(program, *arguments, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        [program, *arguments], stderr=subprocess.PIPE, timeout=600, check=False, **options
    )


def check_signs(program, folder, backend="model", degree=512, message=b"hello"):
    vector = nist_vectors(degree)[0]
    (folder / "key").write_bytes(vector.private_key)
    (folder / "message").write_bytes(message)
    done = example(program, backend, "key", "message", cwd=folder)
    assert (done.returncode, done.stderr) == (0, b"")
    assert reference.verify(vector.public_key, message, done.stdout)


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_example_signs(language, tmp_path):
    program = ROOT / f"build/examples/sign-{language}"
    check_signs(program, tmp_path, "rtl")
    check_signs(program, tmp_path, degree=1024, message=b"")
    check_signs(program, tmp_path, message=bytes(range(256)) * 1001)
    vector = solmae_vectors(512)[0]
    (tmp_path / "key").write_bytes(vector.private_key)
    signature = example(program, "model", "key", "key", cwd=tmp_path).stdout
    assert judge.verify(vector.public_key, vector.private_key, signature)


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_example_signs_with_a_file_that_names_a_servers_key(language, tmp_path):
    vector, name = nist_vectors(512)[0], tmp_path / ".name"
    (tmp_path / "web.key").write_bytes(vector.private_key)
    name.write_bytes(files.encode(files.NamedKey("web", vector.public_key), "pem"))
    tmp_path.chmod(0o700)
    with Server("--keys", tmp_path) as server:
        done = example(ROOT / f"build/examples/sign-{language}", server.backend, name, name)
    assert reference.verify(vector.public_key, name.read_bytes(), done.stdout), done.stderr


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_example_says_what_is_wrong(language, tmp_path):
    program = ROOT / f"build/examples/sign-{language}"
    (tmp_path / "key").write_bytes(nist_vectors(512)[0].private_key)
    (tmp_path / "public").write_bytes(nist_vectors(512)[0].public_key)
    (tmp_path / "folder").mkdir()
    for arguments, status, cause in [
        ("model key", 2, b"usage"),
        ("abacus key key", 1, b"abacus"),
        ("model absent key", 1, b"absent"),
        ("model key absent", 1, b"absent"),
        ("model key folder", 1, b"folder"),
        ("model public key", 1, b"key"),
        ("model /dev/null key", 1, b"is empty"),
        ("model /dev/zero key", 1, b"over 64 KiB"),
    ]:
        done = example(program, *arguments.split(), cwd=tmp_path)
        assert (done.returncode, done.stdout) == (status, b"") and cause in done.stderr, arguments
    with Path("/dev/full").open("wb") as full:
        done = example(program, "model", "key", "key", cwd=tmp_path, stdout=full)
    assert done.returncode == 1 and b"o space" in done.stderr


@system
@pytest.mark.parametrize("language", ["cpp", "go", "rust"])
def test_a_core_dump_of_an_example_holds_no_key(language, tmp_path):
    vector = nist_vectors(512)[0]
    pem = files.encode(files.Key(vector.private_key, vector.public_key), "pem")
    (tmp_path / "key").write_bytes(pem)
    # The model would keep the key in its simulated memories, so that is in another process.
    with Server() as server:
        command = [ROOT / f"build/examples/sign-{language}", server.backend, "key", "/dev/stdin"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, cwd=tmp_path, **pipes) as program:
            wait_until(lambda: server.report()["streams"])
            needles = vector.public_key, vector.private_key, pem[64:1700]
            public, *private = pieces_in_dump(program.pid, *needles)
            assert reference.verify(vector.public_key, b"m", program.communicate(b"m")[0])
    assert public and not any(private)


@system
def test_a_cmake_project_finds_the_installed_header(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(listing("cpp.md", "cmake"))
    (tmp_path / "hello.cpp").write_text(listing("cpp.md", "cpp"))
    strict = "-DCMAKE_CXX_FLAGS=-Wall -Wextra -pedantic -Werror"
    run(*AS_A_USER, "cmake", "-Bbuild", f"-DCMAKE_PREFIX_PATH={INSTALLED}", strict, cwd=tmp_path)
    run(*AS_A_USER, "cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build/hello") == "valid\n"


@system
def test_a_go_module_agrees_with_another_package(tmp_path):
    project = shutil.copytree(HERE / "go_project", tmp_path / "project")
    go = (
        *AS_A_USER,
        f"PKG_CONFIG_PATH={INSTALLED}/lib/pkgconfig",
        f"LD_LIBRARY_PATH={INSTALLED}/lib",
        "go",
    )
    # A copy, because Go's cache does not notice when pkg-config's answer changes.
    package = shutil.copytree(DRIVER / "go", tmp_path / "falconfpga")
    (project / "hello").mkdir()
    (project / "hello/main.go").write_text(listing("go.md", "go"))
    run(*go, "mod", "edit", f"-replace=falconfpga={package}", cwd=project)
    run(*go, "mod", "tidy", cwd=project)
    run(*go, "vet", cwd=project)
    assert run(*go, "run", "./hello", cwd=project) == "666 true\n"
    assert (
        run(*go, "run", ".", cwd=project)
        == "Falcon-512 true true false\nFalcon-1024 true true false\n"
    )


@system
def test_a_cargo_project_builds_the_driver_and_agrees_with_another_crate(tmp_path):
    origin = tmp_path / "origin"
    for name in run("git", "ls-files", "-co", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, origin / name)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "A copy"]):
        run("git", *step, cwd=origin)

    project = shutil.copytree(HERE / "rust_project", tmp_path / "project")
    (project / "src/bin").mkdir()
    (project / "src/bin/hello.rs").write_text(listing("rust.md", "rust"))
    cargo = *AS_A_USER, "FALCON_FPGA_NO_PKG_CONFIG=1", "cargo"
    for crate in (["falcon-fpga", "--features", "key-files"], ["falcon-fpga-bare"]):
        run(*cargo, "add", "--git", origin.as_uri(), *crate, cwd=project)
    shutil.copy(DRIVER / "rust/falcon-fpga/examples/sign.rs", project / "src/bin")
    run(*cargo, "build", "--bins", "--example", "boot", cwd=project)
    assert run(project / "target/debug/hello") == "valid\n"
    check_signs(project / "target/debug/sign", tmp_path)
    assert run(project / "target/debug/outside") == "agreed\n"
    assert "libfalcon_fpga" not in run("ldd", project / "target/debug/outside")
    # Rust's own objects also hold bitcode, of a newer LLVM than the toolchain's.
    symbols = run("llvm-nm", "-g", "--no-llvm-bc", project / "target/debug/examples/libboot.a")
    assert " T image_is_signed" in symbols
