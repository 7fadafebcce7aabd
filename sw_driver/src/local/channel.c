#include "local/channel.h"

enum {
  MIN_PIECE_BYTES = 1024,
  MAX_PIECE_BYTES = 32768,
  LARGEST_BESIDE_MESSAGE = JOB_OVERHEAD_BYTES + MAX_RESULT_BYTES,
  ZONE_BLOCKS = 64,
  /* A smaller buffer holds too few jobs to gain from the rings. */
  MIN_BYTES_FOR_RINGS = 128 << 10,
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

static void lay_out_rings(channel* channel, uint32_t capabilities) {
  const falcon_bus* const bus = &channel->port->bus;
  const size_t depth = GET_FIELD(RING_CAPABILITIES__DEPTH, capabilities);
  const size_t window = GET_FIELD(RING_CAPABILITIES__WINDOW, capabilities);
  const size_t start = -bus->memory_bus_address % FALCON_RING_ALIGNMENT;
  const size_t middle =
      start + rounded_up(depth * 8 * FALCON_JOB_DESCRIPTOR_WORDS, FALCON_RING_ALIGNMENT);
  const size_t end = middle + rounded_up(depth * 8, FALCON_RING_ALIGNMENT);
  if (!depth || depth & (depth - 1) || !window || bus->memory_bytes < end + MIN_BYTES_FOR_RINGS) {
    return;
  }
  channel->rings = (falcon_rings){.submissions = start, .completions = middle, .depth = depth};
  channel->first_block = end;
  /* Within the window, no job waits behind one for another core. */
  channel->capacity = smaller(window, depth);
}

falcon_fpga_status lay_out_channel(channel* channel, port* port, const design* design,
                                   unsigned cores) {
  channel->port = port;
  channel->capacity = GET_FIELD(CAPABILITIES__QUEUE_DEPTH, design->capabilities);
  if (!channel->capacity) {
    return fail(FALCON_FPGA_ERROR_BITSTREAM, "wrong bitstream: it has no job queue");
  }
  /* Any other access would renew the lease of a dead process, whose buffer has been freed. */
  /* GUARD: abort_comes_first */
  TRY(in_words(port, falcon_bus_abort(&port->bus)));
  uint32_t ring_capabilities;
  TRY(read_register(port, REGISTER(ring_capabilities), &ring_capabilities));
  lay_out_rings(channel, ring_capabilities);
  channel->capacity = smaller(channel->capacity, MAX_FLIGHTS);
  const size_t bytes = port->bus.memory_bytes - channel->first_block;
  channel->block_count = smaller(bytes / BLOCK_BYTES, (size_t)ZONES * ZONE_BLOCKS);
  /* Each core can have a piece of a long message at once. */
  const size_t share = smaller(bytes / cores, channel->block_count * BLOCK_BYTES) /
                       FALCON_CACHE_LINE_BYTES * FALCON_CACHE_LINE_BYTES;
  const size_t least = LARGEST_BESIDE_MESSAGE + MIN_PIECE_BYTES;
  if (share < least) {
    return fail(FALCON_FPGA_ERROR_BACKEND,
                "the DMA buffer has %zu bytes, and this design needs %zu", port->bus.memory_bytes,
                channel->first_block + rounded_up(cores * least, BLOCK_BYTES));
  }
  channel->piece_bytes = smaller(share - LARGEST_BESIDE_MESSAGE, MAX_PIECE_BYTES);
  port->bus.memory_bytes = channel->first_block + channel->block_count * BLOCK_BYTES;
  forget_flights(channel);
  return FALCON_FPGA_OK;
}

void forget_flights(channel* channel) {
  size_t left = channel->block_count;
  for (size_t zone = 0; zone < ZONES; zone++) {
    channel->free_blocks[zone] = lowest_bits(left);
    left -= smaller(left, ZONE_BLOCKS);
  }
  for (unsigned i = 0; i < channel->capacity; i++) {
    channel->flights[i].owner = NULL;
    channel->flights[i].tag = (uint16_t)i;
    channel->free_flights[i] = (uint8_t)i;
  }
  channel->in_flight = channel->ready = 0;
}

static falcon_fpga_status set_coalescing(channel* channel, unsigned completions) {
  channel->coalescing = completions;
  return write_register(channel->port, REGISTER(ring_interrupt),
                        PUT_FIELD(RING_INTERRUPT__COMPLETIONS, completions) |
                            PUT_FIELD(RING_INTERRUPT__CYCLES, COALESCING_CYCLES));
}

falcon_fpga_status enable_channel(channel* channel) {
  const port* const port = channel->port;
  if (!channel->rings.depth) {
    return write_register(port, REGISTER(irq_enable), MASK(IRQ_ENABLE__DONE));
  }
  TRY(set_coalescing(channel, 1));
  TRY(in_words(port, falcon_ring_enable(&port->bus, &channel->rings)));
  return write_register(port, REGISTER(irq_enable), MASK(IRQ_ENABLE__RING));
}

static size_t result_room(const falcon_job* job) {
  if (job->raw.data) return MAX_RESULT_BYTES;
  return falcon_in_whole_lines(8 * (1 + falcon_whole_words(job->outputs[0].capacity) +
                                    falcon_whole_words(job->outputs[1].capacity)));
}

/* Single blocks come from the first zone up, and runs from the last zone down, so that small jobs
 * do not scatter over the room that a large one needs. */
flight* reserve_flight(channel* channel, const falcon_job* job, void* owner) {
  if (channel->in_flight == channel->capacity) return NULL;
  const size_t job_room = falcon_in_whole_lines(falcon_job_bytes(job)), room = result_room(job);
  const size_t count = (job_room + room + BLOCK_BYTES - 1) / BLOCK_BYTES;
  for (size_t tried = 0; tried < ZONES; tried++) {
    const size_t zone = count == 1 ? tried : ZONES - 1 - tried;
    uint64_t starts = channel->free_blocks[zone];
    for (size_t i = 1; i < count; i++) starts &= starts >> 1;
    if (!starts) continue;
    const unsigned first = __builtin_ctzll(starts);
    const size_t offset = channel->first_block + (zone * ZONE_BLOCKS + first) * BLOCK_BYTES;
    flight* const taken =
        &channel->flights[channel->free_flights[channel->capacity - ++channel->in_flight]];
    taken->owner = owner;
    taken->area = (falcon_area){.job = offset, .result = offset + job_room, .result_room = room};
    taken->zone = (uint8_t)zone;
    taken->blocks = lowest_bits(count) << first;
    taken->tag += MAX_FLIGHTS; /* the low bits name the entry, and the others its use */
    channel->free_blocks[zone] &= ~taken->blocks;
    return taken;
  }
  return NULL;
}

/* Only a queue that is deep enough to keep the cores busy meanwhile lets completions gather. */
static unsigned coalescing_for(unsigned jobs) { return jobs >= 24 ? 8 : jobs >= 6 ? 4 : 1; }

falcon_fpga_status ring_doorbell(channel* channel) {
  if (!channel->rings.depth) return FALCON_FPGA_OK;
  const unsigned wanted = coalescing_for(channel->in_flight);
  /* It falls later than it rises, so that a wavering load costs no writes. */
  if (wanted > channel->coalescing ||
      coalescing_for(2 * channel->in_flight) < channel->coalescing) {
    TRY(set_coalescing(channel, wanted));
  }
  return in_words(channel->port, falcon_ring_doorbell(&channel->port->bus, &channel->rings));
}

falcon_fpga_status poll_completions(channel* channel, uint64_t now, bool* due) {
  const port* const port = channel->port;
  if (!channel->rings.depth) {
    uint32_t done;
    TRY(read_register(port, REGISTER(done), &done));
    *due = GET_FIELD(DONE__VALID, done);
    return FALCON_FPGA_OK;
  }
  if (!channel->ready) channel->ready_since = channel->polled_at;
  channel->polled_at = now;
  TRY(in_words(port, falcon_ring_poll(&port->bus, &channel->rings, &channel->ready)));
  /* The interrupt's rule, for transports that poll or wake early. */
  *due = channel->ready >= smaller(channel->coalescing, channel->in_flight) ||
         (channel->ready && now - channel->ready_since >= COALESCING_MICROSECONDS);
  return FALCON_FPGA_OK;
}

falcon_fpga_status take_completion(channel* channel, falcon_completion* done, flight** found) {
  const port* const port = channel->port;
  *found = NULL;
  if (channel->rings.depth) {
    if (!channel->ready) return FALCON_FPGA_OK;
    channel->ready--;
    *done = falcon_ring_take(&port->bus, &channel->rings);
    /* Its tag could not be read, so no single job can be blamed. */
    if (done->status == FALCON_STATUS_BAD_DESCRIPTOR) return explain(port, done->status);
  } else {
    if (!channel->in_flight) return FALCON_FPGA_OK;
    TRY(in_words(port, falcon_bus_peek(&port->bus, done)));
    if (!done->valid) return FALCON_FPGA_OK;
    TRY(in_words(port, falcon_bus_pop(&port->bus)));
  }
  flight* const named = &channel->flights[done->tag % MAX_FLIGHTS];
  if (!named->owner || named->tag != done->tag) {
    return fail(FALCON_FPGA_ERROR_BUSY,
                "an unknown job completed: another program is submitting jobs");
  }
  *found = named;
  return FALCON_FPGA_OK;
}
