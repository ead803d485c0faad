; check => deadlock "no wake comes"
target triple = "aarch64-unknown-linux-gnu"
@w = global i32 0, align 4
declare i64 @syscall(i64, ...)
define i32 @main() {
  %r = call i64 (i64, ...) @syscall(i64 98, ptr @w, i32 128, i32 0, ptr null)
  ret i32 0
}
