// What `std::future`, `promise` and `async` need beyond their header.
#include <future>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace std {
namespace {

struct Category final : error_category {
    const char *name() const noexcept override { return "future"; }
    string message(int code) const override {
        switch (future_errc(code)) {
        case future_errc::future_already_retrieved: return "Future already retrieved";
        case future_errc::promise_already_satisfied: return "Promise already satisfied";
        case future_errc::no_state: return "No associated state";
        case future_errc::broken_promise: return "Broken promise";
        }
        return "Unknown error";
    }
};

[[clang::no_destroy]] const Category CATEGORY;

enum Futex { WAKE = 1, WAIT_UNTIL = 9, PRIVATE = 128, REAL_TIME = 256, ANY_WAKER = -1 };

// False if the time has come.
bool sleep_on(unsigned *word, unsigned value, int clock, bool timed, timespec until) {
    long result = syscall(SYS_futex, word, WAIT_UNTIL | PRIVATE | clock, value,
                          timed ? &until : nullptr, nullptr, ANY_WAKER);
    return result == 0 || errno != ETIMEDOUT;
}

} // namespace

const error_category &future_category() noexcept { return CATEGORY; }

future_error::~future_error() noexcept {}
const char *future_error::what() const noexcept { return logic_error::what(); }
void __throw_future_error(int code) { throw future_error(future_errc(code)); }

__future_base::_Result_base::_Result_base() = default;
__future_base::_Result_base::~_Result_base() = default;

using Word = __atomic_futex_unsigned_base;

bool Word::_M_futex_wait_until(unsigned *word, unsigned value, bool timed, chrono::seconds whole,
                               chrono::nanoseconds rest) {
    return sleep_on(word, value, REAL_TIME, timed, {whole.count(), rest.count()});
}

bool Word::_M_futex_wait_until_steady(unsigned *word, unsigned value, bool timed,
                                      chrono::seconds whole, chrono::nanoseconds rest) {
    return sleep_on(word, value, 0, timed, {whole.count(), rest.count()});
}

void Word::_M_futex_notify_all(unsigned *word) {
    syscall(SYS_futex, word, WAKE | PRIVATE, INT_MAX);
}

} // namespace std
