/* The standard encodings of keys and signatures: their headers, sizes and look-alikes. */
#include <string.h>

#include "keyfiles.h"

/* A header byte is one of these nibbles over logn. CT signatures share the private key's. */
enum { PRIVATE = 0x50, SOLMAE_PRIVATE = 0xC0, SOLMAE_PUBLIC = 0x80 };
enum { COMPRESSED = 0x30, CT = 0x50, NIST = 0x20 };
enum { MODULUS = 12289, NONCE_BYTES = FALCON_FPGA_NONCE_BYTES };

static uint8_t logn(unsigned degree) { return degree == 512 ? 9 : 10; }

size_t key_bytes(half_kind half, unsigned degree) {
  return half ? FALCON_FPGA_PRIVATE_KEY_BYTES(degree) : FALCON_FPGA_PUBLIC_KEY_BYTES(degree);
}

uint8_t falcon_header(half_kind half, unsigned degree) {
  return (half ? PRIVATE : 0) | logn(degree);
}

unsigned key_degree(half_kind half, span data) {
  for (unsigned degree = 512; degree <= 1024; degree *= 2) {
    const uint8_t solmae = (half ? SOLMAE_PRIVATE : SOLMAE_PUBLIC) | logn(degree);
    /* GUARD: key_file_length */
    if (data.bytes != key_bytes(half, degree)) continue;
    if (data.data[0] == falcon_header(half, degree) || data.data[0] == solmae) return degree;
  }
  return 0;
}

/* A coefficient takes at least 9 bits. */
static bool fits_compressed(size_t bytes, unsigned degree) {
  return bytes >= 1 + NONCE_BYTES + degree * 9 / 8 &&
         bytes <= FALCON_FPGA_COMPRESSED_MAX_BYTES(degree);
}

unsigned signature_degree(span data) {
  for (unsigned degree = 512; degree <= 1024; degree *= 2) {
    if ((fits_compressed(data.bytes, degree) && data.data[0] == (COMPRESSED | logn(degree))) ||
        (data.bytes == FALCON_FPGA_CT_BYTES(degree) && data.data[0] == (CT | logn(degree)))) {
      return degree;
    }
  }
  return 0;
}

/* Also if it lacks its header byte, as Bouncy Castle's Falcon keys do. */
static size_t copy_half(half_kind half, span data, uint8_t* to) {
  for (unsigned degree = 512; degree <= 1024; degree *= 2) {
    /* A padded Falcon-1024 signature is as long as such a Falcon-512 private key, whose first two
     * coefficients are too small to look like a header. */
    const bool lacks_header =
        data.bytes == key_bytes(half, degree) - 1 && !(half && describe_signature(data).text[0]);
    if (!lacks_header && key_degree(half, data) != degree) continue;
    *to = falcon_header(half, degree);
    memcpy(to + lacks_header, data.data, data.bytes);
    return data.bytes + lacks_header;
  }
  return 0;
}

bool as_key(span data, key_file* key) {
  span private_key = data, public_key = data;
  for (unsigned degree = 512; degree <= 1024; degree *= 2) {
    const span first = {data.data, key_bytes(PRIVATE_HALF, degree)};
    if (data.bytes > first.bytes && key_degree(PRIVATE_HALF, first) == degree &&
        key_degree(PUBLIC_HALF, after(data, first.bytes)) == degree) {
      private_key = first, public_key = after(data, first.bytes);
    }
  }
  key->private_key_bytes = copy_half(PRIVATE_HALF, private_key, key->private_key);
  key->public_key_bytes = copy_half(PUBLIC_HALF, public_key, key->public_key);
  return key->private_key_bytes || key->public_key_bytes;
}

/* Falcon packs its numbers from the top bit down, and FN-DSA from the bottom up. */
typedef enum { FALCON_ORDER, FN_DSA_ORDER } bit_order;

static unsigned field(const uint8_t* packed, unsigned bits, unsigned index, bit_order order) {
  const unsigned start = bits * index, first = start / 8, last = (start + bits - 1) / 8;
  uint32_t window = 0;
  for (unsigned i = first; i <= last; i++) {
    window |= (uint32_t)packed[i] << 8 * (order == FALCON_ORDER ? last - i : i - first);
  }
  return window >> (order == FALCON_ORDER ? -(start + bits) % 8 : start % 8) & ((1U << bits) - 1);
}

static bool is_reduced(const uint8_t* h, unsigned degree, bit_order order) {
  for (unsigned i = 0; i < degree; i++) {
    if (field(h, 14, i, order) >= MODULUS) return false;
  }
  return true;
}

/* Half are large in random bytes, and about 1% at most in a key. */
static bool is_small(const uint8_t* f, unsigned degree, bit_order order) {
  const unsigned bits = degree == 512 ? 6 : 5;
  unsigned large = 0;
  for (unsigned i = 0; i < degree; i++) {
    const unsigned top = field(f, bits, i, order) >> (bits - 2);
    large += (top ^ top >> 1) & 1;
  }
  return large < degree / 8;
}

bool looks_real(const key_file* key) {
  const unsigned degree = key_degree(PRIVATE_HALF, private_key_in(key));
  return degree ? is_small(key->private_key + 1, degree, FALCON_ORDER)
                : is_reduced(key->public_key + 1, key_degree(PUBLIC_HALF, public_key_in(key)),
                             FALCON_ORDER);
}

phrase describe_key(const key_file* key) {
  const half_kind half = key->private_key_bytes ? PRIVATE_HALF : PUBLIC_HALF;
  const span data = half ? private_key_in(key) : public_key_in(key);
  const bool is_solmae = falcon_fpga_key_scheme(data.data, data.bytes) == FALCON_FPGA_SCHEME_SOLMAE;
  if (key->name[0] && !half) return say("the name of a key that a server holds");
  return say("a %s-%u %s key", is_solmae ? "SOLMAE" : "Falcon", key_degree(half, data),
             half ? "private" : "public");
}

phrase describe_wrong_header(span data) {
  for (unsigned degree = 512; degree <= 1024; degree *= 2) {
    /* A CT signature that was cut to this length has no zero padding. */
    if (data.bytes == FALCON_FPGA_PADDED_BYTES(degree) && data.data[0] == (CT | logn(degree)) &&
        !data.data[data.bytes - 1]) {
      return say(
          "a padded Falcon-%u signature whose header should be 0x%02X (the falcon-rust crate "
          "writes 0x%02X)",
          degree, COMPRESSED | logn(degree), data.data[0]);
    }
  }
  return (phrase){0};
}

phrase describe_signature(span data) {
  const unsigned degree = signature_degree(data);
  if (!degree) return describe_wrong_header(data);
  if (data.bytes != FALCON_FPGA_SOLMAE_SIGNATURE_BYTES(degree)) {
    return say("a Falcon-%u signature", degree);
  }
  return say("a %s signature", degree == 512 ? "Falcon-512 or SOLMAE-512" : "SOLMAE-1024");
}

/* NIST's `sm`: the length of its last part, the nonce, the message, and the rest of a signature. */
phrase describe_signed_message(span data) {
  const size_t head = 2 + NONCE_BYTES;
  const size_t rest = data.bytes > head ? (size_t)data.data[0] << 8 | data.data[1] : 0;
  for (unsigned degree = 512; degree <= 1024; degree *= 2) {
    if (fits_compressed(NONCE_BYTES + rest, degree) && head + rest <= data.bytes &&
        data.data[data.bytes - rest] == (NIST | logn(degree))) {
      return say("a NIST signed message (sm)%s", head + rest < data.bytes
                                                     ? ", which has the message inside it"
                                                     : " that holds no message");
    }
  }
  return (phrase){0};
}

phrase describe_unsupported(span data) {
  /* Falcon-1024's headers with the top bit set, and a version byte in place of the nonce. */
  const size_t with_nonce = data.bytes + NONCE_BYTES - 1;
  if ((starts_with(data, SPAN_OF("\xBA\0")) && fits_compressed(with_nonce, 1024)) ||
      (starts_with(data, SPAN_OF("\xDA\0")) && with_nonce == FALCON_FPGA_CT_BYTES(1024))) {
    return say("a signature of Algorand's deterministic Falcon");
  }
  for (unsigned degree = 512; degree <= 1024; degree *= 2) {
    enum { HASH_BYTES = 64 }; /* of the public key, which FN-DSA appends */
    if (data.bytes == key_bytes(PRIVATE_HALF, degree) + HASH_BYTES &&
        data.data[0] == falcon_header(PRIVATE_HALF, degree) &&
        is_small(data.data + 1, degree, FN_DSA_ORDER)) {
      return say("an FN-DSA private key");
    }
    if (key_degree(PUBLIC_HALF, data) == degree &&
        is_reduced(data.data + 1, degree, FN_DSA_ORDER) &&
        !is_reduced(data.data + 1, degree, FALCON_ORDER)) {
      return say("most likely an FN-DSA public key (its numbers are packed little-endian)");
    }
  }
  return (phrase){0};
}
