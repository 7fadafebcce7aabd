#include "client.h"

namespace falcon_server {
namespace {

Buffer encode(const falcon_fpga_info& info) {
  return Buffer({reinterpret_cast<const char*>(&info) + INFO_OFFSET, sizeof info - INFO_OFFSET});
}

}  // namespace

void Client::serve(Request request) {
  const frame_header header = request.header;
  server.statistics.requests++;
  switch (header.code) {
    case ASK_INFO:
      return connection.answer(header, Reply(encode(server.info())));
    case ASK_REPORT:
      if (server.named_keys.was_read()) {
        return connection.answer(header, Reply(Buffer(server.report(connection.peer()))));
      }
      [[fallthrough]];
    case ASK_CREATE_KEY:
      return folder_calls.add(std::move(request));
    case ASK_ANNOUNCE:
      uses.announce(request);
      break;
    case ASK_SIGN:
    case ASK_SIGN_SEEDED:
    case ASK_VERIFY:
      return batches.add(std::move(request));
    case ASK_GOODBYE:
      batches.cancel();
      streams.free_if([](const Stream&) { return true; });
      [[fallthrough]];
    case ASK_LOAD_KEY:
    case ASK_OPEN_KEY:
    case ASK_CLOSE_KEY:
      return keys.add(std::move(request));
    case ASK_HELLO:
      waives_check_ = header.count;
      break;
    case ASK_CANCEL:
      batches.cancel(header.value);
      uses.end(header.value);
      // GUARD: free_abandoned_stream
      streams.free_if([&](const Stream& each) { return each.batch && each.batch == header.value; });
      break;
    case ASK_FREE_STREAM:
      streams.free(header.value);
      break;
    case ASK_OPEN_STREAM:
    case ASK_UPDATE_STREAM:
    case ASK_END_STREAM:
      return streams.add(std::move(request));
    default:
      return (class_of(&header) == CLASS_SLOW ? slow_calls : quick_calls).add(std::move(request));
  }
  connection.answer(header, {});
}

void Client::check_may_sign() const {
  // GUARD: no_silent_downgrade
  if (server.design.verifies_after_sign || waives_check_) return;
  throw Refusal(
      FALCON_FPGA_ERROR_NO_CORE,
      std::string(server.design.verifiers ? "the server was started with --skip-verify-after-sign"
                                          : "the server's design has no verification core") +
          ", so it signs only for a client that has turned verify-after-sign off");
}

void Client::leave() {
  const auto self = shared_from_this();
  // GUARD: cancel_on_leaving
  batches.cancel();
  streams.free_if([](const Stream&) { return true; });
  uses.end();
  keys.wipe_all();
  server.forget(self);
}

}  // namespace falcon_server
