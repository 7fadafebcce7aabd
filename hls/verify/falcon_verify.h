// The verification core. One call serves one job of common/job_format.h.
#ifndef FALCON_VERIFY_FALCON_VERIFY_H_
#define FALCON_VERIFY_FALCON_VERIFY_H_

#include <hls_stream.h>
#include <stdint.h>

void falcon_verify(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result);

#endif  // FALCON_VERIFY_FALCON_VERIFY_H_
