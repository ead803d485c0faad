// What the parts of the runtime share. They stand in for the binary of libstdc++, and follow the
// Itanium C++ ABI. Most name their symbols by hand, since a library header takes long to compile.
#pragma once

using size_t = __SIZE_TYPE__;

#define SYMBOL(name) __asm__(name)

extern "C" {
void *malloc(size_t) noexcept;
void free(void *) noexcept;

// Each ends the execution with an error. A type is given by its mangled name; `what` may be null.
[[noreturn]] void __weakmem_fail(const char *message) noexcept;
[[noreturn]] void __weakmem_terminate(const char *type, const char *what) noexcept;
}

namespace std {
[[noreturn]] void terminate() noexcept;
}

namespace __weakmem {

// The start of every `std::type_info`.
struct Type {
    const void *const *vtable;
    const char *name;
};

// Whether a handler takes a thrown object. If so, `object` becomes what the handler is given.
bool handles(const Type *handler, const Type *thrown, void *&object);
bool is_pointer(const Type *);

// The states of something that is done once, and tried again if it throws.
enum Once : char { UNTRIED, RUNNING, DONE };

// Waits while another thread tries. True if the caller is to try, and then to `settle`.
inline bool claim(char *once) {
    for (;;) {
        char seen = UNTRIED;
        if (__atomic_compare_exchange_n(once, &seen, RUNNING, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_ACQUIRE))
            return true;
        if (seen == DONE) return false;
    }
}

inline void settle(char *once, Once state) { __atomic_store_n(once, state, __ATOMIC_RELEASE); }

} // namespace __weakmem
