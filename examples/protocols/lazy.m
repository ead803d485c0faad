-- A lazy protocol in the manner of TSO-CC (Elver and Nagarajan, HPCA 2014), without its
-- timestamps and its counters of accesses. It provides tso, and not sc.
--
-- The directory knows a line's owner, and no sharers. So a write invalidates nothing, and loads may
-- go on hitting stale copies. Instead a cache drops all its shared lines whenever a miss returns, and
-- at a fence. A request to an owned line is forwarded, and the owner sends the data on. Each address
-- has one transaction at a time, and each core one miss. A store that misses waits in a buffer of
-- one entry, while loads go on.

const
  CACHES: 2;
  ADDRESSES: 2;

  -- Each of these plants a bug, as in: weakmem protocol lazy.m --model tso -D WEAK_FENCE
  KEEP_ON_MISS: false;     -- Shared lines survive a miss.
  WEAK_FENCE: false;       -- A fence does not wait for the buffer.
  STORE_UNDER_MISS: false; -- A store that hits overtakes the one in the buffer.

type
  Core: scalarset(CACHES);
  Address: scalarset(ADDRESSES);
  Value: 0..1;

  Line: record
    state: enum { I, S, M };
    data: Value;
  end;

  -- The one message of an address that is in flight.
  Message: record
    kind: enum { Empty, Forward, Data };
    client: Core;
    exclusive: boolean;
    data: Value;
  end;

var
  cache: array [Core] of array [Address] of Line;
  buffer: array [Core] of Value; -- Its address is that of the core's miss.
  network: array [Address] of Message;
  owner: array [Address] of Core;
  memory: array [Address] of Value; -- Undefined while the line has an owner.

function waits(c: Core): boolean;
begin
  return exists a: Address do network[a].kind != Empty & network[a].client = c end;
end;

procedure drop(var line: Line);
begin
  line.state := I;
  undefine line.data;
end;

procedure self_invalidate(c: Core);
begin
  for a: Address do
    if cache[c][a].state = S then drop(cache[c][a]) end;
  end;
end;

procedure miss(c: Core; a: Address; exclusive: boolean);
begin
  drop(cache[c][a]);
  network[a].client := c;
  network[a].exclusive := exclusive;
  if isundefined(owner[a]) then
    network[a].kind := Data;
    network[a].data := memory[a];
    if exclusive then undefine memory[a] end;
  else
    network[a].kind := Forward;
  end;
end;

startstate
  for a: Address do
    for c: Core do drop(cache[c][a]) end;
    network[a].kind := Empty;
    memory[a] := 0;
  end;
end;

ruleset c: Core do
  rule "fence" !waits(c) | WEAK_FENCE ==>
    self_invalidate(c);
    mark_fence(c);
  end;

  ruleset a: Address do alias line: cache[c][a] do
    rule "load" (!waits(c) | !isundefined(buffer[c])) & line.state != I ==>
      mark_load(c, a, line.data);
    end;

    rule "load from the buffer"
      network[a].kind != Empty & network[a].client = c & network[a].exclusive
    ==>
      mark_load(c, a, buffer[c]);
    end;

    ruleset v: Value do
      rule "store" (!waits(c) | STORE_UNDER_MISS) & line.state = M ==>
        line.data := v;
        mark_store(c, a, v);
        mark_commit(c, a, v);
      end;

      rule "store to the buffer" !waits(c) & network[a].kind = Empty & line.state != M ==>
        buffer[c] := v;
        mark_store(c, a, v);
        miss(c, a, true);
      end;
    end;

    rule "ask to read" !waits(c) & network[a].kind = Empty & line.state != M ==>
      miss(c, a, false);
    end;

    rule "write back" !waits(c) & network[a].kind = Empty & line.state = M ==>
      memory[a] := line.data;
      undefine owner[a];
      drop(line);
    end;
  end end;
end;

ruleset a: Address do alias message: network[a] do
  rule "the owner sends data" message.kind = Forward ==>
    alias line: cache[owner[a]][a] do
      message.kind := Data;
      message.data := line.data;
      line.state := S;
      if !message.exclusive then memory[a] := line.data end;
    end;
    undefine owner[a];
  end;

  rule "data arrives" message.kind = Data ==>
    alias c: message.client; line: cache[c][a] do
      if !KEEP_ON_MISS then self_invalidate(c) end;
      line.state := message.exclusive ? M : S;
      line.data := message.exclusive ? buffer[c] : message.data;
      if message.exclusive then
        mark_commit(c, a, line.data);
        undefine buffer[c];
        owner[a] := c;
      end;
    end;
    undefine message;
    message.kind := Empty;
  end;
end end;
