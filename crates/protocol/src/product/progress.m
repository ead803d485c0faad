-- With one value, and so few states: can each core always go on, and each store enter `co`?
-- One core is watched. Its parity can take both values again exactly if it can go on loading.

var
  $watched: {Core};
  $parity: boolean;
  $waiting: 0..{MOST};

{RANKS}

procedure $start($pick: {Core});
begin
  $watched := $pick;
  $parity := false;
  $waiting := 0;
end;

procedure $load($c: {Core}; $a: {Address}; $v: {Value});
begin
  if isundefined($c) | isundefined($a) | isundefined($v) then error "$misuse" end;
  {LOAD_COVERS}
  if $c = $watched then $parity := !$parity end;
end;

procedure $store($c: {Core}; $a: {Address}; $v: {Value});
begin
  if isundefined($c) | isundefined($a) then error "$misuse" end;
  {STORE_COVERS}
  if $c = $watched then
    if $waiting = {MOST} then error "$misuse" end;
    $waiting := $waiting + 1;
  end;
end;

procedure $commit($c: {Core}; $a: {Address}; $v: {Value});
begin
  if isundefined($c) | isundefined($a) | isundefined($v) then error "$misuse" end;
  if $c = $watched then
    if $waiting = 0 then error "$misuse" end;
    $waiting := $waiting - 1;
  end;
end;

procedure $fence($c: {Core});
begin
  if isundefined($c) then error "$misuse" end;
end;

liveness "$stuck" $parity;
liveness "$stuck" !$parity;
liveness "$waits" $waiting = 0;
