#include "local/channel.h"

#include <string.h>

enum {
  MIN_PIECE_BYTES = 1024,
  MAX_PIECE_BYTES = 65536,
  LARGEST_BESIDE_MESSAGE = JOB_OVERHEAD_BYTES + MAX_RESULT_BYTES,
  ZONE_BLOCKS = 64,
  /* The longest that a completion waits for company: 0.2 ms at 200 MHz. */
  COALESCING_CYCLES = 40000,
  /* The same at the fastest clock, so that whatever raises the interrupt is due here too. */
  COALESCING_MICROSECONDS = 120,
};

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static size_t rounded_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

static uint64_t lowest_bits(size_t count) {
  return count < ZONE_BLOCKS ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static falcon_fpga_status lay_out_rings(channel* channel) {
  uint32_t capabilities;
  TRY(read_register(channel->port, REGISTER(ring_capabilities), &capabilities));
  const size_t depth = GET_FIELD(RING_CAPABILITIES__DEPTH, capabilities);
  const size_t window = GET_FIELD(RING_CAPABILITIES__WINDOW, capabilities);
  if (!depth || depth & (depth - 1) || !window) {
    return fail(FALCON_FPGA_ERROR_BITSTREAM, "wrong bitstream: it has no rings");
  }
  const size_t start = -channel->port->bus.memory_bus_address % FALCON_RING_ALIGNMENT;
  const size_t middle =
      start + rounded_up(depth * 8 * FALCON_JOB_DESCRIPTOR_WORDS, FALCON_RING_ALIGNMENT);
  channel->rings = (falcon_rings){.submissions = start, .completions = middle, .depth = depth};
  channel->first_block = middle + rounded_up(depth * 8, FALCON_RING_ALIGNMENT);
  /* Within the window, no job waits behind one for another core. */
  channel->capacity = smaller(smaller(window, depth), MOST_IN_FLIGHT);
  for (unsigned i = 0; i < channel->capacity; i++) {
    channel->flights[i].tag = channel->free_flights[i] = (uint8_t)i;
  }
  return FALCON_FPGA_OK;
}

falcon_fpga_status lay_out_channel(channel* channel, port* port, unsigned cores) {
  channel->port = port;
  TRY(lay_out_rings(channel));
  /* The shortest piece must fit beside the block of a public key. */
  const size_t least = rounded_up(LARGEST_BESIDE_MESSAGE + MIN_PIECE_BYTES, BLOCK_BYTES);
  const size_t needed = channel->first_block + BLOCK_BYTES + least;
  if (port->bus.memory_bytes < needed) {
    return fail(FALCON_FPGA_ERROR_BACKEND,
                "the DMA buffer has %zu bytes, and this design needs %zu", port->bus.memory_bytes,
                needed);
  }
  size_t blocks = smaller((port->bus.memory_bytes - channel->first_block) / BLOCK_BYTES,
                          (size_t)ZONES * ZONE_BLOCKS);
  port->bus.memory_bytes = channel->first_block + blocks * BLOCK_BYTES;
  /* If there is room, each core can have a piece of a long message at once. */
  const size_t share = (blocks - 1) / cores * BLOCK_BYTES;
  channel->piece_bytes =
      smaller((share > least ? share : least) - LARGEST_BESIDE_MESSAGE, MAX_PIECE_BYTES);
  for (size_t zone = 0; zone < ZONES; zone++, blocks -= smaller(blocks, ZONE_BLOCKS)) {
    channel->free_blocks[zone] = lowest_bits(blocks);
  }
  return FALCON_FPGA_OK;
}

static falcon_fpga_status set_coalescing(channel* channel, unsigned completions) {
  channel->coalescing = completions;
  return write_register(channel->port, REGISTER(ring_interrupt),
                        PUT_FIELD(RING_INTERRUPT__COMPLETIONS, completions) |
                            PUT_FIELD(RING_INTERRUPT__CYCLES, COALESCING_CYCLES));
}

falcon_fpga_status enable_channel(channel* channel) {
  const port* const port = channel->port;
  channel->ready = 0;
  TRY(set_coalescing(channel, 1));
  TRY(in_words(port, falcon_ring_enable(&port->bus, &channel->rings)));
  return write_register(port, REGISTER(irq_enable), MASK(IRQ_ENABLE__RING));
}

static void claim(channel* channel, size_t zone, uint64_t blocks, place* taken) {
  const size_t first = zone * ZONE_BLOCKS + __builtin_ctzll(blocks);
  *taken = (place){channel->first_block + first * BLOCK_BYTES, blocks, (uint8_t)zone};
  channel->free_blocks[zone] &= ~blocks;
}

__attribute__((noinline)) static bool take_run(channel* channel, size_t count, place* taken) {
  for (size_t zone = ZONES; zone--;) {
    uint64_t starts = channel->free_blocks[zone];
    for (size_t i = 1; i < count; i++) starts &= starts >> 1;
    if (starts) return claim(channel, zone, lowest_bits(count) * (starts & -starts), taken), true;
  }
  return false;
}

/* Single blocks come from the first zone up, and runs from the last zone down, so that small jobs
 * do not scatter over the room that a large one needs. */
static inline bool take_place(channel* channel, size_t bytes, place* taken) {
  if (bytes > BLOCK_BYTES) return take_run(channel, (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES, taken);
  for (size_t zone = 0; zone < ZONES; zone++) {
    const uint64_t blocks = channel->free_blocks[zone];
    if (blocks) return claim(channel, zone, blocks & -blocks, taken), true;
  }
  return false;
}

static void give_back(channel* channel, const place* place) {
  channel->free_blocks[place->zone] |= place->blocks;
}

/* A signature's buffer is the caller's, and may have any size. */
static size_t result_room(const job* job) {
  const falcon_output* const outputs = job->wire.outputs;
  if (signs_with_key(job)) {
    const bool is_small = job->key->public_key.bytes == FALCON_FPGA_PUBLIC_KEY_BYTES(512);
    return falcon_in_whole_lines(8 + FALCON_FPGA_LONGEST_SIGNATURE_BYTES(is_small ? 512 : 1024));
  }
  if (job->wire.raw.data) return MAX_RESULT_BYTES;
  return falcon_in_whole_lines(
      8 * (1 + falcon_whole_words(outputs[0].capacity) + falcon_whole_words(outputs[1].capacity)));
}

/* The job and its result share no cache line, so each line has one writer at a time. */
flight* reserve_flight(channel* channel, job* job) {
  if (channel->in_flight == channel->capacity) return NULL;
  flight* const taken =
      &channel->flights[channel->free_flights[channel->capacity - channel->in_flight - 1]];
  const size_t job_room = falcon_in_whole_lines(
      falcon_job_bytes(&job->wire) + (job->checkers_context ? FALCON_JOB_CONTEXT_BYTES : 0));
  const size_t room = result_room(job);
  if (!take_place(channel, job_room + room, &taken->place)) return NULL;
  if (job->is_checked) {
    key* const key = job->key;
    if (!key->checks && !take_place(channel, key->public_key.bytes, &key->public_copy)) {
      give_back(channel, &taken->place);
      return NULL;
    }
    key->checks++;
  }
  channel->in_flight++;
  taken->job = job;
  taken->area = (falcon_area){taken->place.offset, taken->place.offset + job_room, room, 0};
  /* The low bits name the entry and the next its use. Parity keeps a flipped bit from giving one
   * job's verdict to another. */
  const unsigned tag = (taken->tag + MAX_FLIGHTS) & 0x7FFF;
  /* GUARD: tag_parity */
  taken->tag = (uint16_t)(tag | __builtin_parity(tag) << 15);
  return taken;
}

void release_flight(channel* channel, flight* flight) {
  if (flight->job->is_checked && --flight->job->key->checks == 0) {
    give_back(channel, &flight->job->key->public_copy);
    flight->job->key->has_public_copy = false;
  }
  flight->job = NULL;
  give_back(channel, &flight->place);
  channel->free_flights[channel->capacity - channel->in_flight--] = flight->tag % MAX_FLIGHTS;
}

static falcon_fpga_status put_public_key(const port* port, key* key) {
  falcon_put_bytes(falcon_words_at(&port->bus, key->public_copy.offset), key->public_key,
                   port->memory_is_ordinary);
  key->has_public_copy = true;
  return in_words(port,
                  falcon_bus_flush(&port->bus, key->public_copy.offset, key->public_key.bytes));
}

falcon_fpga_status send_job(channel* channel, flight* flight) {
  const falcon_bus* const bus = &channel->port->bus;
  const job* const job = flight->job;
  const falcon_area* const area = &flight->area;
  falcon_dma_word* const start = falcon_words_at(bus, area->job);
  /* memcpy would leave a private key in vector registers, which core dumps hold. */
  const bool uses_memcpy = channel->port->memory_is_ordinary && job->wire.message.bytes;
  const size_t bytes =
      falcon_job_write(&job->wire, start, falcon_words_at(bus, area->result), uses_memcpy);
  uint64_t descriptor[FALCON_JOB_DESCRIPTOR_WORDS] = {0};
  FALCON_PUT(descriptor, FALCON_DESCRIPTOR_JOB_ADDRESS, bus->memory_bus_address + area->job);
  FALCON_PUT(descriptor, FALCON_DESCRIPTOR_RESULT_ADDRESS, bus->memory_bus_address + area->result);
  FALCON_PUT(descriptor, FALCON_DESCRIPTOR_JOB_BYTES, bytes);
  FALCON_PUT(descriptor, FALCON_DESCRIPTOR_RESULT_BYTES, falcon_result_capacity(area, &job->wire));
  FALCON_PUT(descriptor, FALCON_DESCRIPTOR_TAG, flight->tag);
  if (job->is_checked) {
    key* const key = job->key;
    FALCON_PUT(descriptor, FALCON_DESCRIPTOR_CHECK_CORE, job->checker);
    FALCON_PUT(descriptor, FALCON_DESCRIPTOR_CHECK_KEY_BYTES, key->public_key.bytes);
    FALCON_PUT(descriptor, FALCON_DESCRIPTOR_CHECK_KEY_OFFSET,
               (uint32_t)(key->public_copy.offset - area->job));
    if (!key->has_public_copy) TRY(put_public_key(channel->port, key));
    if (job->checkers_context) {
      falcon_put_bytes(start + bytes / 8, (span){job->checkers_context, FALCON_JOB_CONTEXT_BYTES},
                       uses_memcpy);
    }
  }
  falcon_ring_submit(bus, &channel->rings, descriptor);
  /* The result's first word is marked too. */
  return in_words(channel->port, falcon_bus_flush(bus, area->job, area->result + 8 - area->job));
}

falcon_fpga_status ring_doorbell(channel* channel, unsigned company) {
  /* It falls later than it rises, so that a wavering load costs no writes. */
  if (company > channel->coalescing || 2 * company < channel->coalescing) {
    TRY(set_coalescing(channel, company));
  }
  return in_words(channel->port, falcon_ring_doorbell(&channel->port->bus, &channel->rings));
}

falcon_fpga_status poll_completions(channel* channel, uint64_t now, bool* due) {
  const port* const port = channel->port;
  if (!channel->ready) channel->ready_since = channel->polled_at;
  channel->polled_at = now;
  TRY(in_words(port, falcon_ring_poll(&port->bus, &channel->rings, &channel->ready)));
  /* The interrupt's rule, for transports that poll or wake early. */
  *due = channel->ready >= smaller(channel->coalescing, channel->in_flight) ||
         (channel->ready && now - channel->ready_since >= COALESCING_MICROSECONDS);
  return FALCON_FPGA_OK;
}

/* Each step can be undone, so no change within one word is missed. */
static inline uint64_t mixed(uint64_t digest, uint64_t word) {
  digest = (digest ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  return digest ^ digest >> 32;
}

/* A word at a time, so that no vector register holds the bytes. */
static uint64_t digest_of(const falcon_dma_word* words, size_t bytes) {
  uint64_t digest = bytes;
  for (size_t i = 0; i < bytes / 8; i++) digest = mixed(digest, words[i]);
  return mixed(digest, words[bytes / 8] & ((UINT64_C(1) << bytes % 8 * 8) - 1));
}

/* Straight into the caller's buffer, so the host touches a signature once. */
static falcon_fpga_status read_signature(const port* port, const job* job,
                                         const falcon_dma_word* result, size_t room) {
  const falcon_output* const output = job->wire.outputs;
  const uint64_t header = result[0],
                 bytes = header >> FALCON_FIELD_SHIFT(FALCON_RESULT_FIRST_BYTES);
  /* GUARD: signature_header */
  if ((uint32_t)header || !bytes || 8 + bytes > room) return explain(port, FALCON_ERROR_RESULT);
  if (job->digest) {
    *job->digest = digest_of(result + 1, bytes);
    return FALCON_FPGA_OK;
  }
  if (bytes > output->capacity) {
    return check_output(output->data, &output->capacity, bytes, "the signature");
  }
  *output->bytes = bytes;
  if (port->memory_is_ordinary) {
    memcpy(output->data, (const void*)(result + 1), bytes);
  } else {
    falcon_get_bytes(output->data, result + 1, bytes);
  }
  return FALCON_FPGA_OK;
}

static falcon_fpga_status read_result(const port* port, const job* job, const falcon_area* area) {
  const falcon_dma_word* const result = falcon_words_at(&port->bus, area->result);
  if (signs_with_key(job)) return read_signature(port, job, result, area->result_room);
  const bool is_verdict = job->wire.flags & FALCON_FLAG_LAST_PIECE;
  const bool fits = is_verdict ? !result[0]
                               : falcon_job_read_result(&job->wire, result,
                                                        falcon_result_capacity(area, &job->wire));
  return fits ? FALCON_FPGA_OK : explain(port, FALCON_ERROR_RESULT);
}

falcon_fpga_status collect_job(channel* channel, flight* flight, falcon_fpga_status* status) {
  const port* const port = channel->port;
  const falcon_job* const wire = &flight->job->wire;
  const falcon_area* const area = &flight->area;
  TRY(in_words(port, falcon_bus_invalidate(&port->bus, area->result, area->result_room)));
  /* GUARD: job_status */
  if (!*status) *status = read_result(port, flight->job, area);
  /* Public keys, verdicts and released signatures are left. A message may be secret. */
  const bool verifies = wire->opcode == FALCON_OP_VERIFY;
  const size_t public_bytes = verifies ? wire->key.bytes + wire->signature.bytes : 0;
  /* GUARD: test_signature_is_wiped */
  const bool is_released = !*status && !flight->job->digest;
  const bool result_is_public = wire->flags & FALCON_FLAG_LAST_PIECE && (verifies || is_released);
  /* GUARD: wipe_job */
  const size_t start = area->job + public_bytes / FALCON_CACHE_LINE_BYTES * FALCON_CACHE_LINE_BYTES;
  /* GUARD: wipe_result */
  const size_t end = area->result + (result_is_public ? 0 : area->result_room);
  TRY(wipe_buffer(port, start, end - start));
  release_flight(channel, flight);
  return FALCON_FPGA_OK;
}
