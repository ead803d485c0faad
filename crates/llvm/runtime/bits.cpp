// `std::vector<bool>` sets a bit by reading its word, which the header leaves uninitialised. This
// replaces the inline function that allocates the words, and clears them.
#include "runtime.h"

namespace std {

template <class> class allocator;

template <class> struct _Bvector_base {
    void *_M_allocate(size_t bits);
};

template <> void *_Bvector_base<allocator<bool>>::_M_allocate(size_t bits) {
    size_t size = (bits + 63) / 64 * 8;
    return __builtin_memset(operator new(size), 0, size);
}

} // namespace std
