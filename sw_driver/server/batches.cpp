#include "batches.h"

#include <algorithm>

#include "client.h"

namespace falcon_server {
namespace {

// Two full batches, so that the hardware has the second while the first is answered.
constexpr size_t kMostEntries = 2 * MAX_ENTRIES;

bool signs(const Request& request) { return request.header.code != ASK_VERIFY; }

}  // namespace

Signer Batches::Batch::signer_for(uint64_t number, KeyCalls& keys) {
  auto [signer, named] = keys.numbered(number);
  if (!named) return signer;
  auto use = std::find_if(uses.begin(), uses.end(),
                          [&](const KeyUse& each) { return each.number == number; });
  if (use == uses.end()) use = uses.insert(use, {number, named});
  if (!signer) use->refusal = key_withdrawn(*named);
  // GUARD: no_seeds_for_named_keys
  if (request.header.code == ASK_SIGN_SEEDED) {
    use->refusal.emplace(FALCON_FPGA_ERROR_BACKEND,
                         "a named key takes no seed or nonce from a client");
  }
  return use->refusal ? nullptr : signer;
}

void Batches::Batch::prepare(KeyCalls& keys) {
  const size_t count = request.entries.size();
  const size_t room = signs(request) ? FALCON_FPGA_MAX_SIGNATURE_BYTES : 0;
  results = Buffer(count * (sizeof(entry_outcome) + room) + sizeof batch.error);
  uint8_t* const signatures = results.data() + count * sizeof(entry_outcome);
  signs(request) ? signings.resize(count) : verifications.resize(count);
  seeds.resize(request.header.code == ASK_SIGN_SEEDED ? count : 0);
  signers.clear();
  uses.clear();
  for (size_t i = 0; i < count; i++) {
    const Entry& entry = request.entries[i];
    const Bytes message = entry.parts[PART_MESSAGE];
    if (signs(request)) {
      if (!i || entry.key != request.entries[i - 1].key) {
        signers.push_back(signer_for(entry.key, keys));
      }
      signings[i] = {signers.back().get(), message.data,  message.size, signatures + i * room, room,
                     entry.format,         FALCON_FPGA_OK};
    } else {
      const Bytes key = entry.parts[PART_PUBLIC_KEY], signature = entry.parts[PART_SIGNATURE];
      verifications[i] = {key.data,       key.size,       message.data, message.size,
                          signature.data, signature.size, entry.format, FALCON_FPGA_OK};
    }
    if (!seeds.empty()) {
      const Bytes seed = entry.parts[PART_SEED], nonce = entry.parts[PART_NONCE];
      seeds[i] = {seed.data, seed.size, nonce.size ? nonce.data : nullptr};
    }
  }
  batch = {};
  batch.size = sizeof batch;
  batch.sign_requests = signings.empty() ? nullptr : signings.data();
  batch.verify_requests = verifications.empty() ? nullptr : verifications.data();
  batch.seeds = seeds.empty() ? nullptr : seeds.data();
  batch.count = count;
  batch.context = this;
}

// Only the closing of a key leaves entries cancelled that the client still waits for.
bool Batches::Batch::must_begin_again(KeyCalls& keys) const {
  for (size_t i = 0; batch.cancelled && !is_cancelled && i < signings.size(); i++) {
    const bool is_undone = signings[i].status == FALCON_FPGA_ERROR_CANCELLED;
    if (is_undone && keys.numbered(request.entries[i].key).signer) return true;
  }
  return false;
}

// What stands in place of the library's outcome. It has refused the entries that have no signer.
const Refusal* Batches::Batch::refusal_of(size_t index) const {
  static const Refusal closed = no_such_key();
  if (index >= signings.size()) return nullptr;
  for (const KeyUse& use : uses) {
    if (use.refusal && use.number == request.entries[index].key) return &*use.refusal;
  }
  const falcon_fpga_sign_request& signing = signings[index];
  return !signing.signer || signing.status == FALCON_FPGA_ERROR_CANCELLED ? &closed : nullptr;
}

// Moves the signatures together.
Reply Batches::Batch::reply(Client& client) {
  bool has_failure = batch.status;
  for (KeyUse& use : uses) {
    for (size_t i = 0; i < batch.count; i++) {
      if (request.entries[i].key == use.number) use.count(signings[i].status);
    }
    client.uses.settle(request.header.value, use);
    has_failure |= use.refusal.has_value();
  }
  size_t failed = batch.failed_request;
  uint8_t* end = results.data() + batch.count * sizeof(entry_outcome);
  for (size_t i = 0; i < batch.count; i++) {
    falcon_fpga_status status = signs(request) ? signings[i].status : verifications[i].status;
    if (const Refusal* const refusal = has_failure ? refusal_of(i) : nullptr) {
      status = refusal->status;
      failed = std::min(failed, i);
    }
    entry_outcome outcome{static_cast<uint16_t>(status), 0};
    if (signs(request) && !status) {
      outcome.signature_bytes = signings[i].signature_bytes;
      std::memmove(end, signings[i].signature, outcome.signature_bytes);
      end += outcome.signature_bytes;
    }
    std::memcpy(results.data() + i * sizeof outcome, &outcome, sizeof outcome);
    client.server.statistics.count_outcome(status, signs(request));
  }
  const uint8_t* const start_of_cause = end;
  if (has_failure) {
    const Refusal* const refusal = refusal_of(failed);
    const char* const cause = refusal ? refusal->what() : batch.error;
    end = std::copy_n(cause, strnlen(cause, sizeof batch.error), end);
  }
  results.shorten(end - results.data());
  Reply reply(std::move(results));
  reply.header.count = end - start_of_cause;
  reply.header.option = failed;
  reply.header.value = batch.cycles;
  return reply;
}

void Batches::add(Request request) {
  Lane& lane = lane_of(request);
  Batch& batch = lane.waiting.emplace_back();
  batch.request = std::move(request);
  batch.request.arrival_ns = uv_hrtime();
  Statistics& statistics = client_.server.statistics;
  statistics.queue_depth += batch.request.entries.size();
  statistics.deepest_queue = std::max(statistics.deepest_queue, statistics.queue_depth);
  submit_waiting(lane);
}

void Batches::submit_waiting(Lane& lane) {
  Server& server = client_.server;
  while (!lane.waiting.empty() && lane.submitted.size() < server.batches_for_one_client &&
         lane.entries_submitted < kMostEntries && client_.connection.is_open()) {
    Batch& batch = lane.waiting.front();
    try {
      // GUARD: refuse_seeded_signing
      if (batch.request.header.code == ASK_SIGN_SEEDED && !server.options.allow_seeded_signing) {
        throw switched_off("seeded signing", "--allow-seeded-signing");
      }
      if (signs(batch.request)) client_.check_may_sign();
      batch.prepare(client_.keys);
      server.submit(batch.batch);
    } catch (const Refusal& why) {
      refuse(batch, why);
      lane.waiting.pop_front();
      continue;
    }
    batch.client = client_.shared_from_this();
    batch.place = lane.waiting.begin();
    lane.entries_submitted += batch.request.entries.size();
    lane.submitted.splice(lane.submitted.end(), lane.waiting, batch.place);
  }
}

void Batches::finish(falcon_fpga_batch& done) noexcept {
  Batch& batch = *static_cast<Batch*>(done.context);
  const std::shared_ptr<Client> client = std::move(batch.client);
  Batches& self = client->batches;
  Statistics& statistics = client->server.statistics;
  Lane& lane = self.lane_of(batch.request);
  lane.entries_submitted -= done.count;
  if (batch.must_begin_again(client->keys)) {
    lane.waiting.splice(lane.waiting.begin(), lane.submitted, batch.place);
  } else {
    Latencies& latencies = done.count > 1 ? statistics.batch : statistics.single;
    latencies.add((uv_hrtime() - batch.request.arrival_ns) / 1000);
    if (batch.is_cancelled) {
      self.conclude_cancelled(batch);
    } else {
      self.conclude(batch, [&] { return batch.reply(*client); });
    }
    lane.submitted.erase(batch.place);
  }
  client->connection.attempt([&] { self.submit_waiting(lane); });
}

template <class MakeReply>
void Batches::conclude(const Batch& batch, MakeReply make_reply) noexcept {
  Connection& connection = client_.connection;
  client_.server.statistics.queue_depth -= batch.request.entries.size();
  if (!connection.is_open()) return;
  connection.attempt([&] { connection.answer(batch.request.header, make_reply()); });
}

void Batches::refuse(const Batch& batch, const Refusal& why) {
  client_.server.statistics.count_failure(why.status, batch.request.entries.size());
  conclude(batch, [&] { return Reply(why); });
}

// A client that cancels no longer listens, so this reply is worded for one that said goodbye.
void Batches::conclude_cancelled(const Batch& batch) {
  const size_t count = batch.request.entries.size();
  client_.server.statistics.count_failure(FALCON_FPGA_ERROR_CANCELLED, count);
  conclude(batch, [] { return Reply(said_goodbye()); });
}

void Batches::cancel(std::optional<uint64_t> number) {
  const auto is_chosen = [&](const Batch& batch) {
    return !number || batch.request.header.value == *number;
  };
  for (Lane& lane : lanes_) {
    for (Batch& batch : lane.submitted) {
      batch.is_cancelled |= is_chosen(batch);
      if (batch.is_cancelled) falcon_fpga_cancel(&batch.batch);
    }
    lane.waiting.remove_if([&](const Batch& batch) {
      if (is_chosen(batch)) conclude_cancelled(batch);
      return is_chosen(batch);
    });
  }
}

void Batches::interrupt(uint64_t key) {
  const auto has_key = [key](const Entry& entry) { return entry.key == key; };
  for (Lane& lane : lanes_) {
    for (Batch& batch : lane.submitted) {
      const std::vector<Entry>& entries = batch.request.entries;
      if (!signs(batch.request)) continue;
      if (std::any_of(entries.begin(), entries.end(), has_key)) falcon_fpga_cancel(&batch.batch);
    }
  }
}

}  // namespace falcon_server
