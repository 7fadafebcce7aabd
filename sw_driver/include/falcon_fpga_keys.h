/* Key files: raw, hex, base64, PEM, DER, certificates and OpenSSH's forms, told by their content.
 *
 * These calls are in libfalcon_fpga_keys, which needs OpenSSL's libcrypto. A failure's cause is in
 * falcon_fpga_last_error(), and quotes nothing secret. No call leaves a copy of a private key or a
 * passphrase behind, on the heap, on the stack or in a register. */
#ifndef FALCON_FPGA_KEYS_H_
#define FALCON_FPGA_KEYS_H_

#include "falcon_fpga.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FALCON_FPGA_MAX_KEY_FILE_BYTES 65536u
#define FALCON_FPGA_MAX_ENCODED_KEY_BYTES 8192u /* room for any key in any encoding */
#define FALCON_FPGA_MAX_PASSPHRASE_BYTES 1023u

/* What a file is read as: one of the first three, and any of the others. */
enum falcon_fpga_read_flag {
  FALCON_FPGA_READ_PRIVATE_KEY = 1,
  FALCON_FPGA_READ_PUBLIC_KEY = 2,
  FALCON_FPGA_READ_SIGNATURE = 4, /* a damaged one too, for verification to refuse */
  FALCON_FPGA_READ_OR_NAME = 8,   /* a server's key name will do for a private key */
  FALCON_FPGA_READ_OR_OTHER = 16, /* so will any key or signature, if the wanted half is absent */
};

/* What would make a refused file readable. */
typedef enum falcon_fpga_remedy {
  FALCON_FPGA_NO_REMEDY = 0,
  FALCON_FPGA_GIVE_PASSPHRASE = 1, /* there was none, or a wrong one */
  /* A private key lacks its public half, so only a core can tell if the one beside it is its own.
   * Read the file as a private key, and give it to falcon_fpga_load_key_file. */
  FALCON_FPGA_COMPARE_HALVES = 2,
} falcon_fpga_remedy;

/* What a file holds, in the standard encodings. A part that is absent has 0 bytes. */
typedef struct falcon_fpga_key_file {
  uint8_t* private_key; /* the reader's is from falcon_fpga_secret_alloc */
  size_t private_key_bytes;
  uint8_t* signature;
  size_t signature_bytes;
  size_t public_key_bytes;
  uint8_t public_key[FALCON_FPGA_PUBLIC_KEY_BYTES(1024)];
  char name[256]; /* of a key that a server holds, in place of the private key; or empty */
  int padded;     /* the file names an algorithm whose signatures are padded */
  falcon_fpga_remedy remedy;
} falcon_fpga_key_file;

/* Reads a file, or a pipe to its end. `passphrase` is NULL or ends with a zero, and is not used for
 * a file in clear. Gives FALCON_FPGA_ERROR_SYSTEM if the file cannot be read, and
 * FALCON_FPGA_ERROR_KEY if it is not what `flags` asks for or holds two different keys. All of
 * `file` is overwritten; after a failure it holds only `remedy`. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_read_key_file(const char* path, unsigned flags,
                                                                 const char* passphrase,
                                                                 falcon_fpga_key_file* file);

/* The same for a file's content. An error's text starts with `what`, such as the file's name. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_decode_key_file(const void* content,
                                                                   size_t content_bytes,
                                                                   const char* what, unsigned flags,
                                                                   const char* passphrase,
                                                                   falcon_fpga_key_file* file);

/* Wipes and frees what one of those two gave. It may be called again. */
FALCON_FPGA_API void falcon_fpga_key_file_clear(falcon_fpga_key_file* file);

/* falcon_fpga_load_key, or falcon_fpga_open_key for a name, and a check that any public half in
 * the file is that key's own. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_load_key_file(falcon_fpga_device* device,
                                                                 const falcon_fpga_key_file* file,
                                                                 falcon_fpga_signer** signer);

/* A file's first line, without its end, in memory to free with falcon_fpga_secret_free. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_read_passphrase(const char* path,
                                                                   char** passphrase);

typedef enum falcon_fpga_encoding {
  FALCON_FPGA_ENCODING_RAW = 0,
  FALCON_FPGA_ENCODING_HEX = 1,
  FALCON_FPGA_ENCODING_BASE64 = 2,
  FALCON_FPGA_ENCODING_PEM = 3, /* PKCS#8 or SubjectPublicKeyInfo, of Falcon's keys only */
  FALCON_FPGA_ENCODING_DER = 4,
} falcon_fpga_encoding;

/* Writes the first that `file` has of a private key, a name, a public key and a signature. PEM and
 * DER keep the public half of the first two, and a name needs them. With a `passphrase`, they
 * encrypt a private key; anything else is then refused. For a private key, `out` should be from
 * falcon_fpga_secret_alloc. */
FALCON_FPGA_CHECKED falcon_fpga_status falcon_fpga_encode_key_file(const falcon_fpga_key_file* file,
                                                                   falcon_fpga_encoding encoding,
                                                                   const char* passphrase,
                                                                   void* out, size_t* out_bytes);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_FPGA_KEYS_H_ */
