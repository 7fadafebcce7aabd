// Whether a job's buffer is exactly as long as its header says. Adding up a word's sections,
// taking them off the length, and the test for zero have a cycle each.
module falcon_job_length
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
(
    input logic clk_i,

    input logic       starts_i,     // before the first beat
    input job_words_t job_words_i,

    input logic       beat_i,
    input logic [1:0] beat_index_i,
    input word_t      beat_data_i,

    output logic agrees_o  // from three cycles after the header's last beat
);

  // verilator lint_off UNUSEDSIGNAL
  header1_t word1;
  // verilator lint_on UNUSEDSIGNAL
  header2_t word2;
  assign {word1, word2} = {2{beat_data_i}};

  function automatic logic [14:0] whole_words_of(logic [15:0] bytes);
    return 15'(bytes >> 3);
  endfunction

  function automatic logic [2:0] odd_word_of(logic [2:0] bytes);
    return 3'(bytes != 0);
  endfunction

  logic [29:0] whole_words;
  logic [2:0] odd_words;  // the header, and the sections' last, partial words
  logic [30:0] surplus;  // the words not accounted for: above -2^30, and below 2^29
  logic [14:0] word2_words;

  assign word2_words = whole_words_of(word2.signature_bytes) + whole_words_of(word2.context_bytes) +
      whole_words_of(word2.nonce_bytes) + whole_words_of(word2.seed_bytes);

  always_ff @(posedge clk_i) begin
    {whole_words, odd_words} <= '0;
    if (beat_i && beat_index_i == 1) begin
      whole_words <= 30'(word1.message_bytes[31:3]) + 30'(whole_words_of(word1.key_bytes));
      odd_words <= 3'(JOB_HEADER_WORDS) + odd_word_of(word1.message_bytes[2:0]) +
          odd_word_of(word1.key_bytes[2:0]);
    end
    if (beat_i && beat_index_i == 2) begin
      whole_words <= 30'(word2_words);
      odd_words <= odd_word_of(word2.signature_bytes[2:0]) + odd_word_of(word2.context_bytes[2:0]) +
          odd_word_of(word2.nonce_bytes[2:0]) + odd_word_of(word2.seed_bytes[2:0]);
    end
    surplus  <= starts_i ? 31'(job_words_i) : surplus - 31'(whole_words) - 31'(odd_words);
    agrees_o <= surplus == 0;
  end

endmodule
