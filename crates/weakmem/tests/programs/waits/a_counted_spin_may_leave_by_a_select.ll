; check => ok 2
; The spin of optimised code: one branch tests both the word and the count.
@word = global i32 1, align 4

declare i32 @pthread_create(ptr, ptr, ptr, ptr)

define ptr @clear(ptr %unused) {
  store atomic i32 0, ptr @word monotonic, align 4
  ret ptr null
}

define i32 @main() {
start:
  %thread = alloca i64, align 8
  %status = call i32 @pthread_create(ptr %thread, ptr null, ptr @clear, ptr null)
  br label %spin

spin:
  %left = phi i32 [ 100, %start ], [ %fewer, %spin ]
  %fewer = add i32 %left, -1
  %seen = load atomic i32, ptr @word monotonic, align 4
  %changed = icmp ne i32 %seen, 1
  %spent = icmp eq i32 %fewer, 0
  %done = select i1 %changed, i1 true, i1 %spent
  br i1 %done, label %end, label %spin

end:
  ret i32 %seen
}
