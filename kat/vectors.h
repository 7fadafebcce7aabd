// Reads build/kat/*.vectors for C++ benches. kat/vectors.py describes the format.
#ifndef FALCON_KAT_VECTORS_H_
#define FALCON_KAT_VECTORS_H_

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace kat {

using Bytes = std::vector<uint8_t>;

struct Vector {
  unsigned degree;
  unsigned count;   // the NIST vector that the key belongs to
  unsigned format;  // a falcon_job_signature_format
  Bytes key_seed;
  Bytes nonce;  // empty: the first 40 bytes of SHAKE256(sign_seed)
  Bytes sign_seed;
  Bytes message;
  Bytes private_key;
  Bytes public_key;
  Bytes signature;  // detached

  unsigned logn() const { return degree == 512 ? 9 : 10; }
};

inline Bytes read_hex(std::istream& in) {
  std::string text;
  in >> text;
  Bytes bytes(text.size() / 2);  // so "-" is empty
  for (size_t i = 0; i < bytes.size(); i++) {
    bytes[i] = static_cast<uint8_t>(std::stoul(text.substr(2 * i, 2), nullptr, 16));
  }
  return bytes;
}

// Ends the program if the file is missing, empty or cut, so that no bench passes on nothing.
inline std::vector<Vector> read_vectors(const std::string& path) {
  std::ifstream in(path);
  std::vector<Vector> vectors;
  bool whole = true;
  for (Vector v; whole && in >> v.degree >> v.count >> v.format; vectors.push_back(v)) {
    for (Bytes* field : {&v.key_seed, &v.nonce, &v.sign_seed, &v.message, &v.private_key,
                         &v.public_key, &v.signature}) {
      *field = read_hex(in);
    }
    whole = !in.fail();
  }
  if (vectors.empty() || !whole || !in.eof()) {
    std::fprintf(stderr, "cannot read vectors from %s; `make vectors` writes it\n", path.c_str());
    std::exit(2);
  }
  return vectors;
}

}  // namespace kat

#endif  // FALCON_KAT_VECTORS_H_
