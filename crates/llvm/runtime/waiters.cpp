// These replace inline functions of the library that lose wake-ups which the standard promises.
#include <bits/c++config.h>
#include <sys/syscall.h>

// The kind of wait that the header's wakes reach.
#ifdef _GLIBCXX_HAVE_LINUX_FUTEX_PRIVATE
constexpr int WAIT = 128;
#else
constexpr int WAIT = 0;
#endif

extern "C" long syscall(long, ...) noexcept;

namespace std::__detail {

// The header counts waiters so as to save a system call. The count is right only if the store
// before `notify` is `seq_cst`, and that of `std::latch` is not. So every `notify` wakes.
struct __waiter_pool_base {
    void _M_enter_wait() noexcept;
    void _M_leave_wait() noexcept;
    bool _M_waiting() const noexcept;
};

void __waiter_pool_base::_M_enter_wait() noexcept {}
void __waiter_pool_base::_M_leave_wait() noexcept {}
bool __waiter_pool_base::_M_waiting() const noexcept { return true; }

} // namespace std::__detail

namespace std {

struct __atomic_semaphore {
    int tokens;
    void _M_acquire() noexcept;
};

// The header's version can go to sleep on a count that is not 0, and is then never woken.
void __atomic_semaphore::_M_acquire() noexcept {
    for (;;) {
        int seen = __atomic_load_n(&tokens, __ATOMIC_RELAXED);
        if (seen == 0)
            syscall(SYS_futex, &tokens, WAIT, 0, nullptr);
        else if (__atomic_compare_exchange_n(&tokens, &seen, seen - 1, false, __ATOMIC_ACQUIRE,
                                             __ATOMIC_RELAXED))
            return;
    }
}

} // namespace std
