// libFuzzer's entry to the server's parser. However the bytes are cut into reads, the same requests
// must come out, each within its limits, and the same refusal.
#include <cstdlib>
#include <string>

#include "requests.h"

namespace {

using namespace falcon_server;

void require(bool holds) {
  if (!holds) std::abort();
}

void append(std::string& log, const void* data, size_t size) {
  log.append(static_cast<const char*>(data), size);
}

void record(std::string& log, const Request& request) {
  const frame_header& header = request.header;
  require(header.bytes <= MAX_BODY_BYTES && header.bytes == request.body.size());
  const size_t count = header.code == ASK_HELLO ? 0 : header.count;
  require(count <= MAX_ENTRIES && count == request.entries.size());
  append(log, &header, sizeof header);
  append(log, request.body.data(), request.body.size());
  size_t covered = 0;
  for (const Entry& entry : request.entries) {
    covered += sizeof(entry_header);
    for (const Bytes& part : entry.parts) {
      require(part.data == request.body.data() + covered);
      covered += part.size;
    }
  }
  require(!count || covered == header.bytes);
}

std::string parse(Bytes stream, size_t read_size) {
  std::string log;
  RequestReader reader;
  try {
    for (size_t offset = 0; offset < stream.size; offset += read_size) {
      Bytes input{stream.data + offset, std::min(read_size, stream.size - offset)};
      while (input.size) {
        const auto request = reader.read(input);
        if (!request) continue;
        record(log, *request);
        // Some stay unanswered, so that credits run out.
        if (request->header.id % 2) reader.note_answer(request->header);
      }
    }
  } catch (const Refusal& why) {
    log += why.what();
  }
  return log;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  require(parse({data, size}, size) == parse({data, size}, 1 + size % 61));
  return 0;
}
