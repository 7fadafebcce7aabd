#include "rsp_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_FILE_BYTES = 64 << 20, SEED_BYTES = 48, NONCE_BYTES = FALCON_FPGA_NONCE_BYTES };
enum { COUNT, SEED, MLEN, MSG, PK, SK, SMLEN, SM, FIELD_COUNT };
static const char* const names[FIELD_COUNT] = {"count", "seed", "mlen",  "msg",
                                               "pk",    "sk",   "smlen", "sm"};
#define ANY_LENGTH SIZE_MAX

/* One vector's `name = value` lines. A field that is missing has line 0. */
typedef struct {
  size_t first_line, line[FIELD_COUNT];
  char* value[FIELD_COUNT];
} paragraph;

__attribute__((format(printf, 3, 4))) static bool refuse(rsp_file* file, size_t line,
                                                         const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(file->problem, sizeof file->problem, format, arguments);
  va_end(arguments);
  file->problem_line = line;
  return false;
}

static bool read_whole(const char* path, rsp_file* file, size_t* bytes) {
  FILE* stream = fopen(path, "rb");
  if (!stream) return refuse(file, 0, "%s", strerror(errno));
  file->content = malloc(MAX_FILE_BYTES + 1); /* pages that stay untouched cost nothing */
  *bytes = file->content ? fread(file->content, 1, MAX_FILE_BYTES + 1, stream) : 0;
  const int error = !file->content || ferror(stream) ? errno : 0;
  fclose(stream);
  if (error) return refuse(file, 0, "%s", strerror(error));
  /* GUARD: rsp_size_in_c */
  if (*bytes > MAX_FILE_BYTES) return refuse(file, 0, "the file is longer than 64 MiB");
  return true;
}

/* The next UTF-16 unit or UTF-8 byte; in UTF-8, the two blanks beyond ASCII are decoded whole. */
static unsigned next_character(const uint8_t** at, const uint8_t* end, int utf16_high_byte) {
  const uint8_t* const here = *at;
  const size_t left = (size_t)(end - here);
  unsigned character = here[0], width = 1;
  if (utf16_high_byte >= 0) {
    width = left < 2 ? 1 : 2;
    character = left < 2 ? '?' : here[utf16_high_byte] << 8 | here[1 - utf16_high_byte];
  } else if (left >= 2 && memcmp(here, "\xC2\xA0", 2) == 0) {
    character = 0xA0, width = 2;
  } else if (left >= 3 && memcmp(here, "\xEF\xBB\xBF", 3) == 0) {
    character = 0xFEFF, width = 3;
  } else if (character > 0x7F) {
    character = '?';
  }
  *at += width;
  return character;
}

/* Leaves, in place, a string of ASCII lines without blanks or comments. */
static char* tidy(uint8_t* content, size_t bytes) {
  int utf16_high_byte = -1;
  if (bytes >= 2 && memcmp(content, "\xFE\xFF", 2) == 0) utf16_high_byte = 0;
  if (bytes >= 2 && memcmp(content, "\xFF\xFE", 2) == 0) utf16_high_byte = 1;
  char* out = (char*)content;
  bool in_comment = false;
  unsigned previous = 0;
  for (const uint8_t *at = content, *end = content + bytes; at < end;) {
    const unsigned c = next_character(&at, end, utf16_high_byte);
    const bool blank =
        c == ' ' || c == '\t' || c == '\v' || c == '\f' || c == 0x1A || c == 0xA0 || c == 0xFEFF;
    if (c == '\r' || c == '\n') {
      if (c == '\r' || previous != '\r') *out++ = '\n';
      in_comment = false;
    } else if (c == '#') {
      in_comment = true;
    } else if (!in_comment && !blank) {
      *out++ = (char)(c && c < 0x80 ? c : '?');
    }
    previous = c;
  }
  *out = '\0';
  return (char*)content;
}

static bool number(rsp_file* file, const paragraph* fields, int field, size_t* value) {
  const char* const text = fields->value[field];
  const size_t digits = strspn(text, "0123456789");
  if (!digits || digits > 9 || text[digits]) {
    return refuse(file, fields->line[field], "`%s` is not a number", names[field]);
  }
  *value = strtoul(text, NULL, 10);
  return true;
}

static int nibble(char digit) { return digit <= '9' ? digit - '0' : tolower(digit) - 'a' + 10; }

/* Decodes the field where it stands. */
static bool hex(rsp_file* file, const paragraph* fields, int field, size_t length, rsp_bytes* out) {
  char* const text = fields->value[field];
  const size_t line = fields->line[field];
  if (length == 0 && strcmp(text, "00") == 0) *text = '\0'; /* as NIST's generator prints none */
  if (!*text && length != 0) {
    return refuse(file, line, "`%s` is empty; is this a .req file, not a .rsp?", names[field]);
  }
  const size_t digits = strspn(text, "0123456789abcdefABCDEF");
  /* GUARD: rsp_hex_in_c */
  if (text[digits] || digits % 2) {
    return refuse(file, line, "`%s` is not whole bytes in hex", names[field]);
  }
  *out = (rsp_bytes){(uint8_t*)text, digits / 2};
  for (size_t i = 0; i < out->bytes; i++) {
    text[i] = (char)(nibble(text[2 * i]) << 4 | nibble(text[2 * i + 1]));
  }
  if (length == ANY_LENGTH || out->bytes == length) return true;
  return refuse(file, line, "`%s` has %zu bytes, not %zu", names[field], out->bytes, length);
}

static void reverse(uint8_t* from, uint8_t* to) {
  while (from + 1 < to) {
    const uint8_t first = *from;
    *from++ = *--to;
    *to = first;
  }
}

/* Padded:  signature | message
 * NIST's:  length of what follows the message (2 bytes) | nonce | message | 0x20 + logn | s2 */
static bool split_signed_message(uint8_t* sm, size_t bytes, rsp_vector* vector) {
  const size_t padded = FALCON_FPGA_PADDED_BYTES(vector->degree);
  if (bytes == padded + vector->message.bytes && sm[0] == (vector->degree == 512 ? 0x39 : 0x3A)) {
    vector->format = FALCON_FPGA_FORMAT_PADDED;
    vector->signature = (rsp_bytes){sm, padded};
    vector->signed_message = (rsp_bytes){sm + padded, bytes - padded};
    return true;
  }
  const size_t tail_bytes = bytes < 2 + NONCE_BYTES ? 0 : (size_t)sm[0] << 8 | sm[1];
  if (!tail_bytes || tail_bytes > bytes - 2 - NONCE_BYTES) return false;
  uint8_t *const nonce = sm + 2, *const tail = sm + bytes - tail_bytes;
  if (*tail != 0x29 && *tail != 0x2A) return false;
  /* Three reversals move the nonce behind the message and the header, next to s2. */
  reverse(nonce, nonce + NONCE_BYTES);
  reverse(nonce + NONCE_BYTES, tail + 1);
  reverse(nonce, tail + 1);
  uint8_t* const header = tail - NONCE_BYTES;
  *header += 0x10;
  vector->format = FALCON_FPGA_FORMAT_COMPRESSED;
  vector->signature = (rsp_bytes){header, NONCE_BYTES + tail_bytes};
  vector->signed_message = (rsp_bytes){nonce, (size_t)(header - nonce)};
  return true;
}

static bool to_vector(rsp_file* file, const paragraph* fields, rsp_vector* vector) {
  for (int i = 0; i < FIELD_COUNT; i++) {
    if (fields->line[i]) continue;
    return refuse(file, fields->first_line, "the vector that starts here has no `%s`", names[i]);
  }
  size_t count = 0, mlen = 0, smlen = 0;
  if (!number(file, fields, COUNT, &count) || !hex(file, fields, SEED, SEED_BYTES, &vector->seed) ||
      !number(file, fields, MLEN, &mlen) || !hex(file, fields, MSG, mlen, &vector->message) ||
      !hex(file, fields, PK, ANY_LENGTH, &vector->public_key) ||
      !hex(file, fields, SK, ANY_LENGTH, &vector->private_key)) {
    return false;
  }
  vector->count = count;
  vector->degree = vector->public_key.bytes == FALCON_FPGA_PUBLIC_KEY_BYTES(512) ? 512 : 1024;
  if (vector->public_key.bytes != FALCON_FPGA_PUBLIC_KEY_BYTES(vector->degree)) {
    return refuse(file, fields->line[PK], "`pk` is not a Falcon-512 or Falcon-1024 public key");
  }
  if (vector->private_key.bytes != FALCON_FPGA_PRIVATE_KEY_BYTES(vector->degree)) {
    return refuse(file, fields->line[SK], "`sk` is not a Falcon-%u private key, as `pk` is",
                  vector->degree);
  }
  rsp_bytes sm = {0};
  if (!number(file, fields, SMLEN, &smlen) || !hex(file, fields, SM, smlen, &sm)) return false;
  if (split_signed_message((uint8_t*)fields->value[SM], sm.bytes, vector)) return true;
  return refuse(
      file, fields->line[SM],
      "`sm` is not laid out as in NIST's files, nor as a padded signature and its message");
}

static bool add_vector(rsp_file* file, paragraph* fields) {
  if (!fields->first_line) return true;
  if ((file->count & (file->count - 1)) == 0) { /* doubles at each power of two */
    rsp_vector* const grown = realloc(file->vectors, (2 * file->count + 1) * sizeof *grown);
    if (!grown) return refuse(file, 0, "out of memory");
    file->vectors = grown;
  }
  if (!to_vector(file, fields, &file->vectors[file->count++])) return false;
  *fields = (paragraph){0};
  return true;
}

static bool parse(rsp_file* file, size_t bytes) {
  paragraph fields = {0};
  char* rest = tidy(file->content, bytes);
  for (size_t line = 1; rest; line++) {
    char* value = strsep(&rest, "\n");
    if (!*value) continue;
    const char* const name = strsep(&value, "=");
    int field = 0;
    while (field < FIELD_COUNT && strcasecmp(name, names[field]) != 0) field++;
    if (!value || field == FIELD_COUNT) {
      return refuse(file, line, "expected `name = value`, with one of %s",
                    "count, seed, mlen, msg, pk, sk, smlen, sm");
    }
    if (field == COUNT && !add_vector(file, &fields)) return false;
    if (fields.line[field]) {
      return refuse(file, line, "a second `%s` in one vector; is a `count` line missing?",
                    names[field]);
    }
    if (!fields.first_line) fields.first_line = line;
    fields.line[field] = line;
    fields.value[field] = value;
  }
  if (!add_vector(file, &fields)) return false;
  return file->count > 0 || refuse(file, 0, "the file holds no vectors");
}

bool rsp_read(const char* path, rsp_file* file) {
  *file = (rsp_file){0};
  size_t bytes = 0;
  return read_whole(path, file, &bytes) && parse(file, bytes);
}

bool rsp_parse(const char* content, size_t bytes, rsp_file* file) {
  *file = (rsp_file){.content = malloc(bytes + 1)};
  if (!file->content) return refuse(file, 0, "out of memory");
  memcpy(file->content, content, bytes);
  return parse(file, bytes);
}

void rsp_free(rsp_file* file) {
  free(file->vectors);
  free(file->content);
}
