/* Finds the key or signature in a file, whatever its form, or says what the file is instead. */
#include <string.h>

#include "keyfiles.h"

enum {
  PRIVATE_KEY = FALCON_FPGA_READ_PRIVATE_KEY,
  PUBLIC_KEY = FALCON_FPGA_READ_PUBLIC_KEY,
  SIGNATURE = FALCON_FPGA_READ_SIGNATURE,
  OR_NAME = FALCON_FPGA_READ_OR_NAME,
  OR_OTHER = FALCON_FPGA_READ_OR_OTHER,
};

const char* name_of_wanted(unsigned flags) {
  return flags & OR_OTHER      ? "key or a detached signature"
         : flags & PRIVATE_KEY ? "private key"
         : flags & PUBLIC_KEY  ? "public key"
                               : "detached signature";
}

static bool has_key(const key_file* key) { return key->private_key_bytes || key->public_key_bytes; }

static bool refuse_as(phrase found, unsigned flags, problem* why) {
  return REFUSE(why, "is %s, not a %s", found.text, name_of_wanted(flags));
}

static bool accept_key(unsigned flags, key_file* key, problem* why) {
  if (key->private_key_bytes || flags & PUBLIC_KEY) key->name[0] = 0;
  const bool is_private = key->private_key_bytes || (key->name[0] && flags & OR_NAME);
  if (is_private ? flags & (PRIVATE_KEY | OR_OTHER)
                 : !key->name[0] && flags & (PUBLIC_KEY | OR_OTHER)) {
    return true;
  }
  return refuse_as(describe_key(key), flags, why);
}

static bool accept_signature(span data, key_file* key, problem* why) {
  key->private_key_bytes = key->public_key_bytes = 0;
  /* What is too damaged to be known may be a private key. */
  key->signature = secret_room(data.bytes, why);
  if (key->signature) memcpy(key->signature, data.data, key->signature_bytes = data.bytes);
  return key->signature;
}

static bool refuse_size(span data, half_kind half, problem* why) {
  const char* const kind = half ? "private" : "public";
  for (unsigned degree = 512; degree <= 1024; degree *= 2) {
    if (data.bytes != key_bytes(half, degree)) continue;
    return REFUSE(
        why, "is as long as a Falcon-%u %s key, but does not start with its header byte 0x%02X",
        degree, kind, falcon_header(half, degree));
  }
  return REFUSE(why, "holds %s bytes, but a %s key has %s (Falcon-512) or %s (Falcon-1024)",
                say_number(data.bytes).text, kind, say_number(key_bytes(half, 512)).text,
                say_number(key_bytes(half, 1024)).text);
}

static bool read_bare(span data, unsigned flags, key_file* key, problem* why) {
  phrase found = describe_unsupported(data);
  if (found.text[0]) return REFUSE(why, "is %s, which is not supported", found.text);
  found = describe_signature(data);
  if (flags & OR_OTHER ? signature_degree(data) : flags & SIGNATURE && found.text[0]) {
    return accept_signature(data, key, why);
  }
  if (as_key(data, key)) {
    /* Whether the numbers of a wanted key are right is for the cores to say. */
    const bool is_wanted =
        !(flags & OR_OTHER) && flags & (key->private_key_bytes ? PRIVATE_KEY : PUBLIC_KEY);
    if (is_wanted || looks_real(key)) return accept_key(flags, key, why);
  }
  if (!found.text[0]) found = describe_signed_message(data);
  if (!found.text[0]) found = describe_der(data);
  if (!found.text[0] && flags & OR_OTHER) {
    found = say("%s bytes of something else", say_number(data.bytes).text);
  }
  if (found.text[0]) return refuse_as(found, flags, why);
  if (flags & SIGNATURE) return accept_signature(data, key, why);
  return refuse_size(data, flags & PRIVATE_KEY ? PRIVATE_HALF : PUBLIC_HALF, why);
}

/* A signature's nonce and a key's numbers are their maker's choice, and could be made to look like
 * PEM or DER. */
static bool is_plainly_bare(span data, unsigned flags, key_file* key) {
  const bool is_key = as_key(data, key) && looks_real(key) && !der_only(data, DER_SEQUENCE).data;
  key->private_key_bytes = key->public_key_bytes = 0;
  return is_key || (flags & SIGNATURE && signature_degree(data));
}

static bool read_text(const char* text, unsigned flags, const char* passphrase, key_file* key,
                      problem* why);

/* Containers come first, since a certificate can be exactly as long as a bare key. */
static bool read_layer(span data, bool may_be_text, unsigned flags, const char* passphrase,
                       key_file* key, problem* why) {
  const request wanted = {flags & PRIVATE_KEY, passphrase};
  bool is_text;
  char* const text = tidy_text(data, &is_text, why);
  bool is_read = text && ((!is_text && is_plainly_bare(data, flags, key)) ||
                          read_containers(data, wanted, key, why));
  if (is_read) {
    is_read = has_key(key)             ? accept_key(flags, key, why)
              : is_text && may_be_text ? read_text(text, flags, passphrase, key, why)
                                       : read_bare(data, flags, key, why);
  }
  /* GUARD: key_file_leaves_no_traces */
  falcon_fpga_secret_free(text);
  return is_read;
}

static bool read_text(const char* text, unsigned flags, const char* passphrase, key_file* key,
                      problem* why) {
  uint8_t* const room = secret_room(DECODING_ROOM(strlen(text)), why);
  const span decoded = room ? from_hex_or_base64(text, strlen(text), room, why) : (span){0};
  const bool is_read = decoded.data && read_layer(decoded, false, flags, passphrase, key, why);
  falcon_fpga_secret_free(room);
  if (is_read || why->status) return is_read;
  return REFUSE(why, "is text, but neither hex nor base64, PEM or an OpenSSH key");
}

bool read_content(span data, unsigned flags, const char* passphrase, key_file* key, problem* why) {
  return read_layer(data, true, flags, passphrase, key, why);
}
