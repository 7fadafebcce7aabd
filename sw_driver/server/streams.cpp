#include "streams.h"

#include "client.h"

namespace falcon_server {
namespace {

// Each of a client's batches has up to three under way, and a queue runs 256 batches at once.
constexpr size_t kMostLongMessages = 1024;

Refusal no_such_stream() {
  return {FALCON_FPGA_ERROR_CLOSED, "the stream has ended, or its signer is closed"};
}

}  // namespace

void Streams::add(Request request) {
  Reply reply;
  try {
    if (request.header.code == ASK_OPEN_STREAM) {
      open(request);
    } else {
      const auto found = streams_.find(request.header.value);
      if (found == streams_.end()) throw no_such_stream();
      return found->second->add(std::move(request));
    }
  } catch (const Refusal& why) {
    client_.server.statistics.count_failure(why.status);
    reply = Reply(why);
  }
  client_.connection.answer(request.header, std::move(reply));
}

void Streams::check_limits(bool is_long_message) const {
  if (is_long_message) {
    if (long_messages_ < kMostLongMessages) return;
    throw Refusal(FALCON_FPGA_ERROR_BUSY, "a client may have " + std::to_string(kMostLongMessages) +
                                              " long messages under way");
  }
  const size_t limit = client_.server.options.max_streams, share = share_of(limit);
  const size_t own = streams_.size() - long_messages_;
  // GUARD: stream_limit
  if (own >= share) throw past_limit("this client", share, "streams", "--max-streams");
  if (client_.server.statistics.streams >= limit) {
    throw past_limit("the server", limit, "streams", "--max-streams");
  }
}

void Streams::open(const Request& request) {
  Server& server = client_.server;
  if (streams_.count(request.header.value)) throw malformed("a stream's number is in use");
  check_limits(request.header.option);
  const Entry& entry = request.entries[0];
  const Bytes key = entry.parts[PART_PUBLIC_KEY], signature = entry.parts[PART_SIGNATURE];
  const auto [signer, named] = entry.key ? client_.keys.numbered(entry.key) : KeyCalls::Held{};
  if (named && !signer) {
    KeyUse use{entry.key, named, key_withdrawn(*named), 0, 1};
    client_.uses.settle(request.header.option, use);
    throw key_withdrawn(*named);
  }
  if (entry.key && !signer) throw no_such_key();
  if (signer) client_.check_may_sign();
  const auto stream = std::make_shared<Stream>(client_, server.stream_worker);
  falcon_fpga_stream* opened = nullptr;
  check(signer ? falcon_fpga_sign_init(signer.get(), entry.format, &opened)
               : falcon_fpga_verify_init(server.device, entry.format, key.data, key.size,
                                         signature.data, signature.size, &opened));
  stream->handle = {opened, falcon_fpga_stream_free};
  stream->key = entry.key;
  stream->named = named;
  stream->batch = request.header.option;
  streams_[request.header.value] = stream;
  (stream->batch ? long_messages_ : server.statistics.streams)++;
}

// If it is at work, it lasts until it has refused the parts that wait.
void Streams::free(uint64_t number) {
  const auto found = streams_.find(number);
  if (found == streams_.end()) return;
  (found->second->batch ? long_messages_ : client_.server.statistics.streams)--;
  found->second->handle.reset();
  streams_.erase(found);
}

// A stream that has failed is of no more use, so it is freed like one that has ended.
void Stream::start() {
  if (!handle) throw no_such_stream();
  const bool ends = request_.header.code == ASK_END_STREAM;
  const auto feed = [this, held = handle, ends] {
    size_t size = ends && key ? FALCON_FPGA_MAX_SIGNATURE_BYTES : 0;
    reply_.body = Buffer(size);
    auto status = falcon_fpga_update(held.get(), request_.body.data(), request_.body.size());
    if (!status && ends) {
      status = key ? falcon_fpga_sign_final(held.get(), reply_.body.data(), &size)
                   : falcon_fpga_verify_final(held.get());
    }
    reply_.body.shorten(size);
    if (status) reply_ = Reply(Refusal(status, falcon_fpga_last_error()));
    if (ends) reply_.header.value = falcon_fpga_last_cycles();
  };
  run(feed, [this, alive = shared_from_this(), ends] {
    const auto status = static_cast<falcon_fpga_status>(reply_.header.code);
    if (handle && (ends || status)) client_.streams.free(request_.header.value);
    if (named && (ends || status)) {
      KeyUse use{key, named};
      use.count(status);
      client_.uses.settle(batch, use);
      // GUARD: streams_are_settled_too
      if (use.refusal) throw Refusal(*use.refusal);
    }
    if (ends && status <= FALCON_FPGA_INVALID_SIGNATURE) {
      client_.server.statistics.count_outcome(status, key);
    }
  });
}

}  // namespace falcon_server
