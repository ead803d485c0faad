// Allocation, local statics, and the traps in virtual tables.
#include "runtime.h"

extern "C" void *aligned_alloc(size_t, size_t) noexcept;

namespace std {
enum class align_val_t : size_t {};
struct nothrow_t {};
extern const nothrow_t nothrow;
const nothrow_t nothrow{};
} // namespace std

using Align = std::align_val_t;
using Nothrow = const std::nothrow_t &;

// A program may replace any of these, and the others then reach its version.
#define REPLACEABLE __attribute__((weak))
#define OR_NULL(allocation) try { return allocation; } catch (...) { return nullptr; }

REPLACEABLE void *operator new(size_t size) { return malloc(size); }
REPLACEABLE void *operator new(size_t size, Align to) { return aligned_alloc(size_t(to), size); }
REPLACEABLE void *operator new[](size_t size) { return operator new(size); }
REPLACEABLE void *operator new[](size_t size, Align to) { return operator new(size, to); }
REPLACEABLE void operator delete(void *block) noexcept { free(block); }
REPLACEABLE void operator delete(void *block, Align) noexcept { free(block); }
REPLACEABLE void operator delete[](void *block) noexcept { operator delete(block); }
REPLACEABLE void operator delete[](void *block, Align to) noexcept { operator delete(block, to); }

#define DERIVED_FORMS(NEW, DELETE)                                                                \
    REPLACEABLE void *NEW(size_t size, Nothrow) noexcept { OR_NULL(NEW(size)) }                   \
    REPLACEABLE void *NEW(size_t size, Align to, Nothrow) noexcept { OR_NULL(NEW(size, to)) }     \
    REPLACEABLE void DELETE(void *block, size_t) noexcept { DELETE(block); }                      \
    REPLACEABLE void DELETE(void *block, Nothrow) noexcept { DELETE(block); }                     \
    REPLACEABLE void DELETE(void *block, size_t, Align to) noexcept { DELETE(block, to); }        \
    REPLACEABLE void DELETE(void *block, Align to, Nothrow) noexcept { DELETE(block, to); }

DERIVED_FORMS(operator new, operator delete)
DERIVED_FORMS(operator new[], operator delete[])

using namespace __weakmem;

// Compiled code reads the first byte of a guard, with acquire. The second is ours.
extern "C" {
int __cxa_guard_acquire(char *guard) { return claim(guard + 1); }

void __cxa_guard_release(char *guard) {
    __atomic_store_n(guard, 1, __ATOMIC_RELEASE);
    settle(guard + 1, DONE);
}

void __cxa_guard_abort(char *guard) { settle(guard + 1, UNTRIED); }

void __cxa_pure_virtual() { __weakmem_fail("a pure virtual function is called"); }
void __cxa_deleted_virtual() { __weakmem_fail("a deleted virtual function is called"); }
}
