// `pthread_exit` runs the destructors of a C++ thread's locals, which the model of it does not.
#include "runtime.h"

// Left undefined, so that a call is refused.
void unwind_thread() SYMBOL("pthread_exit in a C++ program");

extern "C" void pthread_exit(void *) { unwind_thread(); }
extern "C" void thrd_exit(int) { unwind_thread(); }
