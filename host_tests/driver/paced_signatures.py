"""Prints the test key's Falcon-512 signatures as C initializers, for paced_cores.h."""

from host_tests.driver.known_answers import MESSAGE, SEED, SIGNATURES
from kat import reference

if __name__ == "__main__":
    private_key, _ = reference.generate_keypair(512, SEED)
    for number in range(SIGNATURES):
        signature = reference.sign(private_key, MESSAGE, bytes([number]), format="padded")
        print(f"{{{', '.join(map(str, signature))}}},")
