// These replace inline functions behind `wait` and `notify`, which count the waiters so as to save
// a system call. The count is right only if the store before `notify` is `seq_cst`, which the
// standard does not ask, and `std::latch` does not do. So every `notify` wakes.

namespace std::__detail {

struct __waiter_pool_base {
    void _M_enter_wait() noexcept;
    void _M_leave_wait() noexcept;
    bool _M_waiting() const noexcept;
};

void __waiter_pool_base::_M_enter_wait() noexcept {}
void __waiter_pool_base::_M_leave_wait() noexcept {}
bool __waiter_pool_base::_M_waiting() const noexcept { return true; }

} // namespace std::__detail
