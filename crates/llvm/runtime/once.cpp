// `std::call_once`. Its header leaves the callable in these variables, and calls `pthread_once`.
#include "runtime.h"

namespace std {
__thread void *__once_callable;
__thread void (*__once_call)();
} // namespace std

using namespace __weakmem;

extern "C" void __once_proxy() { std::__once_call(); }

// Unlike the C library's, it lets an exception through, and the next caller then tries.
extern "C" int pthread_once(char *once, void (*function)()) {
    if (!claim(once)) return 0;
    try {
        function();
    } catch (...) {
        settle(once, UNTRIED);
        throw;
    }
    settle(once, DONE);
    return 0;
}
