-- MSI with a directory, and cores that have no store buffers. It provides sc.
--
-- Each cache has three channels of one message: requests and replies go up to the directory,
-- probes and grants come down. The directory serves one request at a time, while the others wait.
-- A shared line is evicted silently, and a modified one by a write-back that may cross a probe.

const
  CACHES: 2;
  ADDRESSES: 2;

  -- Each of these plants a bug, as in: weakmem protocol msi.m --model sc -D EARLY_ACK
  LOSE_INVALIDATION: false; -- A cache that waits for a grant acknowledges, and keeps its copy.
  EARLY_ACK: false;         -- A cache acknowledges an invalidation when it queues it.
  LOSE_WRITE_BACK: false;   -- The directory drops a write-back that has crossed its probe.

type
  Core: scalarset(CACHES);
  Address: scalarset(ADDRESSES);
  Value: 0..1;

  Line: record
    state: enum { I, S, M };
    data: Value;
  end;

  Kind: enum { Empty, GetS, GetM, Downgrade, Invalidate, GrantS, GrantM, Ack, AckData, WriteBack };
  Message: record
    kind: Kind;
    address: Address;
    data: Value;
  end;

var
  cache: array [Core] of array [Address] of Line;
  waits: array [Core] of boolean;
  queued: array [Core] of array [Address] of boolean;
  request, down, reply: array [Core] of Message;

  memory: array [Address] of Value;
  listed: array [Address] of array [Core] of boolean;
  owned: array [Address] of boolean;
  -- The request that the directory serves.
  job: Message;
  client: Core;
  probe: array [Core] of enum { Done, Due, Sent };

procedure send(var channel: Message; kind: Kind; a: Address);
begin
  assert channel.kind = Empty "a message is overwritten";
  channel.kind := kind;
  channel.address := a;
end;

procedure consume(var channel: Message);
begin
  undefine channel;
  channel.kind := Empty;
end;

procedure drop(var line: Line);
begin
  line.state := I;
  undefine line.data;
end;

startstate
  for c: Core do
    for a: Address do
      drop(cache[c][a]);
      queued[c][a] := false;
      listed[a][c] := false;
    end;
    waits[c] := false;
    probe[c] := Done;
    consume(request[c]);
    consume(down[c]);
    consume(reply[c]);
  end;
  for a: Address do
    memory[a] := 0;
    owned[a] := false;
  end;
  consume(job);
end;

-- The cores and their caches.

ruleset c: Core; a: Address do alias line: cache[c][a] do
  rule "load" line.state != I ==>
    mark_load(c, a, line.data);
  end;

  ruleset v: Value do
    rule "store" line.state = M ==>
      line.data := v;
      mark_store(c, a, v);
      mark_commit(c, a, v);
    end;
  end;

  rule "ask to read" !waits[c] & line.state = I ==>
    send(request[c], GetS, a);
    waits[c] := true;
  end;

  rule "ask to write" !waits[c] & line.state != M ==>
    send(request[c], GetM, a);
    waits[c] := true;
  end;

  rule "evict" !waits[c] & line.state != I & reply[c].kind = Empty ==>
    if line.state = M then
      send(reply[c], WriteBack, a);
      reply[c].data := line.data;
    end;
    drop(line);
    queued[c][a] := false;
  end;

  rule "apply a queued invalidation" queued[c][a] ==>
    drop(line);
    queued[c][a] := false;
  end;
end end;

ruleset c: Core do
  rule "fence" true ==>
    mark_fence(c);
  end;

  rule "answer a probe"
    (down[c].kind = Downgrade | down[c].kind = Invalidate) & reply[c].kind = Empty
  ==>
    alias a: down[c].address; line: cache[c][a] do
      send(reply[c], line.state = M ? AckData : Ack, a);
      if line.state = M then reply[c].data := line.data end;
      if down[c].kind = Downgrade then
        if line.state = M then line.state := S end;
      elsif EARLY_ACK & line.state = S then
        queued[c][a] := true;
      elsif !(LOSE_INVALIDATION & line.state = S & waits[c]) then
        drop(line);
      end;
    end;
    consume(down[c]);
  end;

  rule "take a grant" down[c].kind = GrantS | down[c].kind = GrantM ==>
    alias a: down[c].address do
      cache[c][a].state := down[c].kind = GrantS ? S : M;
      cache[c][a].data := down[c].data;
      queued[c][a] := false;
    end;
    waits[c] := false;
    consume(down[c]);
  end;

-- The directory.

  rule "begin a request" job.kind = Empty & request[c].kind != Empty ==>
    job := request[c];
    client := c;
    consume(request[c]);
    -- An owner is probed even if it is the client, since its write-back may still be on its way.
    for other: Core do
      if listed[job.address][other] & (owned[job.address] | job.kind = GetM & other != c) then
        probe[other] := Due;
      end;
    end;
  end;

  rule "send a probe" probe[c] = Due & down[c].kind = Empty ==>
    send(down[c], job.kind = GetS ? Downgrade : Invalidate, job.address);
    probe[c] := Sent;
  end;

  rule "take an acknowledgement" reply[c].kind = Ack | reply[c].kind = AckData ==>
    if reply[c].kind = AckData then memory[job.address] := reply[c].data end;
    listed[job.address][c] := job.kind = GetS & reply[c].kind = AckData;
    owned[job.address] := false;
    probe[c] := Done;
    consume(reply[c]);
  end;

  rule "take a write-back" reply[c].kind = WriteBack ==>
    alias a: reply[c].address do
      if !(LOSE_WRITE_BACK & probe[c] = Sent) then memory[a] := reply[c].data end;
      listed[a][c] := false;
      owned[a] := false;
    end;
    consume(reply[c]);
  end;
end;

rule "grant"
  job.kind != Empty & down[client].kind = Empty & forall c: Core do probe[c] = Done end
==>
  send(down[client], job.kind = GetS ? GrantS : GrantM, job.address);
  down[client].data := memory[job.address];
  listed[job.address][client] := true;
  owned[job.address] := job.kind = GetM;
  consume(job);
  undefine client;
end;

invariant "a line has one writer"
  forall a: Address do forall c: Core do forall other: Core do
    cache[c][a].state = M & cache[other][a].state = M -> c = other
  end end end;
