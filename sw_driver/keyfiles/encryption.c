/* PKCS#8's EncryptedPrivateKeyInfo, under any scheme that libcrypto has. */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/pkcs12.h>
#include <openssl/x509.h>
#include <string.h>

#include "keyfiles.h"

/* Some seconds of hashing. A damaged file could ask for hours. */
enum { MAX_WORK = 10 * 1000 * 1000 };

typedef struct {
  span scheme, data; /* both absent if it is laid out otherwise */
} encrypted_info;

static encrypted_info split(span der) {
  span fields = der_only(der, DER_SEQUENCE), copy = fields;
  const span scheme = der_take_whole(&copy);
  if (!take_algorithm(&fields).data || !der_only(fields, DER_OCTETS).data) {
    return (encrypted_info){0};
  }
  return (encrypted_info){scheme, der_only(fields, DER_OCTETS)};
}

bool is_encrypted_key_info(span der) { return split(der).data.data; }

static span parameters_of(span scheme) {
  span fields = der_take(&scheme, DER_SEQUENCE);
  der_take(&fields, DER_OID);
  return der_take(&fields, DER_SEQUENCE);
}

/* Just over MAX_WORK for anything larger, and 0 if there is none. */
static uint64_t take_count(span* fields) {
  const span digits = der_take(fields, DER_INTEGER);
  uint64_t count = digits.bytes && digits.data[0] >> 7 ? MAX_WORK + 1 : 0;
  for (size_t i = 0; i < digits.bytes && count <= MAX_WORK; i++)
    count = count << 8 | digits.data[i];
  return count > MAX_WORK ? MAX_WORK + 1 : count;
}

/* Every scheme has a salt and then a count, which PBES2 keeps one level down. Only scrypt has two
 * more numbers, r and p, by which its count multiplies. */
static uint64_t work_of(span scheme) {
  span fields = parameters_of(scheme);
  if (fields.bytes && fields.data[0] == DER_SEQUENCE) fields = parameters_of(fields);
  der_take_whole(&fields);
  const uint64_t count = take_count(&fields), r = take_count(&fields), p = take_count(&fields);
  return !p ? count : count * r > MAX_WORK ? MAX_WORK + 1 : count * r * p;
}

static bool start_cipher(span scheme, const char* passphrase, EVP_CIPHER_CTX* cipher) {
  X509_ALGOR* const parsed = d2i_X509_ALGOR(NULL, &scheme.data, (long)scheme.bytes);
  const bool started = parsed && cipher &&
                       EVP_PBE_CipherInit_ex(parsed->algorithm, passphrase, (int)strlen(passphrase),
                                             parsed->parameter, cipher, 0, NULL, NULL);
  X509_ALGOR_free(parsed);
  return started;
}

static bool refuse_passphrase(const char* cause, problem* why) {
  *why = (problem){FALCON_FPGA_ERROR_KEY, FALCON_FPGA_GIVE_PASSPHRASE, say("%s", cause)};
  return false;
}

bool ask_for_passphrase(problem* why) {
  return refuse_passphrase("is an encrypted private key, and needs its passphrase", why);
}

/* PKCS8_decrypt would put the key in ordinary memory. */
static bool decrypt(encrypted_info info, const char* passphrase, uint8_t* plain, key_file* key,
                    problem* why) {
  EVP_CIPHER_CTX* const cipher = EVP_CIPHER_CTX_new();
  int most = 0, last = 0;
  const bool is_known = start_cipher(info.scheme, passphrase, cipher);
  const bool is_padded =
      is_known && EVP_DecryptUpdate(cipher, plain, &most, info.data.data, (int)info.data.bytes) &&
      EVP_DecryptFinal_ex(cipher, plain + most, &last);
  EVP_CIPHER_CTX_free(cipher);
  const span der = {plain, (size_t)most + (size_t)last};
  if (!is_known) return REFUSE(why, "is encrypted in a way that this OpenSSL does not offer");
  if (is_padded && is_private_key_info(der)) return read_private_key_info(der, key, why);
  return refuse_passphrase("cannot be decrypted: the passphrase is wrong, or the file damaged",
                           why);
}

bool read_encrypted_key_info(span der, const char* passphrase, uint64_t* work, key_file* key,
                             problem* why) {
  if (!passphrase) return ask_for_passphrase(why);
  const encrypted_info info = split(der);
  *work += work_of(info.scheme);
  /* GUARD: bounded_key_derivation */
  if (*work > MAX_WORK)
    return REFUSE(why, "asks for over 10 million rounds of hashing to decrypt it");
  uint8_t* const plain = secret_room(info.data.bytes + EVP_MAX_BLOCK_LENGTH, why);
  leave_no_traces(); /* libcrypto's first use goes deeper into the stack than is cleared later */
  ERR_set_mark();
  const bool is_read = plain && decrypt(info, passphrase, plain, key, why);
  ERR_pop_to_mark();
  falcon_fpga_secret_free(plain);
  return is_read;
}

span encrypt_key_info(span der, const encryption* how, uint8_t* to) {
  leave_no_traces();
  X509_ALGOR* const scheme =
      PKCS5_pbe2_set_iv_ex(how->cipher, how->iterations, NULL, 0, NULL, -1, how->library);
  uint8_t *data = NULL, *at = to;
  int bytes = 0;
  const bool encrypted =
      scheme &&
      PKCS12_pbe_crypt_ex(scheme, (const char*)how->passphrase.data, (int)how->passphrase.bytes,
                          der.data, (int)der.bytes, &data, &bytes, 1, how->library, NULL) &&
      (size_t)bytes + (size_t)i2d_X509_ALGOR(scheme, NULL) + 8 <= der.bytes + MAX_ENCRYPTION_BYTES;
  if (encrypted) {
    uint8_t* const whole = der_open(&at, DER_SEQUENCE);
    i2d_X509_ALGOR(scheme, &at);
    uint8_t* const octets = der_open(&at, DER_OCTETS);
    put(&at, (span){data, (size_t)bytes});
    der_close(&at, octets);
    der_close(&at, whole);
  }
  OPENSSL_free(data);
  X509_ALGOR_free(scheme);
  return (span){encrypted ? to : NULL, (size_t)(at - to)};
}
