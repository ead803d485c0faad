-- MESI on a bus, and cores with store buffers. It provides tso, and not sc.
--
-- The bus carries one transaction at a time. Each other cache snoops it in its own time, and then
-- the data travels from memory to the client. Meanwhile all cores go on with what hits.

const
  CACHES: 2;
  ADDRESSES: 2;
  DEPTH: 2;

  -- Each of these plants a bug, as in: weakmem protocol mesi.m --model tso -D REORDER
  REORDER: false;        -- A store that hits leaves the buffer before an older one that misses.
  FORWARD_OLDEST: false; -- A load takes the oldest store to its address in the buffer.
  WEAK_FENCE: false;     -- A fence does not wait for the buffer's last store.
  STAY_EXCLUSIVE: false; -- An exclusive line stays so when another cache reads it.

type
  Core: scalarset(CACHES);
  Address: scalarset(ADDRESSES);
  Value: 0..1;

  Line: record
    state: enum { I, S, E, M };
    data: Value;
  end;

  Slot: 0..DEPTH - 1;
  Buffer: record
    count: 0..DEPTH;
    entry: array [Slot] of record address: Address; data: Value; end;
  end;

  Command: enum { Idle, Read, ReadExclusive };

var
  cache: array [Core] of array [Address] of Line;
  buffer: array [Core] of Buffer;
  memory: array [Address] of Value;
  bus: record
    command: Command;
    client: Core;
    address: Address;
    shared: boolean;
    data: Value; -- Undefined until memory answers.
  end;
  snoops: array [Core] of boolean;

procedure drop(var line: Line);
begin
  line.state := I;
  undefine line.data;
end;

function buffers(c: Core; a: Address): boolean;
begin
  return exists s: Slot do s < buffer[c].count & buffer[c].entry[s].address = a end;
end;

function forwarded(c: Core; a: Address): Value;
var found: Slot;
begin
  for s: Slot do
    if s < buffer[c].count & buffer[c].entry[s].address = a
      & (isundefined(found) | !FORWARD_OLDEST)
    then
      found := s;
    end;
  end;
  return buffer[c].entry[found].data;
end;

function hits(c: Core; s: Slot): boolean;
begin
  if s >= buffer[c].count then return false end;
  alias state: cache[c][buffer[c].entry[s].address].state do
    return state = E | state = M;
  end;
end;

procedure drain(c: Core; s: Slot);
begin
  alias entry: buffer[c].entry[s]; line: cache[c][entry.address] do
    line.state := M;
    line.data := entry.data;
    mark_commit(c, entry.address, entry.data);
  end;
  for later: Slot do
    if later > s then buffer[c].entry[later - 1] := buffer[c].entry[later] end;
  end;
  undefine buffer[c].entry[DEPTH - 1];
  buffer[c].count := buffer[c].count - 1;
end;

procedure broadcast(command: Command; c: Core; a: Address);
begin
  bus.command := command;
  bus.client := c;
  bus.address := a;
  bus.shared := false;
  for other: Core do snoops[other] := other != c end;
end;

startstate
  for c: Core do
    for a: Address do drop(cache[c][a]) end;
    buffer[c].count := 0;
    snoops[c] := false;
  end;
  for a: Address do memory[a] := 0 end;
  bus.command := Idle;
end;

ruleset c: Core; a: Address do alias line: cache[c][a] do
  ruleset v: Value do
    rule "store" buffer[c].count < DEPTH ==>
      buffer[c].entry[buffer[c].count].address := a;
      buffer[c].entry[buffer[c].count].data := v;
      buffer[c].count := buffer[c].count + 1;
      mark_store(c, a, v);
    end;
  end;

  rule "load from the buffer" buffers(c, a) ==>
    mark_load(c, a, forwarded(c, a));
  end;

  rule "load from the cache" !buffers(c, a) & line.state != I ==>
    mark_load(c, a, line.data);
  end;

  rule "ask to read" bus.command = Idle & !buffers(c, a) & line.state = I ==>
    broadcast(Read, c, a);
  end;

  rule "evict" bus.command = Idle & line.state != I ==>
    if line.state = M then memory[a] := line.data end;
    drop(line);
  end;
end end;

ruleset c: Core do
  rule "fence" buffer[c].count <= (WEAK_FENCE ? 1 : 0) ==>
    mark_fence(c);
  end;

  rule "drain" hits(c, 0) ==>
    drain(c, 0);
  end;

  rule "drain past a miss" REORDER & !hits(c, 0) & hits(c, DEPTH - 1) ==>
    drain(c, DEPTH - 1);
  end;

  rule "ask to write" bus.command = Idle & buffer[c].count > 0 & !hits(c, 0) ==>
    broadcast(ReadExclusive, c, buffer[c].entry[0].address);
  end;

  rule "snoop" snoops[c] ==>
    alias line: cache[c][bus.address] do
      if line.state = M then memory[bus.address] := line.data end;
      if bus.command = ReadExclusive then
        drop(line);
      elsif line.state != I then
        bus.shared := true;
        if !(STAY_EXCLUSIVE & line.state = E) then line.state := S end;
      end;
    end;
    snoops[c] := false;
  end;
end;

rule "memory answers"
  bus.command != Idle & isundefined(bus.data) & forall c: Core do !snoops[c] end
==>
  bus.data := memory[bus.address];
end;

rule "fill" !isundefined(bus.data) ==>
  cache[bus.client][bus.address].state := bus.shared ? S : E;
  cache[bus.client][bus.address].data := bus.data;
  undefine bus;
  bus.command := Idle;
end;
