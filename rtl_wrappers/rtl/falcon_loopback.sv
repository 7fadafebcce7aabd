// The core behind LOOPBACK: its result is the job's message. The dispatcher has checked that the
// job has no other section and that the length fits a result. It stores no data.
module falcon_loopback
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  word_t job_data_i,
    input  logic  job_valid_i,
    output logic  job_ready_o,
    output word_t result_data_o,
    output logic  result_valid_o,
    input  logic  result_ready_i
);

  // The result's header goes out as the last word of the job's header is taken.
  typedef enum logic [1:0] {
    WORD0,
    WORD1,
    WORD2,
    MESSAGE
  } state_t;

  state_t state;
  logic [15:0] bytes_left;
  logic last_word;  // at most 8 bytes are left
  logic [7:0] is_padding;  // for each byte of the last word
  logic answers, last;

  // verilator lint_off UNUSEDSIGNAL
  header1_t word1;  // only the length matters
  // verilator lint_on UNUSEDSIGNAL
  assign word1 = job_data_i;

  assign answers = state == WORD2 || state == MESSAGE;
  assign last = state == WORD2 ? bytes_left == 0 : last_word;
  assign job_ready_o = !answers || result_ready_i;
  assign result_valid_o = answers && job_valid_i;

  always_comb begin
    result_data_o = result_t'{status: STATUS_OK, first_bytes: bytes_left, default: 0};
    if (state == MESSAGE) begin
      for (int i = 0; i < 8; i++) begin
        result_data_o[8*i+:8] = last_word && is_padding[i] ? '0 : job_data_i[8*i+:8];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (job_valid_i && job_ready_o) begin
      case (state)
        WORD0:   state <= WORD1;
        WORD1:   state <= WORD2;
        default: state <= last ? WORD0 : MESSAGE;
      endcase
      if (state == WORD1) bytes_left <= word1.message_bytes[15:0];
      if (state == WORD2) is_padding <= bytes_left[2:0] == 0 ? '0 : 8'hff << bytes_left[2:0];
      if (state == MESSAGE) bytes_left <= bytes_left - 16'd8;
      last_word <= bytes_left <= (state == MESSAGE ? 16 : 8);
    end
    if (!rst_ni) state <= WORD0;
  end

endmodule
