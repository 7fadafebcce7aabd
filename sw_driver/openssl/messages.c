/* A message on its way to the accelerator, whole or in parts.
 *
 * Parts are gathered, so that OpenSSL can copy the operation and each copy gets a nonce of its own.
 * Past 1 MiB they are streamed. A verifier can do so only once it has the signature, whose nonce is
 * hashed first. */
#include <openssl/crypto.h>
#include <stdatomic.h>
#include <string.h>

#include "provider.h"

enum { STREAM_PAST_BYTES = 1 << 20, MAX_GATHERED_BYTES = 1500000000 };

/* OpenSSL copies an operation to finish it, so copies share the parts until one of them adds any.
 */
struct gathered {
  atomic_uint users;
  size_t bytes, room;
  uint8_t data[];
};

static span gathered(const message* message) {
  const struct gathered* const parts = message->gathered;
  return parts ? (span){parts->data, parts->bytes} : (span){0};
}

static void release_gathered(message* message) {
  if (message->gathered && --message->gathered->users == 0) OPENSSL_free(message->gathered);
  message->gathered = NULL;
}

void drop_message(message* message, const char* why) {
  release_gathered(message);
  GIVE_BACK(falcon_fpga_stream_free(message->stream));
  OPENSSL_free(message->signature);
  message->stream = NULL;
  message->signature = NULL;
  message->signature_bytes = 0;
  message->lost = why;
}

static int is_whole(const message* message) {
  return !message->lost || FAIL(message->provider, FALCON_FPGA_ERROR_ARGUMENT, "%s", message->lost);
}

static span signature_of(const message* message) {
  return (span){message->signature, message->signature_bytes};
}

bool set_signature(message* message, span signature) {
  if (message->signature && message->signature_bytes == signature.bytes &&
      (!signature.bytes || memcmp(message->signature, signature.data, signature.bytes) == 0)) {
    return true;
  }
  if (message->stream) {
    return FAIL(message->provider, FALCON_FPGA_ERROR_ARGUMENT,
                "over 1 MiB of the message has been hashed for another signature");
  }
  /* One byte more, since an empty signature is a signature too, though not a valid one. */
  uint8_t* const copy = ALLOCATED(message->provider, OPENSSL_malloc(signature.bytes + 1));
  if (!copy) return false;
  if (signature.bytes) memcpy(copy, signature.data, signature.bytes);
  OPENSSL_free(message->signature);
  message->signature = copy;
  message->signature_bytes = signature.bytes;
  return true;
}

/* A stream moves to the copy. It cannot be shared: two signatures of one nonce and message can
 * reveal the key. */
bool copy_message(message* copy, message* original) {
  *copy = *original;
  copy->signature = NULL;
  copy->stream = NULL;
  if (copy->gathered) copy->gathered->users++;
  if (original->signature && !set_signature(copy, signature_of(original))) return false;
  copy->stream = original->stream;
  original->stream = NULL;
  if (copy->stream) {
    drop_message(original, "a message of over 1 MiB has moved to this context's copy");
  }
  return true;
}

static bool make_room(message* message, size_t bytes) {
  struct gathered* const old = message->gathered;
  const bool is_own = old && old->users == 1;
  if (is_own && bytes <= old->room) return true;
  const span before = gathered(message);
  const size_t room = old ? bytes + bytes / 2 : bytes;
  struct gathered* const grown =
      ALLOCATED(message->provider, OPENSSL_realloc(is_own ? old : NULL, sizeof *grown + room));
  if (!grown) return false;
  if (!is_own) {
    atomic_init(&grown->users, 1);
    grown->bytes = before.bytes;
    if (before.bytes) memcpy(grown->data, before.data, before.bytes);
    release_gathered(message);
  }
  grown->room = room;
  message->gathered = grown;
  return true;
}

static bool gather(message* message, span part) {
  const size_t before = gathered(message).bytes;
  if (part.bytes > MAX_GATHERED_BYTES - before) {
    return FAIL(message->provider, FALCON_FPGA_ERROR_ARGUMENT,
                "a message whose signature comes last can have 1.5 GB; `falcon-fpga verify` and "
                "the verify_message calls take any size");
  }
  if (!make_room(message, before + part.bytes)) return false;
  memcpy(message->gathered->data + before, part.data, part.bytes);
  message->gathered->bytes += part.bytes;
  return true;
}

static bool stream_part(message* message, span part) {
  return SUCCEEDED(message->provider, falcon_fpga_update(message->stream, part.data, part.bytes));
}

static falcon_fpga_device* verifier_of(const message* message) {
  falcon_fpga_device* const device = device_of(message->provider);
  return device && prove_halves(message->key) ? device : NULL;
}

static bool open_stream(message* message) {
  if (message->is_signed) {
    falcon_fpga_signer* const signer = signer_of(message->key);
    const falcon_fpga_format format = message->key->algorithm->format;
    return signer &&
           SUCCEEDED(message->provider, falcon_fpga_sign_init(signer, format, &message->stream));
  }
  falcon_fpga_device* const device = verifier_of(message);
  const span public_key = public_half(message->key);
  return device && SUCCEEDED(message->provider,
                             falcon_fpga_verify_init(
                                 device, FALCON_FPGA_FORMAT_ANY, public_key.data, public_key.bytes,
                                 message->signature, message->signature_bytes, &message->stream));
}

int refuse_digest(const provider* provider) {
  return FAIL(provider, FALCON_FPGA_ERROR_ARGUMENT,
              "Falcon hashes the message itself, so name no digest; to sign or verify a hash, give "
              "the hash as the message%s",
              provider->release < RELEASE(3, 2) ? ". CMS needs OpenSSL 3.2" : "");
}

static bool take_part(message* message, span part) {
  if (message->stream) return stream_part(message, part);
  const span before = gathered(message);
  const bool is_long =
      part.bytes > STREAM_PAST_BYTES || before.bytes + part.bytes > STREAM_PAST_BYTES;
  if (is_long && message->names_digest) return refuse_digest(message->provider);
  if (!is_long || !(message->is_signed || message->signature)) return gather(message, part);
  const bool streamed =
      open_stream(message) && stream_part(message, before) && stream_part(message, part);
  release_gathered(message);
  return streamed;
}

int add_part(message* message, const uint8_t* part, size_t bytes) {
  if (!is_whole(message)) return 0;
  if (!bytes || take_part(message, (span){part, bytes})) return 1;
  drop_message(message, "an earlier part of the message was refused");
  return 0;
}

/* CMS signs a SET of attributes, one of which is PKCS#9's messageDigest, 1.2.840.113549.1.9.4. */
static bool is_cms_attributes(span whole) {
  static const uint8_t message_digest[] = {0x2A, 0x86, 0x48, 0x86, 0xF7, 0x0D, 0x01, 0x09, 0x04};
  span attributes = der_only(whole, DER_SET), attribute;
  while ((attribute = der_take(&attributes, DER_SEQUENCE)).data) {
    const span type = der_take(&attribute, DER_OID);
    if (type.bytes == sizeof message_digest && !memcmp(type.data, message_digest, type.bytes)) {
      return true;
    }
  }
  return false;
}

/* Joins `last` to the parts before it. It then is the whole message, unless that is in a stream. */
static bool complete(message* message, span* last) {
  if (!is_whole(message)) return false;
  /* GUARD: provider_keeps_parts */
  if (message->gathered || message->stream) {
    if (!add_part(message, last->data, last->bytes)) return false;
    *last = gathered(message);
  }
  if (message->names_digest && !is_cms_attributes(*last)) return refuse_digest(message->provider);
  return true;
}

static int finish(message* message, int result) {
  if (message->gathered || message->stream) {
    drop_message(message, "this message has been finished; initialize the context again");
  }
  return result;
}

static bool sign_completed(message* message, span whole, uint8_t* signature, size_t* bytes) {
  if (message->stream) {
    return SUCCEEDED(message->provider, falcon_fpga_sign_final(message->stream, signature, bytes));
  }
  falcon_fpga_signer* const signer = signer_of(message->key);
  const falcon_fpga_format format = message->key->algorithm->format;
  return signer && SUCCEEDED(message->provider, falcon_fpga_sign(signer, format, whole.data,
                                                                 whole.bytes, signature, bytes));
}

int sign_message(message* message, span last, uint8_t* signature, size_t* bytes) {
  return finish(message,
                complete(message, &last) && sign_completed(message, last, signature, bytes));
}

/* As in liboqs, either name takes compressed and padded signatures, and none takes CT. */
static bool verify_completed(message* message, span whole, span signature) {
  if (signature.bytes && signature.data[0] >> 4 == 5) {
    return FAIL(
        message->provider, FALCON_FPGA_INVALID_SIGNATURE,
        "the signature has the header of the CT format, which this algorithm does not take");
  }
  if (message->stream) {
    return SUCCEEDED(message->provider, falcon_fpga_verify_final(message->stream));
  }
  falcon_fpga_device* const device = verifier_of(message);
  const span public_key = public_half(message->key);
  return device && SUCCEEDED(message->provider,
                             falcon_fpga_verify(device, FALCON_FPGA_FORMAT_ANY, public_key.data,
                                                public_key.bytes, whole.data, whole.bytes,
                                                signature.data, signature.bytes));
}

/* A failure of the hardware gives 0 as well, since some callers take any other number for "valid".
 */
int verify_message(message* message, span last, span signature) {
  /* A stream must be one for this signature. */
  const bool may_stream =
      message->stream || message->signature || (message->gathered && last.bytes);
  return finish(message, (!may_stream || set_signature(message, signature)) &&
                             complete(message, &last) &&
                             verify_completed(message, last, signature));
}
