// check => assertion
// check -- -DWRAPPED => assertion
// check -- -DRECURSIVE => ok
// check -- -DHANDLES => assertion
// check -- -DBASE => assertion
// check -- -DNESTED => ok
#include <mutex>
#include <pthread.h>

extern "C" bool __VERIFIER_nondet_bool();

#ifdef RECURSIVE
std::recursive_mutex accounts[2];
#else
std::mutex accounts[2];
#endif

struct Handle {
    std::mutex first_member;
    decltype(accounts[0]) inner;
    void lock() { inner.lock(); }
    bool try_lock() { return inner.try_lock(); }
    void unlock() { inner.unlock(); }
};

int main()
{
    auto &from = accounts[0], &to = accounts[__VERIFIER_nondet_bool()];
#ifdef WRAPPED
    std::unique_lock first(from, std::defer_lock), second(to, std::defer_lock);
    std::lock(first, second);
#elif defined HANDLES
    Handle first{{}, from}, second{{}, to};
    std::lock(first, second);
#elif defined BASE
    struct Flag {
        bool is_set = false;
        void lock() { is_set = true; }
        bool try_lock() { return !is_set && (is_set = true); }
        void unlock() { is_set = false; }
    };
    struct : Flag {} whole;
    std::lock(whole, static_cast<Flag &>(whole));
#elif defined NESTED
    // Two locks at one address.
    static Handle outer{{}, from};
    auto rival = [](void *it) { return std::lock_guard(outer.first_member), it; };
    pthread_t thread;
    pthread_create(&thread, nullptr, rival, nullptr);
    std::scoped_lock both(outer, outer.first_member);
#else
    std::scoped_lock both(from, to);
#endif
}
