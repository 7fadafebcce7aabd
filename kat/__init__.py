"""The judge of the tests: the C reference and NIST's known answers. Never part of the product."""
