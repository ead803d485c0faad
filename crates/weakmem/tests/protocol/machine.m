-- A family of machines with store buffers and caches. `random.rs` has the same in Rust.

const
  CORES: 2; ADDRESSES: 2; DEPTH: 1;
  DRAIN: 0;   -- Which store may leave: the oldest; the oldest of its address; any.
  FORWARD: 0; -- A load of a buffered address: takes the newest; waits; takes the oldest; ignores it.
  LOADS_WAIT: false; PEEKS: false; INVALIDATES: false; UPDATES_OWN: false;
  FILL_FLUSHES: false; COMMIT_FLUSHES: false; FENCE_FLUSHES: false; FENCE_WAITS: false;

type
  Core: scalarset(CORES); Address: scalarset(ADDRESSES); Value: 0..1; Slot: 0..1;

var
  memory: array [Address] of Value;
  cache: array [Core] of array [Address] of Value;
  count: array [Core] of 0..2;
  buffer: array [Core] of array [Slot] of record address: Address; data: Value; end;

function has(c: Core; s: Slot; a: Address): boolean;
begin
  return s < count[c] & buffer[c][s].address = a;
end;

procedure commit(c: Core; a: Address; v: Value);
begin
  memory[a] := v;
  if COMMIT_FLUSHES then undefine cache[c] end;
  for other: Core do
    if INVALIDATES & other != c then undefine cache[other][a] end;
  end;
  if UPDATES_OWN then cache[c][a] := v end;
  mark_commit(c, a, v);
end;

procedure store(c: Core; a: Address; v: Value);
begin
  mark_store(c, a, v);
  if DEPTH = 0 then commit(c, a, v); return end;
  buffer[c][count[c]].address := a;
  buffer[c][count[c]].data := v;
  count[c] := count[c] + 1;
end;

startstate begin
  clear memory;
  clear count;
end;

ruleset c: Core do
  ruleset a: Address do
    ruleset v: Value do
      rule "store" DEPTH = 0 | count[c] < DEPTH ==> store(c, a, v) end;
    end;

    rule "fill" true ==>
      if FILL_FLUSHES then undefine cache[c] end;
      cache[c][a] := memory[a];
    end;

    rule "load" !LOADS_WAIT | count[c] = 0 ==>
      if FORWARD != 3 & (has(c, 0, a) | has(c, 1, a)) then
        if FORWARD != 1 then
          mark_load(c, a, buffer[c][has(c, 0, a) & (FORWARD = 2 | !has(c, 1, a)) ? 0 : 1].data);
        end;
      elsif !isundefined(cache[c][a]) then
        mark_load(c, a, cache[c][a]);
      end;
    end;

    ruleset other: Core do
      rule "peek" PEEKS & count[c] = 0 & has(other, 0, a) ==>
        mark_load(c, a, buffer[other][0].data);
      end;
    end;
  end;

  ruleset s: Slot do
    rule "drain" s < count[c] & (s = 0 | DRAIN = 2 | DRAIN = 1 & !has(c, 0, buffer[c][1].address)) ==>
      commit(c, buffer[c][s].address, buffer[c][s].data);
      if s = 0 then buffer[c][0] := buffer[c][1] end;
      undefine buffer[c][1];
      count[c] := count[c] - 1;
    end;
  end;

  rule "fence" !FENCE_WAITS | count[c] = 0 ==>
    if FENCE_FLUSHES then undefine cache[c] end;
    mark_fence(c);
  end;
end;
