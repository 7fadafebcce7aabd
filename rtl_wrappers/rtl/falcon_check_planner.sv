// Makes the VERIFY job that checks a signature. It is given four words, all read afresh from
// memory: the header of the SIGN, and then that of its result. So the check is of the message and
// the signature as software sees them, whatever has happened to the copies that the signer had.
//
// It answers with four words for the dispatcher to keep: the VERIFY's header, and then the plan, by
// which the reader finds the sections.
module falcon_check_planner
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
(
    input logic clk_i,

    input logic        grant_i,
    input job_record_t record_i,  // with grant_i

    input logic       beat_i,
    input logic [1:0] beat_index_i,
    input word_t      beat_data_i,
    input logic       concludes_i,   // two cycles or more after the last beat

    // With a beat, or with concludes_i.
    output logic [1:0] index_o,
    output word_t      word_o,

    // After concludes_i: the result holds a signature, and no section leaves its buffer.
    output logic sound_o
);

  // verilator lint_off UNUSEDSIGNAL
  header0_t word0;
  header1_t word1;
  header2_t word2;
  // verilator lint_on UNUSEDSIGNAL
  result_t  result;
  assign {word0, word1, word2, result} = {4{beat_data_i}};

  plan_t plan;
  job_words_t job_words;
  result_words_t capacity;
  logic [11:0] key_bytes;
  logic [15:0] words_to_add;  // a beat later, for the sake of the clock
  logic intact, has_signature, message_fits, signature_fits;

  // The record comes late in its cycle, so its parity is taken in pieces first.
  localparam int unsigned PIECE_BITS = 18, PIECES = $bits(job_record_t) / PIECE_BITS + 1;
  logic [PIECES-1:0][PIECE_BITS-1:0] pieces;
  logic [PIECES-1:0] parities;

  assign pieces =
      $bits(pieces)'({record_i.parity, record_i.check, record_i.result.address, record_i.job});
  assign intact = ~^parities;
  assign message_fits = 30'(plan.message_start) + 30'(plan.message_words) <= 30'(job_words);
  assign signature_fits = result_words_t'(plan.signature_words) < capacity;

  always_ff @(posedge clk_i) begin
    if (grant_i) begin
      {job_words, capacity} <= {record_i.job.words, record_i.result.words};
      key_bytes <= record_i.check.key_bytes;
      for (int i = 0; i < PIECES; i++) parities[i] <= ^pieces[i];
    end
    plan.has_message <= plan.message_words != 0;
    if (beat_i) begin
      case (beat_index_i)
        0: plan.has_context <= (word0.flags & FLAG_FIRST_PIECE) == 0;
        1: begin
          plan.message_words <= word1.message_bytes[31:3] + 29'(word1.message_bytes[2:0] != 0);
          plan.message_start <= 16'(JOB_HEADER_WORDS) + section_words(word1.key_bytes);
        end
        2: begin
          plan.message_start <= plan.message_start + section_words(word2.signature_bytes);
          words_to_add <= section_words(word2.context_bytes) + section_words(word2.nonce_bytes);
        end
        default: begin
          plan.message_start <= plan.message_start + words_to_add;
          plan.signature_words <= 14'(section_words(result.first_bytes));
          has_signature <= {result.status, result.zero, result.second_bytes} == 0;
        end
      endcase
    end
    if (concludes_i) begin
      // GUARD: check_record_parity, check_result_header, check_signature_fits
      sound_o <= intact && has_signature && plan.signature_words != 0 && signature_fits &&
          message_fits;
    end
  end

  always_comb begin
    index_o = concludes_i ? 2'(PLAN_INDEX) : beat_index_i == 3 ? 2'd2 : beat_index_i;
    case (beat_index_i)
      0:
      word_o = header0_t'{
          version: 8'(JOB_VERSION),
          opcode: OP_VERIFY,
          flags: word0.flags & (FLAG_FIRST_PIECE | FLAG_LAST_PIECE),
          default: 0
      };
      1:
      word_o = header1_t'{
          format: word1.format,
          key_bytes: 16'(key_bytes),
          message_bytes: word1.message_bytes,
          default: 0
      };
      default:
      word_o = header2_t'{
          signature_bytes: result.first_bytes,
          context_bytes: plan.has_context ? 16'(JOB_CONTEXT_BYTES) : '0,
          default: 0
      };
    endcase
    if (concludes_i) word_o = word_t'(plan);
  end

endmodule
