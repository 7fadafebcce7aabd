/* Bytes written as text: hex, base64 and PEM, also after an editor or a mail program. */
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <string.h>

#include "keyfiles.h"

/* The C library's. In a conda prefix, <iconv.h> is another library's, which renames them. */
void* iconv_open(const char* to, const char* from);
size_t iconv(void* decoder, char** in, size_t* in_bytes, char** out, size_t* out_bytes);
int iconv_close(void* decoder);

enum { FOREIGN = '?' };

/* Unicode's line ends and spaces. 0 for a byte-order mark or a zero-width space. */
static char plain(wchar_t code) {
  if (code > ' ' && code < 0x7F) return (char)code;
  if ((code >= '\n' && code <= '\r') || (code >= 0x1C && code <= 0x1F) || code == 0x85 ||
      code == 0x2028 || code == 0x2029) {
    return '\n';
  }
  const bool is_space = code == ' ' || code == '\t' || code == 0xA0 || code == 0x1680 ||
                        (code >= 0x2000 && code <= 0x200A) || code == 0x202F || code == 0x205F ||
                        code == 0x3000;
  return is_space ? ' ' : code == 0xFEFF || code == 0x200B ? 0 : FOREIGN;
}

/* Gives how many characters it has taken. What is none becomes a zero. */
static size_t decode_some(void* decoder, size_t unit, span* rest, wchar_t* to, size_t room) {
  char *in = (char*)rest->data, *out = (char*)to;
  iconv(decoder, &in, &rest->bytes, &out, &room);
  rest->data = (const uint8_t*)in;
  if (out != (char*)to) return (size_t)((wchar_t*)out - to);
  *rest = after(*rest, rest->bytes < unit ? rest->bytes : unit);
  *to = 0;
  return 1;
}

char* tidy_text(span data, bool* is_text, problem* why) {
  const bool is_big_endian = starts_with(data, SPAN_OF("\xFE\xFF"));
  const bool is_wide = is_big_endian || starts_with(data, SPAN_OF("\xFF\xFE"));
  /* These are built into glibc as one step, which keeps no text in a buffer of its own. */
  void* const decoder = iconv_open("WCHAR_T", is_big_endian ? "UCS-2BE"
                                              : is_wide     ? "UCS-2LE"
                                                            : "UTF-8");
  if ((intptr_t)decoder == -1) {
    *why = (problem){FALCON_FPGA_ERROR_SYSTEM, 0, {"cannot be handled: iconv does not start"}};
    return NULL;
  }
  char *const text = secret_room(data.bytes + 1, why), *at = text;
  *is_text = true;
  for (bool starts_line = true; text && data.bytes;) {
    wchar_t codes[256];
    const size_t count = decode_some(decoder, 1 + is_wide, &data, codes, sizeof codes);
    for (size_t i = 0; i < count; i++) {
      const char character = plain(codes[i]);
      /* Nearly any bytes are UTF-16, a key's too if it starts like the mark. */
      *is_text &= codes[i] >= '\t' && !(is_wide && codes[i] > 0xFF && character == FOREIGN);
      if (!character || (starts_line && (character == '>' || character == ' '))) continue;
      starts_line = character == '\n';
      *at++ = character;
    }
  }
  iconv_close(decoder);
  return text;
}

/* Leaves a string in the upper half of the room, for the bytes to go into the lower. */
static char* without(const char* skipped, const char* text, size_t length, uint8_t* room) {
  char *const digits = (char*)room + length + 3, *at = digits;
  for (size_t i = 0; i < length; i++) {
    if (!strchr(skipped, text[i])) *at++ = text[i];
  }
  *at = 0;
  return digits;
}

span from_base64(const char* text, size_t length, uint8_t* to) {
  char* const digits = without(" \n", text, length, to);
  const size_t count = strspn(digits, BASE64_DIGITS);
  if (digits[count + strspn(digits + count, "=")] || count % 4 == 1) return (span){0};
  for (size_t i = 0; i < count; i++) {
    digits[i] =
        (char)(digits[i] + (digits[i] == '-') * ('+' - '-') + (digits[i] == '_') * ('/' - '_'));
  }
  /* Padding that stands for zeros, since OpenSSL's releases differ in how they count '='. */
  memset(digits + count, 'A', -count % 4);
  if (EVP_DecodeBlock(to, (const uint8_t*)digits, (int)(count + -count % 4)) < 0) return (span){0};
  return (span){to, count * 3 / 4};
}

span from_hex_or_base64(const char* text, size_t length, uint8_t* to, problem* why) {
  const char* digits = without(" \n:", text, length, to);
  if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X')) digits += 2;
  const size_t count = strspn(digits, "0123456789ABCDEFabcdef");
  size_t bytes = 0;
  if (digits[count]) return from_base64(text, length, to);
  if (!count) {
    (void)REFUSE(why, "is empty");
  } else if (count % 2) {
    (void)REFUSE(why, "has an odd number of hex digits (%s)", say_number(count).text);
  } else if (OPENSSL_hexstr2buf_ex(to, length, &bytes, digits, 0)) {
    return (span){to, bytes};
  }
  return (span){0};
}

typedef struct {
  char *start, *end; /* with all its dashes */
  bool begins;
} boundary;

/* Gives the end of the label, which a mail program may have broken into lines; or NULL. */
static char* take_label(char* text, pem_block* block) {
  const size_t blanks = strspn(text, " \n");
  char* const words = text + blanks;
  const size_t length = strspn(words, CAPITALS_AND_DIGITS "# \n");
  if (!blanks || !length || length >= sizeof block->label || words[length] != '-') return NULL;
  char* at = block->label;
  for (size_t i = 0; i < length; i++) {
    if (words[i] > ' ' && i && words[i - 1] <= ' ') *at++ = ' ';
    if (words[i] > ' ') *at++ = words[i];
  }
  *at = 0;
  return words + length;
}

static boundary find_boundary(char* text, pem_block* block) {
  for (char *dashes, *word = text; (dashes = strchr(word, '-'));) {
    word = dashes + strspn(dashes, "-");
    word += *word == ' ';
    const bool begins = strncmp(word, "BEGIN", 5) == 0;
    if (!begins && strncmp(word, "END", 3) != 0) continue;
    char* const end = take_label(word + (begins ? 5 : 3), block);
    if (end) return (boundary){dashes, end, begins};
  }
  return (boundary){0};
}

bool find_pem_block(char* text, pem_block* block, problem* why) {
  *block = (pem_block){0};
  const boundary first = find_boundary(text, block);
  if (!first.start) return true;
  if (!first.begins)
    return REFUSE(why, "has a PEM block, %s, without its BEGIN line", block->label);
  const boundary last = find_boundary(first.end, &(pem_block){0});
  if (!last.start || last.begins) {
    return REFUSE(why, "has a PEM block, %s, without its END line", block->label);
  }
  block->body = first.end + strspn(first.end, "-");
  block->body_length = last.start > block->body ? (size_t)(last.start - block->body) : 0;
  block->start = first.start, block->end = last.end + strspn(last.end, "-");
  /* In joined files, the last of these dashes may be the next block's. */
  if (strncmp(block->end + (*block->end == ' '), "BEGIN", 5) == 0) block->end--;
  return true;
}

span to_hex(span data, uint8_t* to) {
  const size_t digits = 2 * data.bytes;
  OPENSSL_buf2hexstr_ex((char*)to, digits + 1, NULL, data.data, data.bytes, 0);
  for (size_t i = 0; i < digits; i++) to[i] |= 'a' ^ 'A';
  to[digits] = '\n';
  return (span){to, digits + 1};
}

span to_base64(span data, uint8_t* to) {
  const size_t digits = (size_t)EVP_EncodeBlock(to, data.data, (int)data.bytes);
  to[digits] = '\n';
  return (span){to, digits + 1};
}

static void put_boundary(uint8_t** at, span word, const char* label) {
  put(at, word);
  put(at, (span){(const uint8_t*)label, strlen(label)});
  put(at, SPAN_OF("-----\n"));
}

span to_pem(const char* label, span der, uint8_t* to) {
  enum { LINE_BYTES = 48 };
  uint8_t* at = to;
  put_boundary(&at, SPAN_OF("-----BEGIN "), label);
  while (der.bytes) {
    const span line = {der.data, der.bytes < LINE_BYTES ? der.bytes : LINE_BYTES};
    at += to_base64(line, at).bytes;
    der = after(der, line.bytes);
  }
  put_boundary(&at, SPAN_OF("-----END "), label);
  return (span){to, (size_t)(at - to)};
}
