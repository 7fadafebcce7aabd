/* Reads known-answer files (.rsp): NIST's, and the padded ones of liboqs and PQClean.
 * Python's package reads them through this too. */
#ifndef FALCON_FPGA_TOOLS_RSP_FILE_H_
#define FALCON_FPGA_TOOLS_RSP_FILE_H_

#include <falcon_fpga.h>
#include <stdbool.h>

typedef struct {
  const uint8_t* data;
  size_t bytes;
} rsp_bytes;

/* `signature` and `signed_message` are the two parts of the vector's `sm`. */
typedef struct {
  unsigned long count;
  unsigned degree;
  falcon_fpga_format format;
  rsp_bytes seed, message, public_key, private_key, signature, signed_message;
} rsp_vector;

typedef struct {
  rsp_vector* vectors;
  size_t count;
  uint8_t* content; /* what the vectors point into */
  char problem[128];
  size_t problem_line; /* 0 if the problem is the whole file's */
} rsp_file;

/* False if the file has a problem. Either way, free it. */
bool rsp_read(const char* path, rsp_file* file);
bool rsp_parse(const char* content, size_t bytes, rsp_file* file);
void rsp_free(rsp_file* file);

#endif /* FALCON_FPGA_TOOLS_RSP_FILE_H_ */
