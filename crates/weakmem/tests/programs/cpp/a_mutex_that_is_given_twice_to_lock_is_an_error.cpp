// check => assertion
// check -- -DWRAPPED => assertion
// check -- -DRECURSIVE => ok
#include <mutex>

extern "C" bool __VERIFIER_nondet_bool();

#ifdef RECURSIVE
std::recursive_mutex accounts[2];
#else
std::mutex accounts[2];
#endif

int main()
{
    auto &from = accounts[0], &to = accounts[__VERIFIER_nondet_bool()];
#ifdef WRAPPED
    std::unique_lock first(from, std::defer_lock), second(to, std::defer_lock);
    std::lock(first, second);
#else
    std::scoped_lock both(from, to);
#endif
}
