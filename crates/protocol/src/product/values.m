-- No monitor, so that each store may write any value at any time.

procedure $start(); begin end;
procedure $load($c: {Core}; $a: {Address}; $v: {Value}); begin end;
procedure $store($c: {Core}; $a: {Address}; $v: {Value}); begin end;
procedure $commit($c: {Core}; $a: {Address}; $v: {Value}); begin end;
procedure $fence($c: {Core}); begin end;
