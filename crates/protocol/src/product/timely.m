-- A cycle needs an edge that goes back in time, if a load is at its mark and a store at its commit.
-- This shows that none does: stores commit in order, what an axiom puts after a store waits for it,
-- and a load returns its core's newest waiting store, or else the last commit.
-- It follows any one store, which alone writes a value other than the initial one.

var
  $stage: enum { $unborn, $issued, $latest, $overwritten };
  $core: {Core};
  $address: {Address};
  -- While it is issued: how many of its core's stores are before it, and whether one hides it.
  $ahead: 0..{MOST};
  $hidden: boolean;
  $waiting: array [{Core}] of array [{Address}] of 0..{MOST};

procedure $start();
begin
  $stage := $unborn;
  clear $waiting;
end;

function $all_waiting($c: {Core}): 0..{MOST};
var $sum: 0..{MOST};
begin
  $sum := 0;
  for $a: {Address} do $sum := $sum + $waiting[$c][$a] end;
  return $sum;
end;

procedure $load($c: {Core}; $a: {Address}; $v: {Value});
var $due: boolean;
begin
  $due := $stage = $issued & $c = $core & $a = $address & !$hidden
    | $stage = $latest & $a = $address & $waiting[$c][$a] = 0;
  if $due != ($v != {OLD}) | {LOADS_WAIT} & $all_waiting($c) > 0 then error "$untimely" end;
end;

procedure $store($c: {Core}; $a: {Address}; $v: {Value});
begin
  if $v != {OLD} then
    assume $stage = $unborn;
    $stage := $issued;
    $core := $c;
    $address := $a;
    $ahead := $all_waiting($c);
    $hidden := false;
  elsif $stage = $issued & $c = $core & $a = $address then
    $hidden := true;
  end;
  $waiting[$c][$a] := $waiting[$c][$a] + 1;
end;

procedure $commit($c: {Core}; $a: {Address}; $v: {Value});
var $due: boolean;
begin
  $due := $stage = $issued & $c = $core & $ahead = 0;
  if $due != ($v != {OLD}) | $due & $a != $address | $waiting[$c][$a] = 0 then
    error "$untimely";
  end;
  $waiting[$c][$a] := $waiting[$c][$a] - 1;
  if $stage = $latest & $a = $address then
    $stage := $overwritten;
    undefine $address;
  elsif $due then
    $stage := $latest;
    undefine $core;
    undefine $ahead;
    undefine $hidden;
  elsif $stage = $issued & $c = $core then
    $ahead := $ahead - 1;
  end;
end;

procedure $fence($c: {Core});
begin
  if $all_waiting($c) > 0 then error "$untimely" end;
end;
