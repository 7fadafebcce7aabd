// Types and sizes that the parts of the wrapper share. Inside the wrapper, addresses and lengths
// count 64-bit words.
package falcon_accel_pkg;

  typedef logic [63:0] word_t;
  typedef logic [60:0] word_address_t;
  typedef logic [51:0] page_t;  // an address without its 12 low bits
  typedef logic [28:0] job_words_t;  // job_bytes has 32 bits
  typedef logic [14:0] result_words_t;  // at most 1 + 2 * ceil(65,535 / 8) = 16,385
  typedef logic [7:0] status_t;
  typedef logic [15:0] tag_t;
  typedef logic [15:0] ring_count_t;  // wraps around
  typedef logic [9:0] descriptor_offset_t;  // from the ring's start; 256 descriptors fill two pages

  // Bursts stay inside aligned blocks of this many words, so none crosses a 4 KB boundary.
  localparam int unsigned BURST_WORDS = 16;
  typedef logic [4:0] beats_t;  // 0 to BURST_WORDS

  // The high nibble of a core's opcodes.
  typedef logic [3:0] kind_t;

  typedef struct packed {
    word_address_t address;
    job_words_t words;
  } job_buffer_t;

  typedef struct packed {
    word_address_t address;
    result_words_t words;  // the capacity, saturated: no result is longer
  } result_buffer_t;

  // The check of a signature. With no key, there is none.
  typedef struct packed {
    logic [28:0] key_offset;  // signed, from the job's address
    logic [11:0] key_bytes;
    logic [3:0]  core;
  } check_t;

  // All that the reader may be asked to read for a job.
  typedef struct packed {
    logic parity;  // of all but the result's capacity
    check_t check;
    result_buffer_t result;
    job_buffer_t job;
  } job_record_t;

  // Where the sections of a check are, as far as the record does not say. It is kept as a fourth
  // word of the check's header.
  localparam int unsigned PLAN_INDEX = falcon_job_pkg::JOB_HEADER_WORDS;
  typedef struct packed {
    logic has_context;
    logic has_message;
    logic [13:0] signature_words;
    logic [15:0] message_start;  // after the header and four sections of at most 8,192 words
    job_words_t message_words;
  } plan_t;

  // A job as software describes it, in bytes and unchecked.
  typedef struct packed {
    logic [63:0] job_address;
    logic [31:0] job_bytes;
    logic [63:0] result_address;
    logic [31:0] result_bytes;
    tag_t tag;
    logic [3:0] check_core;
    logic [11:0] check_key_bytes;
    logic [31:0] check_key_offset;
  } request_t;

  // What is wrong with a request. Unless it is nothing, the job's buffers must not be touched.
  typedef struct packed {
    logic descriptor;
    logic job_address;
    logic result_address;
    logic key_offset;
    logic job_length;
    logic capacity;
    logic verifier;
  } flaws_t;

  // How a job leaves the dispatcher or a core's port.
  typedef struct packed {
    status_t status;
    logic ends_check;
    logic accepted;  // by a verifier, as its witness has seen
  } outcome_t;

  typedef struct packed {
    tag_t tag;
    status_t status;
    logic checked;
    logic [31:0] cycles;
  } done_t;

  // What a core's port must know of a job besides its words.
  typedef struct packed {
    logic is_check;
    logic loads_key;
    logic wipes_core;  // a ZEROIZE of everything
  } effects_t;

  // What a client wants from the reader.
  typedef enum logic [2:0] {
    READ_JOB,     // the dispatcher's copy of the header, then the rest from memory
    READ_CHECK,   // the planner's header, then each section from where it lies
    WIPE_CORE,    // the wrapper's own ZEROIZE of everything
    WIPE_KEY,     // the wrapper's own ZEROIZE of the key that a LOAD_KEY names
    READ_HEADER,  // the header, from memory
    READ_HEADERS  // the same, and then the result's
  } errand_t;

  // An errand is one or more stretches of memory. Only a check needs more than the first.
  typedef enum logic [2:0] {
    PART_FIRST,
    PART_RESULT_HEADER,
    PART_KEY,
    PART_SIGNATURE,
    PART_CONTEXT,
    PART_MESSAGE
  } part_t;

  // What software has set for the rings.
  typedef struct packed {
    logic enabled;
    page_t submission_page;
    page_t completion_page;
    logic [7:0] interrupt_completions;
    logic [15:0] interrupt_cycles;
    logic paused;  // a write error is waiting to be acknowledged
    logic rung;
    ring_count_t submitted;  // with rung, and unchecked
    ring_count_t collected;
  } ring_control_t;

  typedef struct packed {
    ring_count_t fetched;
    ring_count_t posted;
    logic bad_doorbell;
    logic write_error;
    logic irq;
  } ring_status_t;

  // The ports are numbered: loopback, signers, key generators, verifiers.
  function automatic kind_t kind_of_port(int unsigned port, int unsigned signers,
                                         int unsigned keygens);
    if (port == 0) return falcon_job_pkg::OP_LOOPBACK[7:4];
    if (port <= signers) return falcon_job_pkg::OP_SIGN[7:4];
    if (port <= signers + keygens) return falcon_job_pkg::OP_GENERATE_KEYPAIR[7:4];
    return falcon_job_pkg::OP_VERIFY[7:4];
  endfunction

  // Every kind of core has its ZEROIZE at the same place among its opcodes.
  function automatic logic [7:0] zeroize_of(kind_t kind);
    return {kind, falcon_job_pkg::OP_ZEROIZE[3:0]};
  endfunction

  // The first flaw is the one to report.
  function automatic status_t status_of(flaws_t flaws);
    if (flaws.descriptor) return falcon_job_pkg::STATUS_BAD_DESCRIPTOR;
    if (flaws.job_address || flaws.result_address || flaws.key_offset)
      return falcon_job_pkg::STATUS_BAD_ADDRESS;
    if (flaws.job_length) return falcon_job_pkg::STATUS_JOB_LENGTH;
    if (flaws.capacity) return falcon_job_pkg::STATUS_RESULT_TOO_LARGE;
    return flaws.verifier ? falcon_job_pkg::STATUS_NO_SUCH_CORE : falcon_job_pkg::STATUS_OK;
  endfunction

  // The words that a section takes: at most 8,192.
  function automatic logic [15:0] section_words(logic [15:0] bytes);
    return (bytes >> 3) + 16'(bytes[2:0] != 0);
  endfunction

  // The longest burst that may start at this word of its block.
  function automatic beats_t words_to_boundary(logic [3:0] word_in_block);
    return beats_t'(BURST_WORDS) - beats_t'(word_in_block);
  endfunction

  function automatic int unsigned index_bits(int unsigned count);
    return count > 1 ? $clog2(count) : 1;
  endfunction

endpackage
