// The key generation core. One call serves one job of common/job_format.h.
#ifndef FALCON_KEYGEN_FALCON_KEYGEN_H_
#define FALCON_KEYGEN_FALCON_KEYGEN_H_

#include <hls_stream.h>
#include <stdint.h>

void falcon_keygen(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result);

#endif  // FALCON_KEYGEN_FALCON_KEYGEN_H_
