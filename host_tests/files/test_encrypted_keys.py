"""Keys under a passphrase, judged by `hashlib` and `cryptography`."""

import base64
import contextlib
import hashlib
import io
import os
import pty
import select
import subprocess
import sys
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from falcon_fpga import files
from falcon_fpga.files import FileFormatError

from host_tests.files.samples import COMMAND, VERIFY, case, contents, pem, private_key_info, tlv

KEY, PUB = case("raw512.key"), case("raw512.pub")
SALT, IV = b"salt" * 4, bytes(range(16))
PBES2, PBKDF2 = (tlv(6, bytes.fromhex(f"2a864886f70d0105{last}")) for last in ("0d", "0c"))
SCRYPT, AES = (tlv(6, bytes.fromhex(oid)) for oid in ("2b06010401da47040b", "60864801650304012a"))


def number(value):
    return tlv(2, value.to_bytes(value.bit_length() // 8 + 1, "big"))


def encrypted(derivation, cipher_key):
    padder, cipher = padding.PKCS7(128).padder(), Cipher(algorithms.AES(cipher_key), modes.CBC(IV))
    plain = padder.update(private_key_info(11, tlv(4, KEY + PUB))) + padder.finalize()
    scheme = tlv(0x30, PBES2, tlv(0x30, derivation, tlv(0x30, AES, tlv(4, IV))))
    return tlv(0x30, scheme, tlv(4, cipher.encryptor().update(plain)))


def by_pbkdf2(passphrase, claimed=3):
    derivation = tlv(0x30, PBKDF2, tlv(0x30, tlv(4, SALT), number(claimed)))
    return encrypted(derivation, hashlib.pbkdf2_hmac("sha1", passphrase, SALT, 3, 32))


def by_scrypt(passphrase, claimed=(16, 2, 1)):
    derivation = tlv(0x30, SCRYPT, tlv(0x30, tlv(4, SALT), *map(number, claimed)))
    return encrypted(derivation, hashlib.scrypt(passphrase, salt=SALT, n=16, r=2, p=1, dklen=32))


def read(content, passphrase, private=True):
    return files.read_key(io.BytesIO(content), private=private, passphrase=passphrase)


@pytest.mark.parametrize("lock", [by_pbkdf2, by_scrypt])
@pytest.mark.parametrize("passphrase", [b"", "pass w\xf6rd".encode()])
def test_only_its_passphrase_opens_a_key(lock, passphrase):
    der = lock(passphrase)
    for content in (der, pem("ENCRYPTED PRIVATE KEY", der).encode("utf-16"), der.hex().encode()):
        assert read(content, passphrase) == read(content, lambda: passphrase) == (KEY, PUB, False)
    for wrong in range(600):  # one in 256 leaves a right padding
        with pytest.raises(FileFormatError, match="the passphrase is wrong"):
            read(der, b"%d" % wrong)


def test_the_passphrase_is_asked_for_only_if_it_is_needed():
    beside = pem("ENCRYPTED PRIVATE KEY", by_pbkdf2(b"x")).encode() + case("cert512.pem")
    assert read(beside, pytest.fail, private=False).standard == PUB
    assert read(case("pkcs8-pair512.pem"), pytest.fail).standard == KEY
    with pytest.raises(FileFormatError, match="holds 2 different keys"):
        read(beside + case("cert1024.der"), b"x")


def test_a_file_cannot_ask_for_hours_of_hashing():
    for content in (by_scrypt(b"x", (1 << 14, 1, 700)), by_pbkdf2(b"x", 10_000_001)):
        with pytest.raises(FileFormatError, match="over 10 million rounds"):
            read(content, b"x")


def test_keygen_encrypts_as_the_manual_says_and_sign_takes_the_passphrase(run):
    Path("secret").write_bytes("\ufeffpass w\xf6rd \r\nnot this line\n".encode())
    assert "encrypted" in run("keygen --key key --pub pub --passphrase-file secret --force").out
    first, *lines, _ = Path("key").read_text().splitlines()
    der = base64.b64decode("".join(lines))
    before, _, rest = der.partition(number(600_000))
    salt = next(before[-n:] for n in (16, 8) if before[-n - 2 : -n] == bytes([4, n]))
    rest = rest.partition(AES + b"\4\x10")[2]
    cipher_key = hashlib.pbkdf2_hmac("sha256", "pass w\xf6rd ".encode(), salt, 600_000)
    plain = Cipher(algorithms.AES(cipher_key), modes.CBC(rest[:16])).decryptor().update(rest[20:])
    assert "ENCRYPTED" in first and read(plain, None).public_key == files.read_public_key("pub")
    assert run("sign --key key --passphrase-file secret --in message --out sig --force").status == 0
    assert run(VERIFY).status == 0


def test_convert_keeps_or_drops_a_passphrase_and_says_which(run):
    Path("key").write_bytes(by_pbkdf2(b"x"))
    Path("secret").write_text("x")
    convert = "convert --in key --passphrase-file secret --out"
    assert "(raw, not encrypted)" in run(f"{convert} plain --to raw").out
    assert "(pem, encrypted)" in run(f"{convert} locked --to pem --encrypt").out
    assert run(f"{convert} public --to raw --public").status == 0
    made = contents()
    assert (made["plain"], made["public"]) == (KEY, PUB) and b"ENCRYPTED" in made["locked"]


@pytest.mark.parametrize(
    ("line", "secret", "message"),
    [
        ("convert --in key --out new --to pem", b"x", "to give it one, add --encrypt"),
        ("convert --in pub --out new --to pem --encrypt", b"x", "only a private key"),
        ("keygen --key new --pub p --encoding hex", b"x", "only pem and der"),
        ("keygen --key new --pub p --scheme solmae", b"x", "SOLMAE has no OID"),
        ("keygen --key new --pub p", b"\n", "the passphrase is empty"),
        ("keygen --key new --pub p", "x".encode("utf-16"), "save it as UTF-8"),
        ("keygen --key new --pub p", b"x" * 1024, "over 1,023 bytes"),
        ("keygen --key secret --pub p --force", b"x", "are the same file"),
    ],
    ids=range(8),
)
def test_a_passphrase_that_would_protect_nothing_is_refused(run, line, secret, message):
    Path("secret").write_bytes(secret)
    before = contents()
    status, _, err = run(f"{line} --passphrase-file secret")
    assert status == 2 and message in err and contents() == before


def on_a_terminal(line, *answers, program=(COMMAND,)):
    """The exit status, and all that the terminal has shown."""
    ours, theirs = pty.openpty()
    command = ["setsid", "--ctty", "--wait", *program, *line.split()]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)

        def read(count):
            if not select.select([ours], [], [], 60)[0]:
                process.kill()
                pytest.fail("the command hangs")
            return os.read(ours, count)

        shown = b""
        for answer in answers:
            while not (shown := shown + read(1)).endswith(b": "):
                pass
            os.write(ours, answer)
        with contextlib.suppress(OSError):  # how a terminal ends
            while more := read(999):
                shown += more
    os.close(ours)
    return process.returncode, shown


# Leaves Python as a signal does that comes just before a system call: noted, but unheard by it.
EARLY_CTRL_C = """
import _thread, sys, termios, threading
from falcon_fpga.cli import main
quieten = termios.tcsetattr
def quieten_and_interrupt(*arguments):
    termios.tcsetattr = quieten
    quieten(*arguments)
    threading.Timer(0.2, _thread.interrupt_main).start()
termios.tcsetattr = quieten_and_interrupt
sys.exit(main())
"""


def test_a_ctrl_c_just_before_the_prompt_waits_is_heard(run):
    Path("key").write_bytes(by_pbkdf2(b"sesame"))
    program = sys.executable, "-c", EARLY_CTRL_C
    status, shown = on_a_terminal("sign --key key message", program=program)
    assert status == 130 and b"Passphrase of key: " in shown


def test_the_command_asks_on_a_terminal_and_shows_nothing_of_the_answer(run):
    Path("key").write_bytes(by_pbkdf2(b"sesame"))
    status, shown = on_a_terminal("sign --key key message", b"sesame\n")
    assert status == 0 and b"Passphrase of key: " in shown and b"sesame" not in shown
    assert on_a_terminal("sign --key key pub", b"\3")[0] == 130
    status, shown = on_a_terminal("keygen --key k --pub p --encrypt", b"one\n", b"two\n")
    assert status == 2 and b"differ" in shown and not Path("k").exists()
    line = [COMMAND, "sign", "--key", "key", "pub"]
    done = subprocess.run(line, start_new_session=True, capture_output=True)
    assert done.returncode == 2 and b"give --passphrase-file" in done.stderr
    subprocess.run([*line, "--passphrase-file", "-"], input=b"sesame", check=True)
