-- The smallest model: one memory, and a buffer of one store for each core. It provides tso.

type
  Core: scalarset(2);
  Address: scalarset(2);
  Value: 0..1;

var
  memory: array [Address] of Value;
  buffer: array [Core] of record full: boolean; address: Address; data: Value; end;

startstate begin
  for a: Address do memory[a] := 0 end;
  for c: Core do buffer[c].full := false end;
end;

ruleset c: Core do alias b: buffer[c] do
  ruleset a: Address; v: Value do
    rule "store" !b.full ==> begin
      b.full := true; b.address := a; b.data := v;
      mark_store(c, a, v);
    end;
  end;

  ruleset a: Address do
    rule "load" true ==> begin
      mark_load(c, a, b.full & b.address = a ? b.data : memory[a]);
    end;
  end;

  rule "drain" b.full ==> begin
    memory[b.address] := b.data;
    mark_commit(c, b.address, b.data);
    undefine b; b.full := false;
  end;

  rule "fence" !b.full ==> begin
    mark_fence(c);
  end;
end end;
