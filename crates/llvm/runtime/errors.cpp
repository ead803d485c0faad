// The standard exception classes, and the functions through which the headers throw them.
#include "runtime.h"
#include <new>
#include <stdexcept>
#include <system_error>
#include <typeinfo>

extern "C" char *strerror(int) noexcept;

static const char *duplicate(const char *text, size_t size) {
    auto *block = static_cast<char *>(malloc(size + 1));
    __builtin_memcpy(block, text, size);
    block[size] = 0;
    return block;
}

static const char *duplicate(const char *text) { return duplicate(text, __builtin_strlen(text)); }

namespace std {

#define WITH_FIXED_TEXT(name, text)                                                               \
    name::~name() noexcept {}                                                                     \
    const char *name::what() const noexcept { return text; }

// These two are declared in <functional> and <memory>.
struct bad_function_call : exception {
    ~bad_function_call() noexcept override;
    const char *what() const noexcept override;
};
struct bad_weak_ptr : exception {
    ~bad_weak_ptr() noexcept override;
    const char *what() const noexcept override;
};

WITH_FIXED_TEXT(exception, "std::exception")
WITH_FIXED_TEXT(bad_exception, "std::bad_exception")
WITH_FIXED_TEXT(bad_alloc, "std::bad_alloc")
WITH_FIXED_TEXT(bad_array_new_length, "std::bad_array_new_length")
WITH_FIXED_TEXT(bad_cast, "std::bad_cast")
WITH_FIXED_TEXT(bad_typeid, "std::bad_typeid")
WITH_FIXED_TEXT(bad_function_call, "bad_function_call")
WITH_FIXED_TEXT(bad_weak_ptr, "bad_weak_ptr")

// Copies of a message share nothing, so that they order nothing between threads.
__cow_string::__cow_string(const char *text, size_t size) : _M_p(duplicate(text, size)) {}
__cow_string::__cow_string(const __cow_string &other) noexcept : _M_p(duplicate(other._M_p)) {}
__cow_string::~__cow_string() { free(const_cast<char *>(_M_p)); }

__cow_string &__cow_string::operator=(const __cow_string &other) noexcept {
    __cow_string fresh(other);
    swap(_M_p, fresh._M_p);
    return *this;
}

#define WITH_MESSAGE(name)                                                                        \
    name::name(const string &text) : _M_msg(text.data(), text.size()) {}                          \
    name::name(const char *text) : _M_msg(text, __builtin_strlen(text)) {}                        \
    name::name(const name &other) noexcept : _M_msg(other._M_msg) {}                              \
    name::name(name &&other) noexcept : _M_msg(other._M_msg) {}                                   \
    name &name::operator=(const name &other) noexcept { return _M_msg = other._M_msg, *this; }    \
    name &name::operator=(name &&other) noexcept { return *this = other; }                        \
    WITH_FIXED_TEXT(name, _M_msg._M_p)                                                            \
    void __throw_##name(const char *text) { throw name(text); }

WITH_MESSAGE(logic_error)
WITH_MESSAGE(runtime_error)

#define DERIVED(name, base)                                                                       \
    name::name(const string &text) : base(text) {}                                                \
    name::name(const char *text) : base(text) {}                                                  \
    name::~name() noexcept {}                                                                     \
    void __throw_##name(const char *text) { throw name(text); }

DERIVED(domain_error, logic_error)
DERIVED(invalid_argument, logic_error)
DERIVED(length_error, logic_error)
DERIVED(out_of_range, logic_error)
DERIVED(range_error, runtime_error)
DERIVED(overflow_error, runtime_error)
DERIVED(underflow_error, runtime_error)

void __throw_bad_exception() { throw bad_exception(); }
void __throw_bad_alloc() { throw bad_alloc(); }
void __throw_bad_array_new_length() { throw bad_array_new_length(); }
void __throw_bad_cast() { throw bad_cast(); }
void __throw_bad_typeid() { throw bad_typeid(); }
void __throw_bad_function_call() { throw bad_function_call(); }

void __throw_out_of_range_fmt(const char *format, ...) {
    char text[512];
    __builtin_va_list arguments;
    __builtin_va_start(arguments, format);
    __builtin_vsnprintf(text, sizeof text, format, arguments);
    __builtin_va_end(arguments);
    throw out_of_range(text);
}

void __glibcxx_assert_fail(const char *, int, const char *, const char *condition) noexcept {
    char text[512];
    __builtin_snprintf(text, sizeof text, "the library's assertion `%s` fails", condition);
    __weakmem_fail(text);
}

error_category::~error_category() = default;

// It serves programs built for the old layout of strings, and none of those reaches it.
__cow_string error_category::_M_message(int code) const {
    string text = message(code);
    return __cow_string(text.data(), text.size());
}

error_condition error_category::default_error_condition(int code) const noexcept {
    return {code, *this};
}

bool error_category::equivalent(int code, const error_condition &condition) const noexcept {
    return default_error_condition(code) == condition;
}

bool error_category::equivalent(const error_code &code, int condition) const noexcept {
    return code.category() == *this && code.value() == condition;
}

error_condition error_code::default_error_condition() const noexcept {
    return category().default_error_condition(value());
}

namespace {

struct Errno final : error_category {
    const char *label;
    constexpr Errno(const char *label) : label(label) {}
    const char *name() const noexcept override { return label; }
    string message(int code) const override { return strerror(code); }
    error_condition default_error_condition(int code) const noexcept override {
        return {code, generic_category()};
    }
};

[[clang::no_destroy]] const Errno GENERIC("generic"), SYSTEM("system");

} // namespace

const error_category &_V2::generic_category() noexcept { return GENERIC; }
const error_category &_V2::system_category() noexcept { return SYSTEM; }

system_error::~system_error() noexcept {}

void __throw_system_error(int code) { throw system_error(code, generic_category()); }

} // namespace std

extern "C" {
void __cxa_bad_cast() { throw std::bad_cast(); }
void __cxa_bad_typeid() { throw std::bad_typeid(); }
void __cxa_throw_bad_array_new_length() { throw std::bad_array_new_length(); }
}
