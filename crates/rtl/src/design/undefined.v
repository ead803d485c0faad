// Rules for Yosys's `techmap`, which spell out what Verilog leaves undefined. Its BTOR2 would
// settle each of these cases silently.

// A memory starts at word 0, and has a word for each value of its index. Beyond the declared range a
// read gives x, and a write does nothing.
(* techmap_celltype = "$mem_v2" *)
module weakmem_memory (RD_CLK, RD_EN, RD_ARST, RD_SRST, RD_ADDR, RD_DATA, WR_CLK, WR_EN, WR_ADDR, WR_DATA);
  parameter MEMID = "", SIZE = 1, ABITS = 1, WIDTH = 1, INIT = 1'bx;
  parameter signed OFFSET = 0;
  parameter RD_PORTS = 1, RD_CLK_ENABLE = 0, RD_CLK_POLARITY = 0, RD_TRANSPARENCY_MASK = 0;
  parameter RD_COLLISION_X_MASK = 0, RD_WIDE_CONTINUATION = 0, RD_CE_OVER_SRST = 0;
  parameter RD_ARST_VALUE = 0, RD_SRST_VALUE = 0, RD_INIT_VALUE = 0;
  parameter WR_PORTS = 1, WR_CLK_ENABLE = 0, WR_CLK_POLARITY = 0, WR_PRIORITY_MASK = 0;
  parameter WR_WIDE_CONTINUATION = 0;

  localparam BITS = SIZE > 1 ? $clog2(SIZE) : 1, WORDS = 1 << BITS;
  // Wide enough that an address below the first word is far beyond the last.
  localparam WIDE = OFFSET < 0 ? ABITS : (ABITS > 32 ? ABITS : 32) + 1;
  localparam [WIDE-1:0] FIRST = OFFSET;
  localparam [SIZE*WIDTH-1:0] DECLARED = INIT;
  localparam [WORDS*WIDTH:0] PADDED = {{(WORDS - SIZE) * WIDTH + 1{1'bx}}, DECLARED};

  input [RD_PORTS-1:0] RD_CLK, RD_EN, RD_ARST, RD_SRST;
  input [RD_PORTS*ABITS-1:0] RD_ADDR;
  output [RD_PORTS*WIDTH-1:0] RD_DATA;
  input [WR_PORTS-1:0] WR_CLK;
  input [WR_PORTS*WIDTH-1:0] WR_EN, WR_DATA;
  input [WR_PORTS*ABITS-1:0] WR_ADDR;

  wire [RD_PORTS*BITS-1:0] read;
  wire [RD_PORTS*WIDTH-1:0] words;
  wire [WR_PORTS*BITS-1:0] written;
  wire [WR_PORTS*WIDTH-1:0] enabled;

  genvar port;
  generate
    for (port = 0; port < RD_PORTS; port = port + 1) begin : reads
      wire [WIDE-1:0] index = RD_ADDR[port*ABITS+:ABITS] - FIRST;
      assign read[port*BITS+:BITS] = index;
      if (OFFSET == 0 && ABITS <= BITS && SIZE == WORDS)
        assign RD_DATA[port*WIDTH+:WIDTH] = words[port*WIDTH+:WIDTH];
      else assign RD_DATA[port*WIDTH+:WIDTH] = index < SIZE ? words[port*WIDTH+:WIDTH] : {WIDTH{1'bx}};
    end
    for (port = 0; port < WR_PORTS; port = port + 1) begin : writes
      wire [WIDE-1:0] index = WR_ADDR[port*ABITS+:ABITS] - FIRST;
      assign written[port*BITS+:BITS] = index;
      if (OFFSET == 0 && ABITS <= BITS && SIZE == WORDS)
        assign enabled[port*WIDTH+:WIDTH] = WR_EN[port*WIDTH+:WIDTH];
      else assign enabled[port*WIDTH+:WIDTH] = index < SIZE ? WR_EN[port*WIDTH+:WIDTH] : {WIDTH{1'b0}};
    end
  endgenerate

  `define MEMORY \
    \$mem_v2 #( \
        .MEMID(MEMID), .SIZE(WORDS), .OFFSET(0), .ABITS(BITS), .WIDTH(WIDTH), .INIT(PADDED[WORDS*WIDTH-1:0]), \
        .RD_PORTS(RD_PORTS), .RD_CLK_ENABLE(RD_CLK_ENABLE), .RD_CLK_POLARITY(RD_CLK_POLARITY), \
        .RD_TRANSPARENCY_MASK(RD_TRANSPARENCY_MASK), .RD_COLLISION_X_MASK(RD_COLLISION_X_MASK), \
        .RD_WIDE_CONTINUATION(RD_WIDE_CONTINUATION), .RD_CE_OVER_SRST(RD_CE_OVER_SRST), \
        .RD_ARST_VALUE(RD_ARST_VALUE), .RD_SRST_VALUE(RD_SRST_VALUE), .RD_INIT_VALUE(RD_INIT_VALUE), \
        .WR_PORTS(WR_PORTS), .WR_CLK_ENABLE(WR_CLK_ENABLE), .WR_CLK_POLARITY(WR_CLK_POLARITY), \
        .WR_PRIORITY_MASK(WR_PRIORITY_MASK), .WR_WIDE_CONTINUATION(WR_WIDE_CONTINUATION) \
    ) _TECHMAP_REPLACE_
  `define READS .RD_CLK(RD_CLK), .RD_EN(RD_EN), .RD_ARST(RD_ARST), .RD_SRST(RD_SRST), .RD_ADDR(read), .RD_DATA(words)
  generate
    if (WR_PORTS == 0) `MEMORY (`READS, .WR_CLK(), .WR_EN(), .WR_ADDR(), .WR_DATA());
    else `MEMORY (`READS, .WR_CLK(WR_CLK), .WR_EN(enabled), .WR_ADDR(written), .WR_DATA(WR_DATA));
  endgenerate
endmodule

// Each bit of a variable select beyond the end of a vector is x.
(* techmap_celltype = "$shiftx" *)
module weakmem_select (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  wire [Y_WIDTH-1:0] bits, known;
  \$shift #(.A_SIGNED(0), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH))
      of_vector (.A(A), .B(B), .Y(bits)), of_ones (.A({A_WIDTH{1'b1}}), .B(B), .Y(known));
  assign Y = bits | ~known & {Y_WIDTH{1'bx}};
endmodule

// So are a quotient and a remainder for the divisor 0.
(* techmap_celltype = "$div $mod" *)
module weakmem_division (A, B, Y);
  parameter _TECHMAP_CELLTYPE_ = "", A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  wire [Y_WIDTH-1:0] result;
  generate
    if (_TECHMAP_CELLTYPE_ == "$div")
      assign result = A_SIGNED && B_SIGNED ? $signed(A) / $signed(B) : $signed({1'b0, A / B});
    else assign result = A_SIGNED && B_SIGNED ? $signed(A) % $signed(B) : $signed({1'b0, A % B});
  endgenerate
  assign Y = |B ? result : {Y_WIDTH{1'bx}};
endmodule

// No wire of a circuit is ever x or z, so `a === 1'bx` is false.
(* techmap_celltype = "$eqx $nex" *)
module weakmem_identity (A, B, Y);
  parameter _TECHMAP_CELLTYPE_ = "", A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter [A_WIDTH-1:0] _TECHMAP_CONSTMSK_A_ = 0, _TECHMAP_CONSTVAL_A_ = 0;
  parameter [B_WIDTH-1:0] _TECHMAP_CONSTMSK_B_ = 0, _TECHMAP_CONSTVAL_B_ = 0;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;

  localparam CONSTANTS = {_TECHMAP_CONSTMSK_A_ & _TECHMAP_CONSTVAL_A_, _TECHMAP_CONSTMSK_B_ & _TECHMAP_CONSTVAL_B_};
  wire _TECHMAP_FAIL_ = ^CONSTANTS !== 1'bx;
  assign Y = _TECHMAP_CELLTYPE_ == "$nex";
endmodule
