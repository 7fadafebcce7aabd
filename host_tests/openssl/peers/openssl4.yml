# The newest OpenSSL, which has another binary interface than 3.
channels:
  - conda-forge
dependencies:
  - openssl=4.0.1
