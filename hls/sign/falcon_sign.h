// The signing core. One call serves one LOAD_KEY, SIGN or ZEROIZE job of common/job_format.h.
#ifndef FALCON_SIGN_FALCON_SIGN_H_
#define FALCON_SIGN_FALCON_SIGN_H_

#include <hls_stream.h>
#include <stdint.h>

void falcon_sign(hls::stream<uint64_t>& job, hls::stream<uint64_t>& result);

#endif  // FALCON_SIGN_FALCON_SIGN_H_
