/* What the parts of the key-file library share with each other, the provider and Python's module.
 * They use only OpenSSL 3.0's interface. */
#ifndef FALCON_FPGA_KEYFILES_H_
#define FALCON_FPGA_KEYFILES_H_

#include <falcon_fpga_keys.h>
#include <openssl/types.h>

#include "der.h"

/* One that is being filled has a `private_key` with room for any. */
typedef falcon_fpga_key_file key_file;

static inline span private_key_in(const key_file* key) {
  return (span){key->private_key_bytes ? key->private_key : NULL, key->private_key_bytes};
}

static inline span public_key_in(const key_file* key) {
  return (span){key->public_key_bytes ? key->public_key : NULL, key->public_key_bytes};
}

/* ---- support.c ------------------------------------------------------------------------------ */

/* A part of a message; empty if there is nothing to say. It never quotes anything secret. */
typedef struct {
  char text[200];
} phrase;

__attribute__((format(printf, 1, 2))) phrase say(const char* format, ...);
/* With a comma before the thousands. */
phrase say_number(size_t number);

/* Why a file was refused, as the rest of a sentence that starts with its name. */
typedef struct {
  falcon_fpga_status status;
  falcon_fpga_remedy remedy;
  phrase cause;
} problem;

#define REFUSE(why, ...) ((*(why) = (problem){FALCON_FPGA_ERROR_KEY, 0, say(__VA_ARGS__)}), false)

/* falcon_fpga_secret_alloc, whose failure becomes the problem. */
void* secret_room(size_t bytes, problem* why);
/* An empty one, in one block for falcon_fpga_secret_free. */
key_file* new_key_file(problem* why);
/* Clears the vector registers, and the stack that the caller's calls have used. The C library and
 * libcrypto leave what they copy or search in both, and both go into core dumps. */
void leave_no_traces(void);

/* ---- bare.c: the standard encodings, and their look-alikes ---------------------------------- */

typedef enum { PUBLIC_HALF, PRIVATE_HALF } half_kind;

size_t key_bytes(half_kind half, unsigned degree);
uint8_t falcon_header(half_kind half, unsigned degree);
/* 512 or 1024, or 0 unless `data` has the header and the length of such a thing. */
unsigned key_degree(half_kind half, span data);
unsigned signature_degree(span data);
/* Fills `key` if `data` is shaped like a private key, a public key, or the one and then the other.
 */
bool as_key(span data, key_file* key);
/* Whether its numbers are of a key's size, as those of other data of that length are not. */
bool looks_real(const key_file* key);

phrase describe_key(const key_file* key);
phrase describe_signature(span data);
phrase describe_wrong_header(span data);
phrase describe_signed_message(span data);
/* The keys and signatures of Falcon's variants, which the cores do not take. */
phrase describe_unsupported(span data);

/* ---- layouts.c: SubjectPublicKeyInfo and PKCS#8 --------------------------------------------- */

/* The most that write_key_info() writes, and that encryption then adds. */
enum { MAX_KEY_INFO_BYTES = 4200, MAX_ENCRYPTION_BYTES = 400 };

typedef struct {
  unsigned degree; /* 0: not Falcon */
  bool padded;
} variant;

/* Of a current or older OID, given as the content of its DER. */
variant variant_of(span oid);
/* The DER of SEQUENCE { OID }, which names the algorithm in keys and certificates. */
typedef struct {
  uint8_t der[9];
} algorithm_identifier;
algorithm_identifier identifier_of(variant variant);

/* The OID, if `*fields` starts with an AlgorithmIdentifier, which is then skipped. */
span take_algorithm(span* fields);
bool is_public_key_info(span der);
bool is_private_key_info(span der);
bool read_public_key_info(span der, key_file* key, problem* why);
bool read_private_key_info(span der, key_file* key, problem* why);
/* PKCS#8 for a private key or a name, otherwise SubjectPublicKeyInfo. */
span write_key_info(const key_file* key, uint8_t* to);

/* ---- encryption.c: EncryptedPrivateKeyInfo -------------------------------------------------- */

typedef struct {
  OSSL_LIB_CTX* library;
  const EVP_CIPHER* cipher;
  int iterations; /* of PBKDF2; 0 for OpenSSL's default */
  span passphrase;
} encryption;

bool is_encrypted_key_info(span der);
/* Gives false. */
bool ask_for_passphrase(problem* why);
/* `*work` sums the rounds of hashing that one file has asked for. */
bool read_encrypted_key_info(span der, const char* passphrase, uint64_t* work, key_file* key,
                             problem* why);
/* Absent if it fails. */
span encrypt_key_info(span der, const encryption* how, uint8_t* to);

/* ---- text.c --------------------------------------------------------------------------------- */

#define CAPITALS_AND_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define BASE64_DIGITS CAPITALS_AND_DIGITS "abcdefghijklmnopqrstuvwxyz+/-_" /* and base64url's */

/* A file as ASCII with a final zero, in secret memory. Its only blanks are spaces and \n, and no
 * line starts with a mail's quotes. Any other character becomes one that no encoding has. */
char* tidy_text(span data, bool* is_text, problem* why);
/* These write at most `length` bytes, and give an absent span for anything else than their digits.
 * They work in `to`, which needs DECODING_ROOM(length). */
#define DECODING_ROOM(length) (2 * (length) + 8)
span from_base64(const char* text, size_t length, uint8_t* to);
/* For what can only be meant as hex, such a span comes with a problem. */
span from_hex_or_base64(const char* text, size_t length, uint8_t* to, problem* why);

typedef struct {
  char label[41];
  const char* body;
  size_t body_length;
  char *start, *end; /* of the whole block */
} pem_block;

/* The first block from `text` on. Its `start` is NULL if there is none. */
bool find_pem_block(char* text, pem_block* block, problem* why);

/* These give what they wrote, which ends a line. */
span to_hex(span data, uint8_t* to);
span to_base64(span data, uint8_t* to);
span to_pem(const char* label, span der, uint8_t* to);

/* ---- certificates.c ------------------------------------------------------------------------- */

typedef struct {
  span issuer, subject, public_key_info;
  span key_id, issuer_key_id; /* these may be absent */
  bool may_issue;
} certificate;

bool as_certificate(span der, certificate* found);
bool is_issued_by(const certificate* issued, const certificate* issuer);

/* ---- openssh.c ------------------------------------------------------------------------------ */

bool read_openssh_private_key(span data, key_file* key, problem* why);
/* Reads the next line `TYPE BASE64 COMMENT`, and moves `*text` on; to NULL if there is none. */
bool read_openssh_line(const char** text, key_file* key, problem* why);

/* ---- containers.c --------------------------------------------------------------------------- */

typedef struct {
  bool wants_private;
  const char* passphrase;
} request;

/* Fills `key` from a file of PEM blocks, DER elements or OpenSSH lines, joined in any order, and
 * leaves it empty if the file has none of those. */
bool read_containers(span data, request wanted, key_file* key, problem* why);
/* Names DER that holds no key. */
phrase describe_der(span data);

/* ---- reading.c and writing.c ---------------------------------------------------------------- */

/* `flags` are falcon_fpga_read_flag. */
bool read_content(span data, unsigned flags, const char* passphrase, key_file* key, problem* why);
const char* name_of_wanted(unsigned flags);

/* Room to write in, which belongs in secret memory. */
typedef struct {
  uint8_t der[MAX_KEY_INFO_BYTES], encrypted[MAX_KEY_INFO_BYTES + MAX_ENCRYPTION_BYTES];
  uint8_t text[FALCON_FPGA_MAX_ENCODED_KEY_BYTES];
} container;

/* As DER or PEM, and in clear if `how` is NULL. Absent if it cannot be encrypted. */
span write_container(const key_file* key, bool is_pem, const encryption* how, container* room);

#endif /* FALCON_FPGA_KEYFILES_H_ */
