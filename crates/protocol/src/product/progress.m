-- With one value, and so few states: can each core always go on, and each store enter `co`?
-- One core is watched. It can go on loading exactly if, from each state, a rule can be reached
-- that loads for it, however many times.

var
  $watched: {Core};
  $has_loaded: boolean;
  $waiting: 0..{MOST};

{RANKS}

procedure $start($pick: {Core});
begin
  $watched := $pick;
  $has_loaded := false;
  $waiting := 0;
end;

-- Each rule begins with this.
procedure $step();
begin
  $has_loaded := false;
end;

procedure $load($c: {Core}; $a: {Address}; $v: {Value});
begin
  if isundefined($c) | isundefined($a) | isundefined($v) then error "$misuse" end;
  {LOAD_COVERS}
  if $c = $watched then $has_loaded := true end;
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

liveness "$stuck" $has_loaded;
liveness "$waits" $waiting = 0;
