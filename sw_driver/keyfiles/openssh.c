/* The keys of Open Quantum Safe's OpenSSH and libssh (OpenSSH's PROTOCOL.key, and RFC 4251). */
#include <string.h>

#include "keyfiles.h"

#define TYPE_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789@.-"
enum { MAX_TYPE_BYTES = 64, NUMBER_BYTES = 4 };

static bool refuse_damage(problem* why) {
  return REFUSE(why, "is an OpenSSH key that is damaged or cut short");
}

/* These two give an absent span, and leave nothing more to take, if `*fields` is too short. */
static span take(span* fields, size_t bytes) {
  if (!fields->data || bytes > fields->bytes) return *fields = (span){0};
  const span taken = {fields->data, bytes};
  *fields = after(*fields, bytes);
  return taken;
}

static span take_string(span* fields) {
  const span length = take(fields, NUMBER_BYTES);
  size_t bytes = 0;
  for (size_t i = 0; i < length.bytes; i++) bytes = bytes << 8 | length.data[i];
  return take(fields, bytes);
}

/* 0 comes with a problem. */
static unsigned degree_of_type(span type, problem* why) {
  if (spans_equal(type, SPAN_OF("ssh-falcon512"))) return 512;
  if (spans_equal(type, SPAN_OF("ssh-falcon1024"))) return 1024;
  const phrase name = say("%.*s", (int)type.bytes, type.data ? (const char*)type.data : "");
  if (!type.bytes || type.bytes > MAX_TYPE_BYTES ||
      strspn(name.text, TYPE_CHARACTERS) != type.bytes) {
    return refuse_damage(why);
  }
  return REFUSE(why, "is an OpenSSH key of the type %s, which is not supported", name.text);
}

static bool is_falcon(half_kind half, span data, unsigned degree) {
  return data.bytes == key_bytes(half, degree) && data.data[0] == falcon_header(half, degree);
}

static bool read_public_blob(span blob, key_file* key, problem* why) {
  const unsigned degree = degree_of_type(take_string(&blob), why);
  const span public_key = take_string(&blob);
  if (!degree) return false;
  return is_falcon(PUBLIC_HALF, public_key, degree) ? as_key(public_key, key) : refuse_damage(why);
}

bool read_openssh_private_key(span data, key_file* key, problem* why) {
  const span magic = SPAN_OF("openssh-key-v1\0");
  if (!spans_equal(take(&data, magic.bytes), magic)) return refuse_damage(why);
  const span cipher = take_string(&data);
  take_string(&data); /* how the cipher's key is derived */
  take_string(&data);
  /* OpenSSH itself writes and reads no other count of keys. */
  if (!spans_equal(take(&data, NUMBER_BYTES), SPAN_OF("\0\0\0\1"))) return refuse_damage(why);
  if (!read_public_blob(take_string(&data), key, why)) return false;
  if (!spans_equal(cipher, SPAN_OF("none"))) {
    return REFUSE(why, "is an OpenSSH key with a passphrase, which is not supported");
  }
  span secret = take_string(&data);
  const span check = take(&secret, NUMBER_BYTES), repeated = take(&secret, NUMBER_BYTES);
  const unsigned degree = degree_of_type(take_string(&secret), why);
  const span public_key = take_string(&secret), private_key = take_string(&secret);
  if (data.bytes || !spans_equal(check, repeated) || !spans_equal(public_key, public_key_in(key)) ||
      degree != key_degree(PUBLIC_HALF, public_key) ||
      !is_falcon(PRIVATE_HALF, private_key, degree)) {
    return refuse_damage(why);
  }
  memcpy(key->private_key, private_key.data, private_key.bytes);
  key->private_key_bytes = private_key.bytes;
  return true;
}

/* Mail programs break the line, so only its known length tells where the comment starts. */
static bool read_line(span type, const char* blob, key_file* key, problem* why) {
  const unsigned degree = degree_of_type(type, why);
  if (!degree) return false;
  const size_t bytes = 2 * NUMBER_BYTES + type.bytes + key_bytes(PUBLIC_HALF, degree);
  size_t length = 0;
  for (size_t digits = 0; blob[length] && digits < (bytes * 4 + 2) / 3; length++) {
    digits += blob[length] > ' ';
  }
  uint8_t* const room = secret_room(DECODING_ROOM(length), why);
  const bool is_read = room && read_public_blob(from_base64(blob, length, room), key, why);
  falcon_fpga_secret_free(room);
  return is_read;
}

bool read_openssh_line(const char** text, key_file* key, problem* why) {
  for (const char* word = *text; *word; word = *text) {
    const span type = {(const uint8_t*)word, strcspn(word, " \n")};
    *text = word + type.bytes + strspn(word + type.bytes, " \n");
    const bool is_type = starts_with(type, SPAN_OF("ssh-")) || starts_with(type, SPAN_OF("sk-")) ||
                         starts_with(type, SPAN_OF("ecdsa-"));
    /* The blob starts with the length of the type's name, and so with AAAA. */
    if (is_type && strspn(word, TYPE_CHARACTERS) == type.bytes && !strncmp(*text, "AAAA", 4)) {
      return read_line(type, *text, key, why);
    }
  }
  *text = NULL;
  return true;
}
