; check => assertion "an exception is not caught"

@exception = global i64 0

declare i32 @_Unwind_RaiseException(ptr)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)

define ptr @raises(ptr %argument) {
  %unused = call i32 @_Unwind_RaiseException(ptr @exception)
  unreachable
}

define i32 @main() {
  %thread = alloca i64
  %status = call i32 @pthread_create(ptr %thread, ptr null, ptr @raises, ptr null)
  ret i32 0
}
