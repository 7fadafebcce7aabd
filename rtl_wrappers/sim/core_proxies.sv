// In the simulator, each core is a Verilated model of its own, so that it is compiled once for all
// choices of cores. These modules take the cores' places in falcon_accel and pass each clock edge
// on to those models. See core_model.cpp.

`define FALCON_CORE_PROXY(kind) \
module falcon_``kind ( \
    input logic ap_clk, ap_rst_n, \
    input logic [63:0] job_TDATA, input logic job_TVALID, output logic job_TREADY, \
    output logic [63:0] result_TDATA, output logic result_TVALID, input logic result_TREADY \
); \
  import "DPI-C" function int falcon_sim_add_``kind(input string instance_path); \
  import "DPI-C" function void falcon_sim_clock_core( \
      input int core, input longint unsigned job, input byte unsigned inputs, \
      output longint unsigned result, output byte unsigned outputs); \
  int number; \
  logic [5:0] unused; \
  initial number = falcon_sim_add_``kind($sformatf("%m")); \
  always @(posedge ap_clk) begin \
    automatic longint unsigned result; \
    automatic byte unsigned outputs; \
    falcon_sim_clock_core(number, job_TDATA, 8'({ap_rst_n, job_TVALID, result_TREADY}), \
                          result, outputs); \
    result_TDATA <= result; \
    {unused, job_TREADY, result_TVALID} <= outputs; \
  end \
endmodule

`FALCON_CORE_PROXY(sign)
`FALCON_CORE_PROXY(keygen)
`FALCON_CORE_PROXY(verify)
