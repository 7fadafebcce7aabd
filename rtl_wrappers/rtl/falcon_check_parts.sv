// Where each part of a check lies, and which comes next. Empty ones are left out.
module falcon_check_parts
  import falcon_accel_pkg::*;
(
    input part_t       part_i,
    // verilator lint_off UNUSEDSIGNAL
    input job_record_t record_i,
    // verilator lint_on UNUSEDSIGNAL
    input plan_t       plan_i,

    output logic signed [30:0] start_o,  // from the job's address; for the result's parts, from its
    output job_words_t         words_o,
    output part_t              next_o
);

  part_t after_context;
  assign after_context = plan_i.has_message ? PART_MESSAGE : PART_FIRST;

  always_comb begin
    case (part_i)
      PART_KEY: begin
        start_o = 31'($signed(record_i.check.key_offset));
        words_o = job_words_t'(section_words(16'(record_i.check.key_bytes)));
        next_o  = PART_SIGNATURE;
      end
      PART_SIGNATURE: begin
        start_o = 1;
        words_o = job_words_t'(plan_i.signature_words);
        next_o  = plan_i.has_context ? PART_CONTEXT : after_context;
      end
      PART_CONTEXT: begin
        start_o = 31'(record_i.job.words);
        words_o = job_words_t'(falcon_job_pkg::JOB_CONTEXT_BYTES / 8);
        next_o  = after_context;
      end
      PART_MESSAGE: begin
        start_o = 31'(plan_i.message_start);
        words_o = plan_i.message_words;
        next_o  = PART_FIRST;
      end
      default: begin  // the result's header
        start_o = 0;
        words_o = 1;
        next_o  = PART_FIRST;
      end
    endcase
  end

endmodule
