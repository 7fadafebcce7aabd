/* Bytes written as text: hex, base64 and PEM, also after an editor or a mail program. */
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <string.h>

#include "keyfiles.h"

enum { FOREIGN = '?', NO_CHARACTER = 0x110000 };

/* iconv would keep the text in buffers of its own, and needs modules that a system may lack. */
static uint32_t take_utf8(span* rest) {
  const uint8_t first = rest->data[0];
  const size_t bytes = first < 0xC2 || first > 0xF4 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  uint32_t code = bytes > 1 ? first & 0x7F >> bytes : first < 0x80 ? first : NO_CHARACTER;
  size_t taken = 1;
  for (; taken < bytes && taken < rest->bytes && rest->data[taken] >> 6 == 2; taken++) {
    code = code << 6 | (rest->data[taken] & 0x3F);
  }
  *rest = after(*rest, taken);
  return taken == bytes ? code : NO_CHARACTER;
}

static uint32_t take_utf16(span* rest, bool is_big_endian) {
  const span unit = *rest;
  *rest = after(unit, unit.bytes < 2 ? 1 : 2);
  if (unit.bytes < 2) return NO_CHARACTER;
  return (uint32_t)unit.data[!is_big_endian] << 8 | unit.data[is_big_endian];
}

/* Unicode's line ends and spaces. 0 for a byte-order mark or a zero-width space. */
static char plain(uint32_t code) {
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

char* tidy_text(span data, bool* is_text, problem* why) {
  char *const text = secret_room(data.bytes + 1, why), *at = text;
  const bool is_big_endian = starts_with(data, SPAN_OF("\xFE\xFF"));
  const bool is_utf16 = is_big_endian || starts_with(data, SPAN_OF("\xFF\xFE"));
  bool starts_line = true;
  *is_text = true;
  while (text && data.bytes) {
    const uint32_t code = is_utf16 ? take_utf16(&data, is_big_endian) : take_utf8(&data);
    const char character = plain(code);
    /* Nearly any bytes are UTF-16, a key's too if it starts like the mark. */
    *is_text &=
        code >= '\t' && code != NO_CHARACTER && !(is_utf16 && code > 0xFF && character == FOREIGN);
    if (!character || (starts_line && (character == '>' || character == ' '))) continue;
    starts_line = character == '\n';
    *at++ = character;
  }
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
