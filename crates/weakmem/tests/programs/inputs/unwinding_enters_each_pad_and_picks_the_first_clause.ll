; check => ok 1

@first = constant i64 1
@second = constant i64 2
@cleaned = global i32 0

declare i32 @_Unwind_RaiseException(ptr)
declare i32 @personality(...)
declare i32 @llvm.eh.typeid.for(ptr)
declare void @abort()

; Here an exception is the description of its own type.
define i32 @__weakmem_catches(ptr %exception, ptr %type) {
  %same = icmp eq ptr %exception, %type
  %answer = zext i1 %same to i32
  ret i32 %answer
}

define i64 @raises() {
  %unused = call i32 @_Unwind_RaiseException(ptr @second)
  unreachable
}

define void @passes_on(ptr %callee) {
  %unused = call i64 %callee()
  call void @abort()
  unreachable
}

define void @cleans_up() personality ptr @personality {
  invoke void @passes_on(ptr @raises) to label %returned unwind label %pad
returned:
  unreachable
pad:
  %landed = landingpad { ptr, i32 } cleanup
  store i32 1, ptr @cleaned
  resume { ptr, i32 } %landed
}

define i32 @main() personality ptr @personality {
  invoke void @cleans_up() to label %wrong unwind label %pad
pad:
  %landed = landingpad { ptr, i32 } catch ptr @first catch ptr @second catch ptr null
  %selector = extractvalue { ptr, i32 } %landed, 1
  %wanted = call i32 @llvm.eh.typeid.for(ptr @second)
  %is_second = icmp eq i32 %selector, %wanted
  %cleaned = load i32, ptr @cleaned
  %was_cleaned = icmp eq i32 %cleaned, 1
  %both = and i1 %is_second, %was_cleaned
  br i1 %both, label %right, label %wrong
right:
  ret i32 0
wrong:
  call void @abort()
  unreachable
}
