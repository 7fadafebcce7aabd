#include "requests.h"

#include <algorithm>
#include <utility>

namespace falcon_server {
namespace {

struct Shape {
  size_t most_bytes, least_entries, most_entries;
};

Shape shape_of(unsigned code) {
  switch (code) {
    case ASK_HELLO:
      return {0, 0, 1};
    case ASK_GENERATE:
    case ASK_LOAD_KEY:
    case ASK_CREATE_KEY:
    case ASK_OPEN_KEY:
    case ASK_ANNOUNCE:
      return {FALCON_FPGA_MAX_SEED_BYTES, 0, 0};
    case ASK_LOOPBACK:
    case ASK_RUN_JOB:
    case ASK_UPDATE_STREAM:
    case ASK_END_STREAM:
      return {MAX_BODY_BYTES, 0, 0};
    case ASK_OPEN_STREAM:
      return {MAX_BODY_BYTES, 1, 1};
    case ASK_SIGN:
    case ASK_SIGN_SEEDED:
    case ASK_VERIFY:
      return {MAX_BODY_BYTES, 1, MAX_ENTRIES};
    default:
      return {0, 0, 0};
  }
}

void check_hello(const frame_header& header) {
  if (header.code != ASK_HELLO || header.value != PROTOCOL_MAGIC) throw malformed("no hello");
  // GUARD: protocol_version
  if (header.option != PROTOCOL_VERSION) {
    throw Refusal(FALCON_FPGA_ERROR_BACKEND,
                  "the server speaks version " + std::to_string(PROTOCOL_VERSION) +
                      " of the protocol and this client another; install matching releases");
  }
}

void check_shape(const frame_header& header) {
  if (!header.id || !header.code || header.code >= ASK_LIMIT) throw malformed("an unknown kind");
  const Shape shape = shape_of(header.code);
  // GUARD: request_size
  if (header.bytes > shape.most_bytes) throw malformed("it is too large");
  if (header.count < shape.least_entries || header.count > shape.most_entries) {
    throw malformed("a wrong number of entries");
  }
}

Bytes take(Bytes& from, size_t size) {
  // GUARD: entry_bounds
  if (size > from.size) throw malformed("an entry overruns it");
  const Bytes taken{from.data, size};
  from = {from.data + size, from.size - size};
  return taken;
}

Entry take_entry(Bytes& body, unsigned code) {
  entry_header header;
  std::memcpy(&header, take(body, sizeof header).data, sizeof header);
  if (header.format > FALCON_FPGA_FORMAT_CT) throw malformed("an unknown format");
  Entry entry{header.key, static_cast<falcon_fpga_format>(header.format), {}};
  for (size_t i = 0; i < PART_COUNT; i++) entry.parts[i] = take(body, header.part_bytes[i]);
  const size_t nonce_bytes = entry.parts[PART_NONCE].size;
  if (code == ASK_SIGN_SEEDED && nonce_bytes && nonce_bytes != FALCON_FPGA_NONCE_BYTES) {
    throw malformed("a nonce of a wrong length");
  }
  return entry;
}

void find_entries(Request& request) {
  if (!request.header.count || request.header.code == ASK_HELLO) return;
  Bytes rest{request.body.data(), request.body.size()};
  request.entries.reserve(request.header.count);
  while (request.entries.size() < request.header.count) {
    request.entries.push_back(take_entry(rest, request.header.code));
  }
  if (rest.size) throw malformed("bytes follow its last entry");
}

// True once all `size` bytes of `target` are there.
bool fill(const frame_header& request, void* target, size_t size, size_t& filled, Bytes& input) {
  const Bytes part = take(input, std::min(size - filled, input.size));
  uint8_t* const place = static_cast<uint8_t*>(target) + filled;
  if (place != part.data) copy_body(&request, place, part.data, part.size);
  filled += part.size;
  return filled == size;
}

}  // namespace

void RequestReader::admit_header() {
  const frame_header& header = partial_.header;
  if (!greeted_) check_hello(header);
  greeted_ = true;
  check_shape(header);
  const request_class kind = class_of(&header);
  credits_spent_[kind] += credits_of(&header);
  // GUARD: credits
  if (credits_spent_[kind] > credits_of_class[kind])
    throw malformed("too many others are unanswered");
  partial_.body = is_secret(&header) ? Buffer::secret(header.bytes) : Buffer(header.bytes);
}

Bytes RequestReader::room() const {
  return {partial_.body.data() + body_filled_, partial_.body.size() - body_filled_};
}

std::optional<Request> RequestReader::read(Bytes& input) {
  if (header_filled_ < sizeof(frame_header)) {
    if (!fill({}, &partial_.header, sizeof(frame_header), header_filled_, input)) return {};
    admit_header();
  }
  if (!fill(partial_.header, partial_.body.data(), partial_.header.bytes, body_filled_, input))
    return {};
  find_entries(partial_);
  header_filled_ = body_filled_ = 0;
  return std::exchange(partial_, {});
}

void RequestReader::note_answer(const frame_header& request) {
  credits_spent_[class_of(&request)] -= credits_of(&request);
}

}  // namespace falcon_server
