/* Reads and writes DER where it lies. OpenSSL's templates would copy a private key into ordinary
 * memory, so only its calls for one item's tag and length are used. */
#ifndef FALCON_FPGA_KEYFILES_DER_H_
#define FALCON_FPGA_KEYFILES_DER_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  const uint8_t* data; /* NULL: absent */
  size_t bytes;
} span;

#define SPAN_OF(literal) ((span){(const uint8_t*)(literal), sizeof(literal) - 1})

static inline span after(span whole, size_t skipped) {
  return (span){whole.data + skipped, whole.bytes - skipped};
}

bool spans_equal(span one, span other);
bool starts_with(span whole, span start);

enum der_tag {
  DER_BOOLEAN = 0x01,
  DER_INTEGER = 0x02,
  DER_BITS = 0x03,
  DER_OCTETS = 0x04,
  DER_NULL = 0x05,
  DER_OID = 0x06,
  DER_TEXT = 0x0C,
  DER_SEQUENCE = 0x30,
  DER_SET = 0x31,
  DER_IMPLICIT = 0x80, /* these two, plus the number of an optional field */
  DER_EXPLICIT = 0xA0,
};

/* If `der` starts with a whole item of this tag, moves past it and gives its content. Otherwise it
 * gives an absent span, and raises no error. */
span der_take(span* der, unsigned tag);
/* The same for any tag, and it gives the item with its tag and length. */
span der_take_whole(span* der);
/* The content, if such an item is all that `der` holds. */
span der_only(span der, unsigned tag);

/* Writing, at `*at`, which moves on. An item is opened, filled and closed. Its length takes two
 * bytes while it is open, and then no more than it needs. */
void put(uint8_t** at, span bytes);
uint8_t* der_open(uint8_t** at, unsigned tag);
void der_close(uint8_t** at, uint8_t* opened);

#endif /* FALCON_FPGA_KEYFILES_DER_H_ */
