// Found in place of <bits/atomic_wait.h>. The library polls a number of times before it sleeps, and
// each number would be an execution of its own. This overload is preferred, and polls once.
#pragma once
#if __cpp_concepts >= 201907L
namespace std::__detail {
struct __default_spin_policy;

template <typename _Pred, typename _Spin = __default_spin_policy>
    requires true
__attribute__((nodebug)) bool __atomic_spin(_Pred &__is_over, _Spin __again = _Spin{}) noexcept {
    do {
        if (__is_over()) return true;
    } while (__again());
    return false;
}
} // namespace std::__detail
#endif
#include_next <bits/atomic_wait.h>
