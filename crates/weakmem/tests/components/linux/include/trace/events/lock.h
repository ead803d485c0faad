#define trace_contention_begin(lock, flags)
#define trace_contention_end(lock, result)
