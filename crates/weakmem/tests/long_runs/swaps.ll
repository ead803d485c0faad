; Three threads pass through one mutex, and then each swaps one word five times.
; The sections do not conflict, so there are 15! / (5! 5! 5!) = 756,756 executions.
target triple = "x86_64-pc-linux-gnu"

@word = global i64 0
@mutex = global [5 x i64] zeroinitializer

declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_unlock(ptr)

define ptr @swap(ptr %argument) {
  %locked = call i32 @pthread_mutex_lock(ptr @mutex)
  %unlocked = call i32 @pthread_mutex_unlock(ptr @mutex)
  %own = ptrtoint ptr %argument to i64
  %a = atomicrmw xchg ptr @word, i64 %own monotonic
  %b = atomicrmw xchg ptr @word, i64 %a monotonic
  %c = atomicrmw xchg ptr @word, i64 %b monotonic
  %d = atomicrmw xchg ptr @word, i64 %c monotonic
  %e = atomicrmw xchg ptr @word, i64 %d monotonic
  ret ptr null
}

define i32 @main() {
  %handle = alloca i64
  %one = call i32 @pthread_create(ptr %handle, ptr null, ptr @swap, ptr inttoptr (i64 1 to ptr))
  %two = call i32 @pthread_create(ptr %handle, ptr null, ptr @swap, ptr inttoptr (i64 2 to ptr))
  %three = call i32 @pthread_create(ptr %handle, ptr null, ptr @swap, ptr inttoptr (i64 3 to ptr))
  ret i32 0
}
