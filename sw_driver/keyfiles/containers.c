/* The one key in a file of PEM blocks, DER elements or OpenSSH lines, joined in any order. */
#include <string.h>

#include "keyfiles.h"

/* Certificates wait until all are known, since only then is it clear whether they are a chain. */
typedef struct kept {
  struct kept* next;
  certificate parsed;
  size_t bytes;
  uint8_t der[];
} kept;

typedef struct {
  request wanted;
  problem* why;
  key_file *key, *part; /* all that is known so far, and what was read last */
  kept* certificates;
  size_t containers;
  const uint8_t *first_start, *last_end; /* of the containers that add_elements() has found */
  uint64_t work;
  phrase first_label;
  bool has_pair, has_public_part, skipped_encrypted;
} search;

static key_file* next_part(search* self) {
  *self->part = (key_file){.private_key = self->part->private_key};
  return self->part;
}

static bool differ(span one, span other) {
  return one.data && other.data && !spans_equal(one, other);
}

static bool add_part(search* self) {
  key_file *const key = self->key, *const part = self->part;
  /* GUARD: one_key_in_a_file */
  if (differ(private_key_in(key), private_key_in(part)) ||
      differ(public_key_in(key), public_key_in(part)) ||
      (key->name[0] && part->name[0] && strcmp(key->name, part->name) != 0)) {
    return REFUSE(self->why,
                  "holds 2 different keys or more; put the one to use in a file of its own");
  }
  if (part->private_key_bytes) {
    memcpy(key->private_key, part->private_key, key->private_key_bytes = part->private_key_bytes);
  }
  if (part->public_key_bytes) {
    memcpy(key->public_key, part->public_key, key->public_key_bytes = part->public_key_bytes);
  }
  if (part->name[0]) memcpy(key->name, part->name, sizeof key->name);
  key->padded |= part->padded;
  self->has_pair |= part->private_key_bytes && part->public_key_bytes;
  self->has_public_part |= !part->private_key_bytes;
  return true;
}

static bool keep_certificate(search* self, span der) {
  kept** last = &self->certificates;
  for (; *last; last = &(*last)->next) {
    if ((*last)->bytes == der.bytes && memcmp((*last)->der, der.data, der.bytes) == 0) return true;
  }
  kept* const copy = *last = secret_room(sizeof *copy + der.bytes, self->why);
  if (!copy) return false;
  memcpy(copy->der, der.data, copy->bytes = der.bytes);
  return as_certificate((span){copy->der, copy->bytes}, &copy->parsed);
}

/* Only the first counts, if each of the others issued the one before it. */
static bool add_certificates(search* self) {
  bool is_chain = true;
  for (const kept* each = self->certificates; each && each->next; each = each->next) {
    is_chain &= is_issued_by(&each->parsed, &each->next->parsed);
  }
  for (const kept* each = self->certificates; each; each = is_chain ? NULL : each->next) {
    if (!read_public_key_info(each->parsed.public_key_info, next_part(self), self->why) ||
        !add_part(self)) {
      return false;
    }
  }
  return true;
}

static bool is_pkcs12(span der) {
  span fields = der_only(der, DER_SEQUENCE);
  return der_take(&fields, DER_INTEGER).data &&
         spans_equal(take_algorithm(&fields), SPAN_OF("\x2A\x86\x48\x86\xF7\x0D\x01\x07\x01"));
}

static bool is_container(span der) {
  return is_private_key_info(der) || is_public_key_info(der) || is_encrypted_key_info(der) ||
         is_pkcs12(der) || as_certificate(der, &(certificate){0});
}

static bool add_container(search* self, span der) {
  problem* const why = self->why;
  key_file* const part = next_part(self);
  self->containers++;
  if (is_private_key_info(der)) return read_private_key_info(der, part, why) && add_part(self);
  if (is_public_key_info(der)) return read_public_key_info(der, part, why) && add_part(self);
  if (is_encrypted_key_info(der)) {
    return read_encrypted_key_info(der, self->wanted.passphrase, &self->work, part, why) &&
           add_part(self);
  }
  if (!is_pkcs12(der)) return keep_certificate(self, der);
  return REFUSE(why,
                "is a PKCS#12 bundle; its key comes out, encrypted, with: openssl pkcs12 -nocerts "
                "-provider default -provider falcon_fpga");
}

/* A SEQUENCE that starts with another or with an INTEGER, as all containers do. Gives the size that
 * it claims, or 0. */
static size_t claimed_bytes(span data) {
  if (data.bytes < 5 || data.data[0] != DER_SEQUENCE) return 0;
  const uint8_t* const at = data.data;
  const size_t header = at[1] == 0x82 ? 4 : at[1] == 0x81 ? 3 : 2;
  if (at[1] < 0x20 || at[1] == 0x80 || at[1] > 0x82) return 0;
  if (at[header] != DER_SEQUENCE && at[header] != DER_INTEGER) return 0;
  return header + (header == 4 ? (size_t)at[2] << 8 : 0) + at[header - 1];
}

/* The containers anywhere in `data`. OpenSSL's trust settings, say, follow a certificate. They are
 * blanked in `copy`, if there is one. */
static bool add_elements(search* self, span data, uint8_t* copy) {
  for (size_t at = 0, step; at < data.bytes; at += step) {
    const span element = {data.data + at, claimed_bytes(after(data, at))};
    const bool is_one = element.bytes && element.bytes <= data.bytes - at && is_container(element);
    if (is_one && !self->first_start) self->first_start = element.data;
    if (is_one) self->last_end = element.data + element.bytes;
    if (is_one && !add_container(self, element)) return false;
    if (is_one && copy) memset(copy + at, '\n', element.bytes);
    /* What lies inside a file of another kind is not that file's key. */
    step = is_one || (at == 0 && element.bytes && element.data[1] == 0x82) ? element.bytes : 1;
  }
  return true;
}

static bool ends_with(const char* text, const char* end) {
  return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool add_block(search* self, const pem_block* block, uint8_t* room) {
  static const char* const others[] = {"RSA ", "EC ", "DSA ", "SSH2 "};
  const char* const label = block->label;
  problem* const why = self->why;
  if (!ends_with(label, "PRIVATE KEY") && !ends_with(label, "PUBLIC KEY") &&
      !ends_with(label, "CERTIFICATE")) {
    return true;
  }
  /* Nobody can mean this one by the public key that stands beside it. */
  if (!strncmp(label, "ENCRYPTED", 9) && !self->wanted.wants_private && !self->wanted.passphrase) {
    return self->skipped_encrypted = true;
  }
  for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
    if (strncmp(label, others[i], strlen(others[i])) != 0) continue;
    return REFUSE(why, "has a PEM block, %s, of a kind that is not supported", label);
  }
  const span data = from_base64(block->body, block->body_length, room);
  if (!data.data) return REFUSE(why, "has a PEM block, %s, whose base64 is damaged", label);
  if (strcmp(label, "OPENSSH PRIVATE KEY") == 0) {
    self->containers++;
    return read_openssh_private_key(data, next_part(self), why) && add_part(self);
  }
  const size_t before = self->containers;
  return add_elements(self, data, NULL) &&
         (self->containers > before ||
          REFUSE(why, "has a PEM block, %s, that is damaged or cut short", label));
}

/* Leaves in `text` only what stands around the blocks, which RFC 7468 allows. */
static bool add_blocks(search* self, char* text, uint8_t* room) {
  for (pem_block block; find_pem_block(text, &block, self->why); text = block.end) {
    if (!block.start) return true;
    if (!self->first_label.text[0]) self->first_label = say("%s", block.label);
    if (!add_block(self, &block, room)) break;
    memset(block.start, '\n', (size_t)(block.end - block.start));
  }
  return false;
}

static bool add_lines(search* self, const char* text) {
  while (read_openssh_line(&text, next_part(self), self->why)) {
    if (!text) return true;
    self->containers++;
    if (!add_part(self)) break;
  }
  return false;
}

static bool add_bare(search* self, span data) {
  key_file* const part = next_part(self);
  if (!as_key(data, part)) return add_elements(self, data, NULL);
  if (!looks_real(part)) return true;
  /* `openssl x509 -text` prints each certificate's key once more. */
  for (const kept* each = self->certificates; each && !part->private_key_bytes; each = each->next) {
    if (memmem(each->der, each->bytes, part->public_key + 1, part->public_key_bytes - 1))
      return true;
  }
  return add_part(self);
}

static bool add_digits(search* self, const char* digits, size_t length, uint8_t* room) {
  const span data = from_hex_or_base64(digits, length, room, &(problem){0});
  return !data.data || add_bare(self, data);
}

/* What `cat` may have put beside a container: a raw key at one end of the file... */
static bool add_raw_key(search* self, span outside, bool is_last) {
  for (unsigned i = 0; i < 4; i++) {
    const half_kind half = i & 1 ? PRIVATE_HALF : PUBLIC_HALF;
    const size_t bytes = key_bytes(half, i & 2 ? 1024 : 512);
    if (bytes > outside.bytes) continue;
    const span end = {outside.data + (is_last ? outside.bytes - bytes : 0), bytes};
    uint8_t bits = 0;
    for (size_t at = 0; at < bytes; at++) bits |= end.data[at];
    if (bits >> 7 && key_degree(half, end) && !add_bare(self, end)) return false;
  }
  return true;
}

/* ...or whole lines of hex or base64, all but the last too long to be a word. */
static bool add_runs_of_digits(search* self, const char* line, uint8_t* room) {
  enum { WORD = 40 };
  for (const char* run = NULL;; line += strcspn(line, "\n") + 1) {
    const size_t digits = strspn(line, BASE64_DIGITS ":");
    const char* end = line + digits + strspn(line + digits, "=");
    end += strspn(end, " ");
    const bool is_whole = digits && (*end == '\n' || !*end), is_last = !strchr(line, '\n');
    const bool is_long = is_whole && digits >= WORD;
    if (is_long && !add_digits(self, line, (size_t)(end - line), room)) return false;
    if (is_long && !run) run = line;
    if (run && (!is_long || is_last)) {
      if (!add_digits(self, run, (size_t)((is_whole ? end : line) - run), room)) return false;
      run = NULL;
    }
    if (is_last) return true;
  }
}

/* A server's file may hold both its private key and its certificate. */
static bool keep_wanted_half(const search* self) {
  if (self->wanted.wants_private || !self->has_public_part) return true;
  if (self->key->private_key_bytes && !self->has_pair) {
    (void)REFUSE(self->why,
                 "holds a private key, and a public key that may be another's; `falcon-fpga "
                 "convert --public` checks that one and writes it to a file of its own");
    self->why->remedy = FALCON_FPGA_COMPARE_HALVES;
    return false;
  }
  self->key->private_key_bytes = 0;
  return true;
}

/* Whoever makes a key or a certificate could have bytes in its DER look like PEM or an OpenSSH
 * line. So only the text outside the DER is searched for those. */
static char* add_der(search* self, span data, uint8_t* room) {
  if (data.bytes) memcpy(room, data.data, data.bytes);
  if (!add_elements(self, data, room)) return NULL;
  return tidy_text((span){room, data.bytes}, &(bool){0}, self->why);
}

static bool add_the_rest(search* self, span data, char* text, uint8_t* room) {
  /* The second half of a Falcon-1024 public key can look like a Falcon-512 one. */
  const span head = self->containers ? (span){data.data, self->first_start - data.data} : data;
  const span tail = self->containers ? after(data, self->last_end - data.data) : data;
  if (!add_blocks(self, text, room) || !add_lines(self, text)) return false;
  if (self->containers) {
    return add_raw_key(self, head, false) && add_raw_key(self, tail, true) &&
           add_runs_of_digits(self, text, room) && add_certificates(self) && keep_wanted_half(self);
  }
  if (self->skipped_encrypted) return ask_for_passphrase(self->why);
  return !self->first_label.text[0] ||
         REFUSE(self->why, "is a PEM file that holds no key or certificate: %s",
                self->first_label.text);
}

bool read_containers(span data, request wanted, key_file* key, problem* why) {
  search self = {.wanted = wanted, .why = why, .key = key, .part = new_key_file(why)};
  uint8_t* const room = secret_room(DECODING_ROOM(data.bytes), why);
  char* const text = self.part && room ? add_der(&self, data, room) : NULL;
  const bool is_read = text && add_the_rest(&self, data, text, room);
  for (kept *each = self.certificates, *next; each; each = next) {
    next = each->next;
    falcon_fpga_secret_free(each);
  }
  falcon_fpga_secret_free(text);
  falcon_fpga_secret_free(room);
  falcon_fpga_secret_free(self.part);
  return is_read;
}

phrase describe_der(span data) {
  span fields = der_only(data, DER_SEQUENCE);
  const bool has_fields = fields.bytes;
  while (der_take_whole(&fields).data) continue;
  if (has_fields && !fields.bytes) {
    return say("ASN.1 data without a SubjectPublicKeyInfo, certificate or PKCS#8 key at its top");
  }
  const size_t claimed = claimed_bytes(data);
  if (!claimed || data.data[1] != 0x82 || claimed == data.bytes) return (phrase){0};
  return say("DER that should have %s bytes and has %s", say_number(claimed).text,
             say_number(data.bytes).text);
}
