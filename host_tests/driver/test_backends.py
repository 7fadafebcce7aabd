"""Choosing a backend, designs that lack cores, and holding a device alone."""

import os
import struct
import sys

import pytest
from falcon_fpga import (
    Accelerator,
    ArgumentError,
    BackendError,
    BitstreamError,
    DeviceBusyError,
    MissingCoreError,
    Transport,
)

from host_tests.boards.board import write_linux
from host_tests.driver.support import Observed, run, vector
from host_tests.support.raw_jobs import ROOT
from host_tests.wrapper.jobs import Reg

NO_CORES = f"rtl:library={ROOT}/build/sim/libfalcon_sim_s0k0v0.so"


@pytest.mark.parametrize(
    ("name", "error", "cause"),
    [
        (None, ArgumentError, "no backend was chosen"),
        ("", ArgumentError, "unknown backend ''"),
        ("fpga", ArgumentError, "unknown backend 'fpga'; the backends are model, rtl"),
        ("model\0rtl", ArgumentError, "unknown backend"),
        pytest.param("rtl:library=" + "x" * 9000, ArgumentError, "under 8,192 bytes", id="long"),
        ("model:cores=2", ArgumentError, "no setting 'cores'"),
        ("model:signers", ArgumentError, "'signers' needs a value"),
        ("model:signers=1,signers=2", ArgumentError, "'signers' is given twice"),
        ("model:signers=9", ArgumentError, "'9' is not a number from 0 to 8"),
        ("rtl:library=missing.so", BackendError, "run `make` in a checkout"),
        ("rtl:library=libm.so.6", BackendError, "not a Verilated falcon_accel"),
        ("xrt", BackendError, "built without XRT"),
    ],
)
def test_a_backend_that_cannot_open_is_an_error(name, error, cause):
    with pytest.raises(error, match=cause):
        Accelerator(name)


def test_the_environment_names_the_backend_only_by_default(monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", NO_CORES)
    with Accelerator() as default, Accelerator("model") as named:
        assert (default.backend, named.backend) == ("rtl", "model")


@pytest.mark.parametrize("design", ["model:signers=0,keygens=0,verifiers=0", NO_CORES])
def test_a_missing_core_is_named(design):
    known = vector()
    with Accelerator(design) as hw:
        assert (hw.info.signers, hw.info.keygens, hw.info.verifiers) == (0, 0, 0)
        for call, core in [
            (lambda: hw.generate_keypair(512), "falcon_keygen"),
            (lambda: hw.load_key(known.private_key), "falcon_sign"),
            (lambda: hw.verify(known.public_key, b"", b""), "falcon_verify"),
            (lambda: hw.verify_stream(known.public_key, b""), "falcon_verify"),
            (lambda: hw.verify_many([(known.public_key, b"", b"")]), "falcon_verify"),
        ]:
            with pytest.raises(MissingCoreError, match=core):
                call()
        for size in (0, 1, 4096, 4097, 20_001):
            assert hw.loopback(data := os.urandom(size)) == data
        hw.self_test()


@pytest.mark.parametrize(
    ("register", "value", "cause"),
    [
        (Reg.ID, 0xDEADBEEF, "ID register reads 0xDEADBEEF"),
        (Reg.VERSION, 0x01_02_00, "it has version 2.0"),
        (Reg.VERSION, 0x01_01_01, "version 1.1, and this driver needs its own release's"),
        (Reg.VERSION, 0x00_01_02, "build the bitstream again"),
        (Reg.FEATURES, 0, "neither Falcon nor SOLMAE"),
    ],
)
def test_a_wrong_bitstream_is_refused_and_never_written_to(register, value, cause):
    with Observed("s0k0v0") as sim:
        read = sim.read32
        sim.read32 = lambda offset: value if offset == register else read(offset)
        with pytest.raises(BitstreamError, match=cause):
            Accelerator(sim)
        assert sim.sim("write_edge") == 0 and sim.released


@pytest.mark.parametrize(
    ("address", "size", "error", "cause"),
    [
        (0x1008, 1 << 16, ArgumentError, "misaligned"),
        (2**64 - 4096, 1 << 16, ArgumentError, "overflows"),
        (0x1000, 4096, BackendError, "has 4096 bytes, and this design needs"),
    ],
)
def test_an_unfit_dma_buffer(address, size, error, cause):
    with Observed("s0k0v0", size=size) as sim:
        sim.memory_bus_address = address
        with pytest.raises(error, match=cause):
            Accelerator(sim)


@pytest.fixture
def linux(tmp_path):
    """Its registers read as zero."""
    write_linux(tmp_path)
    return tmp_path


def test_uio_reads_the_mapped_registers(linux):
    (linux / "dev/uio4").write_bytes(struct.pack("<II4088x", 0x46414C43, 0x01_07_00))
    with pytest.raises(BitstreamError):
        Accelerator(f"uio:root={linux}")


@pytest.mark.parametrize(
    ("missing", "cause"),
    [
        ("sys/class/uio/uio4/name", "no UIO device is named falcon"),
        ("sys/class/u-dma-buf/falcon-dma/size", "are the u-dma-buf driver and"),
        ("dev/uio4", "cannot map .*/dev/uio4: No such file"),
        ("dev/falcon-dma", "cannot map .*/dev/falcon-dma"),
    ],
)
def test_uio_says_what_is_missing(linux, missing, cause):
    (linux / missing).unlink()
    with pytest.raises(BackendError, match=cause):
        Accelerator(f"uio:root={linux}")


def test_uio_does_not_guess_between_devices(linux):
    (linux / "sys/class/uio/uio0/name").write_text("falcon\n")
    with pytest.raises(BackendError, match="several UIO devices"):
        Accelerator(f"uio:root={linux}")


def test_only_one_handle_and_process_holds_a_device(linux):
    other_process = (
        sys.executable,
        "-c",
        f"import falcon_fpga as f; f.Accelerator('uio:root={linux}')",
    )
    with Observed("s0k0v0") as sim:
        sim.register_address = 0xA000_0000
        with Accelerator(sim) as hw:
            with pytest.raises(DeviceBusyError, match="in use"):
                Accelerator(sim)
            assert "DeviceBusyError" in run(*other_process, expect=1)
            assert hw.loopback(b"still mine") == b"still mine"
    assert "BitstreamError" in run(*other_process, expect=1)  # past the lock


def test_two_accelerators_cannot_share_a_dma_buffer(linux):
    with Observed("s0k0v0", address=0x8_0000_0000) as sim:
        sim.register_address = 0xB000_0000
        with Accelerator(sim), pytest.raises(DeviceBusyError, match="the DMA buffer is in use"):
            Accelerator(f"uio:root={linux}")
    with pytest.raises(BitstreamError):  # past both locks
        Accelerator(f"uio:root={linux}")


@pytest.mark.parametrize("mode", range(8))
def test_uio_refuses_device_memory(linux, mode):
    cause = "has sync_mode 5.*device memory; write 2 to" if mode == 5 else "wrong bitstream"
    with pytest.raises(BackendError, match=cause):
        Accelerator(write_linux(linux, mode))


@pytest.mark.parametrize(
    ("settings", "error", "cause"),
    [
        ({"memory_type": "fast"}, ArgumentError, "memory_type must be one of"),
        ({"interrupt_device": "/missing/uio9"}, BackendError, "/missing/uio9: No such file"),
        ({"interrupt_device": "uio9", "interrupt_input": 32}, ArgumentError, "inputs are 0 to 31"),
    ],
)
def test_a_transport_that_describes_itself_wrongly(settings, error, cause):
    class Wrong(Transport):
        name, memory, memory_bus_address = "wrong", bytearray(1 << 16), 0
        read32 = write32 = None

    vars(transport := Wrong()).update(settings)
    with pytest.raises(error, match=cause):
        Accelerator(transport)


def test_mapped_registers_are_reached_without_python():
    class Mapped(Transport):
        name, memory, memory_bus_address = "mapped", bytearray(1 << 16), 0
        registers = bytearray(struct.pack("<I4092x", 0x12345678))
        read32 = write32 = None

    with pytest.raises(BitstreamError, match="reads 0x12345678"):
        Accelerator(Mapped())


def test_a_job_that_is_done_at_once_is_not_waited_for():
    with Observed("s0k0v0") as sim, Accelerator(sim) as hw:
        sim.after_doorbell, sim.wait = lambda job: sim.sim("run", 1000), None
        assert hw.loopback(b"quick") == b"quick"
        del sim.wait


def test_a_transports_own_wait_may_fall_back_on_polling():
    with Observed("s0k0v0") as sim, Accelerator(sim) as hw:
        sim.wait = lambda seconds: (sim.sim("run", 20), Transport.wait(sim, seconds))[1]
        assert hw.loopback(b"quick") == b"quick"


@pytest.mark.parametrize(
    ("features", "call", "cause"),
    [
        (0x31, lambda hw: hw.generate_keypair(512, scheme="solmae"), "scheme SOLMAE"),
        (0x31, lambda hw: hw.load_key(b"\xc9" + bytes(1280)), "scheme SOLMAE"),
        (0x31, lambda hw: hw.verify(b"\x89" + bytes(896), b"", b""), "scheme SOLMAE"),
        (0x32, lambda hw: hw.load_key(vector().private_key), "scheme Falcon"),
        (0x13, lambda hw: hw.generate_keypair(1024), "degree 1024"),
        (0x23, lambda hw: hw.verify(vector().public_key, b"", b""), "degree 512"),
    ],
)
def test_a_missing_scheme_or_degree_is_named(features, call, cause):
    with Observed("s0k0v0") as sim:
        read, claimed = sim.read32, {Reg.FEATURES: features, Reg.CAPABILITIES: 0x10_01_01_01}
        sim.read32 = lambda offset: claimed.get(offset, read(offset))
        hw = Accelerator(sim)
        assert ("solmae" in hw.info.schemes) == bool(features & 2)
        assert (512 in hw.info.degrees) == (features != 0x23)
        with pytest.raises(MissingCoreError, match=f"built without the {cause}"):
            call(hw)
        with pytest.raises(MissingCoreError):  # the cores that it claimed cannot be wiped
            hw.close()
