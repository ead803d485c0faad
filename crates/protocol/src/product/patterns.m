-- All patterns at once. Each address has a pivot: the first store in `co` of the new value. Before
-- it all stores write the old value, and after it the new. A chain through the pivot starts at an
-- old access or at the pivot, and ends at a new access. Each address has one leg, on a core that
-- the first new store picks. A cycle of finished legs is a cycle of the axiom.

type
  $Phase: 0..{LAST_PHASE};
  $Leg: record
    core: {Core};
    phase: $Phase;
    -- It has `hoped` if it ends in a store that may yet become that address's pivot.
    ends: array [{Address}] of enum { $open, $hoped, $ended };
  end;

var
  $legs: array [{Address}] of $Leg;
  $found: boolean;
  $pivoted: array [{Address}] of boolean;
  $old, $new: array [{Core}] of array [{Address}] of 0..{MOST};

{AUTOMATON}

procedure $start();
begin
  for $a: {Address} do
    $legs[$a].phase := 0;
    clear $legs[$a].ends;
  end;
  $found := false;
  clear $pivoted;
  clear $old;
  clear $new;
end;

function $is_on($a: {Address}; $c: {Core}): boolean;
begin
  return !isundefined($legs[$a].core) & $legs[$a].core = $c;
end;

function $old_waits($a: {Address}): boolean;
begin
  return exists $c: {Core} do $old[$c][$a] > 0 end;
end;

-- The cycle is certain once no old store of its addresses can come after a new one.
procedure $judge();
var $alive: array [{Address}] of boolean;
begin
  for $a: {Address} do $alive[$a] := $legs[$a].phase != 0 & !$old_waits($a) end;
  for $round: {Address} do
    for $a: {Address} do
      $alive[$a] := $alive[$a]
        & exists $b: {Address} do $alive[$b] & $legs[$a].ends[$b] = $ended end;
    end;
  end;
  if exists $a: {Address} do $alive[$a] end then $found := true end;
end;

procedure $load($c: {Core}; $a: {Address}; $v: {Value});
begin
  if $v != {OLD} then
    if isundefined($legs[$a].core) then error "$misuse" end;
    if $legs[$a].core = $c then $legs[$a].phase := $after_load($legs[$a].phase) end;
    return;
  end;
  for $b: {Address} do
    if $is_on($b, $c) & $legs[$b].ends[$a] != $ended & $exits_by_load($legs[$b].phase, $a = $b) then
      $legs[$b].ends[$a] := $ended;
      $judge();
    end;
  end;
end;

procedure $store($pick: {Core}; $c: {Core}; $a: {Address}; $v: {Value});
begin
  if $v != {OLD} & isundefined($legs[$a].core) then
    $legs[$a].core := $pick;
  else
    assume $pick = $c & ($v != {OLD} | !$pivoted[$a]);
  end;
  for $b: {Address} do
    if $is_on($b, $c) & $legs[$b].ends[$a] != $ended & $exits_by_store($legs[$b].phase, $a = $b) then
      if $v = {OLD} then
        $legs[$b].ends[$a] := $ended;
      elsif !$pivoted[$a] & $new[$c][$a] = 0 then
        $legs[$b].ends[$a] := $hoped;
      end;
    end;
  end;
  if $v = {OLD} then
    $old[$c][$a] := $old[$c][$a] + 1;
  else
    $new[$c][$a] := $new[$c][$a] + 1;
    if $legs[$a].core = $c then $legs[$a].phase := $after_store($legs[$a].phase) end;
  end;
end;

procedure $commit($c: {Core}; $a: {Address}; $v: {Value});
begin
  if ($v = {OLD} ? $old[$c][$a] : $new[$c][$a]) = 0 then error "$misuse" end;
  if $v = {OLD} then
    $old[$c][$a] := $old[$c][$a] - 1;
    $judge();
    return;
  end;
  $new[$c][$a] := $new[$c][$a] - 1;
  if !$pivoted[$a] then
    assume !$old_waits($a);
    $pivoted[$a] := true;
    for $b: {Address} do
      if $legs[$b].ends[$a] = $hoped then
        $legs[$b].ends[$a] := $legs[$b].core = $c ? $ended : $open;
      end;
    end;
    $judge();
  end;
end;

procedure $fence($c: {Core});
begin
  for $a: {Address} do
    if $is_on($a, $c) then $legs[$a].phase := $after_fence($legs[$a].phase) end;
  end;
end;

invariant "$cycle" !$found;
