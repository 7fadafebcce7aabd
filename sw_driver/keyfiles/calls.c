/* The calls of falcon_fpga_keys.h. */
#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "keyfiles.h"

/* What OWASP's password storage guide asks of PBKDF2 with HMAC-SHA256. */
enum { ITERATIONS = 600 * 1000 };

static falcon_fpga_status bad_argument(const char* cause) {
  return falcon_fpga_fail(FALCON_FPGA_ERROR_ARGUMENT, cause);
}

/* Of a long name only the end is shown, so that the cause has room. */
static falcon_fpga_status report(const char* what, const problem* why) {
  char line[FALCON_FPGA_ERROR_TEXT_BYTES];
  const size_t room = sizeof line - sizeof why->cause - sizeof "... ", length = strlen(what);
  const bool is_cut = length > room;
  if (!why->status) return FALCON_FPGA_OK;
  snprintf(line, sizeof line, "%s%.*s %s", is_cut ? "..." : "", (int)room,
           what + (is_cut ? length - room : 0), why->cause.text);
  return falcon_fpga_fail(why->status, line);
}

/* Up to `limit` bytes. A line is read byte by byte, so that a pipe keeps what follows it. */
static size_t read_file(const char* path, bool is_line, uint8_t* to, size_t limit, problem* why) {
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  size_t bytes = 0;
  ssize_t more = file < 0 ? -1 : 1;
  while (more > 0 && bytes < limit && !(is_line && bytes && to[bytes - 1] == '\n')) {
    more = read(file, to + bytes, is_line ? 1 : limit - bytes);
    if (more > 0) bytes += (size_t)more;
  }
  if (more < 0) {
    *why = (problem){FALCON_FPGA_ERROR_SYSTEM, 0, say("cannot be read: %s", strerror(errno))};
  }
  if (file >= 0) close(file);
  return bytes;
}

static void decode(span content, unsigned flags, const char* passphrase, key_file* file,
                   problem* why) {
  if (content.bytes > FALCON_FPGA_MAX_KEY_FILE_BYTES) {
    (void)REFUSE(why, "is over 64 KiB, too large to be a %s", name_of_wanted(flags));
    return;
  }
  file->private_key = secret_room(FALCON_FPGA_PRIVATE_KEY_BYTES(1024), why);
  if (!file->private_key || !read_content(content, flags, passphrase, file, why)) {
    falcon_fpga_key_file_clear(file);
    file->remedy = why->remedy;
  } else if (!file->private_key_bytes) {
    falcon_fpga_secret_free(file->private_key);
    file->private_key = NULL;
  }
}

falcon_fpga_status falcon_fpga_decode_key_file(const void* content, size_t content_bytes,
                                               const char* what, unsigned flags,
                                               const char* passphrase, key_file* file) {
  const unsigned kind = flags & ~(unsigned)(FALCON_FPGA_READ_OR_NAME | FALCON_FPGA_READ_OR_OTHER);
  if (file) *file = (key_file){0};
  if (!file || !what || (!content && content_bytes)) return bad_argument("an argument is NULL");
  if (kind != FALCON_FPGA_READ_PRIVATE_KEY && kind != FALCON_FPGA_READ_PUBLIC_KEY &&
      kind != FALCON_FPGA_READ_SIGNATURE) {
    return bad_argument("the flags must name one of a private key, a public key and a signature");
  }
  problem why = {0};
  decode((span){content, content_bytes}, flags, passphrase, file, &why);
  leave_no_traces();
  return report(what, &why);
}

falcon_fpga_status falcon_fpga_read_key_file(const char* path, unsigned flags,
                                             const char* passphrase, key_file* file) {
  if (file) *file = (key_file){0};
  if (!path) return bad_argument("the path is NULL");
  problem why = {0};
  uint8_t* const content = secret_room(FALCON_FPGA_MAX_KEY_FILE_BYTES + 1, &why);
  const size_t bytes =
      content ? read_file(path, false, content, FALCON_FPGA_MAX_KEY_FILE_BYTES + 1, &why) : 0;
  const falcon_fpga_status status =
      why.status ? report(path, &why)
                 : falcon_fpga_decode_key_file(content, bytes, path, flags, passphrase, file);
  falcon_fpga_secret_free(content);
  return status;
}

void falcon_fpga_key_file_clear(key_file* file) {
  if (!file) return;
  falcon_fpga_secret_free(file->private_key);
  falcon_fpga_secret_free(file->signature);
  *file = (key_file){0};
}

falcon_fpga_status falcon_fpga_load_key_file(falcon_fpga_device* device, const key_file* file,
                                             falcon_fpga_signer** signer) {
  if (!file) return bad_argument("the key file is NULL");
  falcon_fpga_status status = file->name[0] ? falcon_fpga_open_key(device, file->name, signer)
                                            : falcon_fpga_load_key(device, file->private_key,
                                                                   file->private_key_bytes, signer);
  if (status || !file->public_key_bytes) return status;
  uint8_t own[sizeof file->public_key];
  size_t bytes = sizeof own;
  status = falcon_fpga_signer_public_key(*signer, own, &bytes);
  if (!status && spans_equal((span){own, bytes}, public_key_in(file))) return FALCON_FPGA_OK;
  falcon_fpga_signer_close(*signer);
  *signer = NULL;
  return status
             ? status
             : falcon_fpga_fail(
                   FALCON_FPGA_ERROR_KEY,
                   file->name[0] ? "the server now has another key of that name"
                                 : "the public key in the file does not belong to its private key");
}

/* Leaves the line at the start of `line`, without Notepad's byte-order mark and either line end. */
static bool trim_passphrase(uint8_t* line, size_t bytes, problem* why) {
  const span mark = SPAN_OF("\xEF\xBB\xBF");
  span text = {line, bytes};
  if (starts_with(text, mark)) text = after(text, mark.bytes);
  if (text.bytes && text.data[text.bytes - 1] == '\n') text.bytes--;
  if (text.bytes && text.data[text.bytes - 1] == '\r') text.bytes--;
  if (memchr(text.data, 0, text.bytes)) {
    return REFUSE(why, "has a zero byte in its passphrase; save it as UTF-8");
  }
  if (text.bytes > FALCON_FPGA_MAX_PASSPHRASE_BYTES) {
    return REFUSE(why, "has a passphrase of over 1,023 bytes");
  }
  put(&line, text);
  *line = 0;
  return true;
}

falcon_fpga_status falcon_fpga_read_passphrase(const char* path, char** passphrase) {
  enum { LIMIT = FALCON_FPGA_MAX_PASSPHRASE_BYTES + 6 };
  if (!path || !passphrase) return bad_argument("an argument is NULL");
  problem why = {0};
  uint8_t* line = secret_room(LIMIT + 1, &why);
  const size_t bytes = line ? read_file(path, true, line, LIMIT, &why) : 0;
  if (why.status || !trim_passphrase(line, bytes, &why)) {
    falcon_fpga_secret_free(line);
    line = NULL;
  }
  *passphrase = (char*)line;
  leave_no_traces();
  return report(path, &why);
}

/* NULL if `file` can be written so. */
static const char* objection(const key_file* file, falcon_fpga_encoding encoding,
                             const char* passphrase) {
  const span private_key = private_key_in(file), public_key = public_key_in(file);
  const span key = private_key.bytes ? private_key : public_key;
  const unsigned degree = private_key.data ? key_degree(PRIVATE_HALF, private_key) : 0;
  const unsigned public_degree = key_degree(PUBLIC_HALF, public_key);
  const bool is_bare = encoding < FALCON_FPGA_ENCODING_PEM;
  if ((unsigned)encoding > FALCON_FPGA_ENCODING_DER) return "the encoding is not known";
  if ((private_key.bytes && !degree) || (public_key.bytes && !public_degree) ||
      (degree && public_degree && degree != public_degree)) {
    return "a half of the key has a wrong length or header";
  }
  if (passphrase && (is_bare || !degree))
    return "only a private key in PEM or DER can be encrypted";
  if (passphrase && !passphrase[0]) return "the passphrase is empty";
  if (!degree && file->name[0] && (is_bare || !public_degree)) {
    return "a key's name can be written only with its public key, as PEM or DER";
  }
  if (!key.bytes) {
    if (!file->signature || file->signature_bytes >= FALCON_FPGA_MAX_ENCODED_KEY_BYTES / 2) {
      return "there is no key to write, and nothing of a signature's size";
    }
    return is_bare ? NULL : "a signature has no PEM or DER form; use raw, hex or base64";
  }
  if (is_bare || falcon_fpga_key_scheme(key.data, key.bytes) == FALCON_FPGA_SCHEME_FALCON)
    return NULL;
  return "SOLMAE has no OID, and so no PEM or DER form; use raw, hex or base64";
}

static span encode(const key_file* file, falcon_fpga_encoding encoding, const char* passphrase,
                   container* room) {
  const span bare = file->private_key_bytes  ? private_key_in(file)
                    : file->public_key_bytes ? public_key_in(file)
                                             : (span){file->signature, file->signature_bytes};
  if (encoding == FALCON_FPGA_ENCODING_RAW) return bare;
  if (encoding == FALCON_FPGA_ENCODING_HEX) return to_hex(bare, room->text);
  if (encoding == FALCON_FPGA_ENCODING_BASE64) return to_base64(bare, room->text);
  const bool is_pem = encoding == FALCON_FPGA_ENCODING_PEM;
  if (!passphrase) return write_container(file, is_pem, NULL, room);
  const encryption how = {
      NULL, EVP_aes_256_cbc(), ITERATIONS, {(const uint8_t*)passphrase, strlen(passphrase)}};
  ERR_set_mark();
  const span written = write_container(file, is_pem, &how, room);
  ERR_pop_to_mark();
  return written;
}

falcon_fpga_status falcon_fpga_encode_key_file(const key_file* file, falcon_fpga_encoding encoding,
                                               const char* passphrase, void* out,
                                               size_t* out_bytes) {
  if (!file || !out || !out_bytes) return bad_argument("an argument is NULL");
  const char* const objected = objection(file, encoding, passphrase);
  if (objected) return bad_argument(objected);
  problem why = {0};
  container* const room = secret_room(sizeof *room, &why);
  const span written = room ? encode(file, encoding, passphrase, room) : (span){0};
  if (room && !written.data) {
    why = (problem){FALCON_FPGA_ERROR_SYSTEM, 0, {"cannot be encrypted by this OpenSSL"}};
  } else if (written.bytes > *out_bytes) {
    why = (problem){FALCON_FPGA_ERROR_SHORT_BUFFER, 0, say("takes %zu bytes", written.bytes)};
  } else if (room) {
    memmove(out, written.data, *out_bytes = written.bytes);
  }
  falcon_fpga_secret_free(room);
  leave_no_traces();
  return report("the key file", &why);
}
