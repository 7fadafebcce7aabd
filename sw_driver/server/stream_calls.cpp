// A client's messages that come in parts, and the short jobs that share their worker.
#include "client.h"

namespace falcon_server {

void StreamCalls::start() {
  falcon_fpga_device* const device = client_.server.device;
  switch (request_.header.code) {
    case ASK_CLOCK:
      return run([this, device] { check(falcon_fpga_clock_cycles(device, &reply_.header.value)); });
    case ASK_LOOPBACK:
      return run([this, device] {
        const size_t size = request_.body.size();
        reply_.body = Buffer(size);
        check(falcon_fpga_loopback(device, request_.body.data(), reply_.body.data(), size));
        reply_.header.value = falcon_fpga_last_cycles();
      });
    case ASK_OPEN_STREAM:
      return open_stream();
    default:
      return feed_stream(request_.header.code == ASK_END_STREAM);
  }
}

void StreamCalls::open_stream() {
  Server& server = client_.server;
  const bool is_long_message = request_.header.option;
  const size_t limit = server.options.max_streams, share = share_of(limit);
  if (streams_.count(request_.header.value)) throw malformed("a stream's number is in use");
  if (is_long_message) {
    if (long_messages_ >= MAX_LONG_MESSAGES) throw malformed("too many long messages at once");
  } else {
    const size_t own = streams_.size() - long_messages_;
    // GUARD: stream_limit
    if (own >= share) throw past_limit("this client", share, "streams", "--max-streams");
    if (server.statistics.streams >= limit) {
      throw past_limit("the server", limit, "streams", "--max-streams");
    }
  }
  const Entry& entry = request_.entries[0];
  const Bytes key = entry.parts[PART_PUBLIC_KEY], signature = entry.parts[PART_SIGNATURE];
  const Signer signer = entry.key ? client_.keys.signer_numbered(entry.key) : nullptr;
  if (entry.key && !signer) throw no_such_key();
  if (signer) client_.check_may_sign();
  falcon_fpga_stream* opened = nullptr;
  check(signer ? falcon_fpga_sign_init(signer.get(), entry.format, &opened)
               : falcon_fpga_verify_init(server.device, entry.format, key.data, key.size,
                                         signature.data, signature.size, &opened));
  streams_[request_.header.value] = {entry.key, is_long_message, {opened, falcon_fpga_stream_free}};
  (is_long_message ? long_messages_ : server.statistics.streams)++;
  answer();
}

// A stream that has failed is of no more use, so it is freed like one that has ended.
void StreamCalls::feed_stream(bool ends) {
  const uint64_t number = request_.header.value;
  const auto found = streams_.find(number);
  if (found == streams_.end()) {
    throw Refusal(FALCON_FPGA_ERROR_CLOSED, "the stream has ended, or its signer is closed");
  }
  const bool signs = found->second.key;
  const auto feed = [this, handle = found->second.handle, signs, ends] {
    falcon_fpga_stream* const stream = handle.get();
    size_t size = ends && signs ? FALCON_FPGA_MAX_SIGNATURE_BYTES : 0;
    reply_.body = Buffer(size);
    auto status = falcon_fpga_update(stream, request_.body.data(), request_.body.size());
    if (!status && ends) {
      status = signs ? falcon_fpga_sign_final(stream, reply_.body.data(), &size)
                     : falcon_fpga_verify_final(stream);
    }
    reply_.body.shorten(size);
    if (status) reply_ = Reply(Refusal(status, falcon_fpga_last_error()));
    if (ends) reply_.header.value = falcon_fpga_last_cycles();
  };
  run(feed, [this, number, signs, ends] {
    const auto status = static_cast<falcon_fpga_status>(reply_.header.code);
    if (ends || status) free_stream(number);
    if (ends && status <= FALCON_FPGA_INVALID_SIGNATURE) {
      client_.server.statistics.count_outcome(status, signs);
    }
  });
}

void StreamCalls::free_stream(uint64_t number) {
  const auto found = streams_.find(number);
  if (found == streams_.end()) return;
  (found->second.is_long_message ? long_messages_ : client_.server.statistics.streams)--;
  streams_.erase(found);
}

void StreamCalls::free_streams(std::optional<uint64_t> key) {
  for (auto next = streams_.begin(); next != streams_.end();) {
    const auto& [number, stream] = *next++;
    if (!key || stream.key == *key) free_stream(number);
  }
}

}  // namespace falcon_server
