/* The Linux kernel's primitives for concurrency, as weakmem provides them. See docs/kernel.md.
 *
 * A primitive first calls an external function whose name holds its kind and its own name. For a
 * fence that is all. An access follows the call at once, with its operands already evaluated. */
#ifndef WEAKMEM_LKMM_H
#define WEAKMEM_LKMM_H

#include <genmc.h>

#define __LKMM_ON(kind, name, address)                                                 \
  __extension__({                                                                      \
    extern void __lkmm##kind##_##name(const volatile void *) __asm__(                  \
        "__lkmm." #kind "." #name);                                                    \
    __lkmm##kind##_##name(address);                                                    \
  })

#define __LKMM(kind, name) __LKMM_ON(kind, name, 0)

/* Whether a try that only loads on x86 when it fails must start with that load. */
#ifdef __cplusplus
extern "C"
#endif
int __lkmm_loads_first(void);

/* A trace shows the line that called such a function. */
#define __LKMM_FUNCTION static __inline__ __attribute__((__nodebug__, __unused__))

/* The type that a pointer points to, without its qualifiers. */
#ifdef __cplusplus
extern "C++" template <class T> T __lkmm_value(const volatile T *);
#define __LKMM_VALUE(pointer) decltype(__lkmm_value(pointer))
#else
#define __LKMM_VALUE(pointer) __typeof__(((void)0, *(pointer)))
#endif

#define __LKMM_ORDER__ONCE __ATOMIC_RELAXED
#define __LKMM_ORDER__NORETURN __ATOMIC_RELAXED
#define __LKMM_ORDER__DEREFERENCE __ATOMIC_RELAXED
#define __LKMM_ORDER__SRCU_LOCK __ATOMIC_RELAXED
#define __LKMM_ORDER__SRCU_UNLOCK __ATOMIC_RELAXED
#define __LKMM_ORDER__ACQUIRE __ATOMIC_ACQUIRE
#define __LKMM_ORDER__RELEASE __ATOMIC_RELEASE
#define __LKMM_ORDER__FULL __ATOMIC_SEQ_CST

/* What stands on each side of a read-modify-write of each kind. */
#define __LKMM_EDGE__ONCE(name) ((void)0)
#define __LKMM_EDGE__NORETURN(name) ((void)0)
#define __LKMM_EDGE__ACQUIRE(name) ((void)0)
#define __LKMM_EDGE__RELEASE(name) ((void)0)
#define __LKMM_EDGE__FULL(name) __LKMM(__EDGE, name)

/* Declares `__lkmm_type`, and `__lkmm_at` for the object of an access. */
#define __LKMM_OBJECT(name, pointer)                                                   \
  __auto_type __lkmm_given = (pointer);                                                \
  typedef __LKMM_VALUE(__lkmm_given) __lkmm_type;                                      \
  _Static_assert(8 % sizeof(__lkmm_type) == 0,                                         \
                 #name " needs an object of 1, 2, 4 or 8 bytes");                      \
  __lkmm_type *__lkmm_at = (__lkmm_type *)__lkmm_given

#define __LKMM_LOAD(kind, name, pointer)                                               \
  __extension__({                                                                      \
    __LKMM_OBJECT(name, pointer);                                                      \
    __lkmm_type __lkmm_old;                                                            \
    __LKMM(kind, name);                                                                \
    __atomic_load(__lkmm_at, &__lkmm_old, __LKMM_ORDER##kind);                         \
    __lkmm_old;                                                                        \
  })

#define __LKMM_STORE(kind, name, pointer, value)                                       \
  __extension__({                                                                      \
    __LKMM_OBJECT(name, pointer);                                                      \
    __lkmm_type __lkmm_new = (value);                                                  \
    __LKMM(kind, name);                                                                \
    __atomic_store(__lkmm_at, &__lkmm_new, __LKMM_ORDER##kind);                        \
  })

#define __LKMM_UPDATE(kind, name, builtin, pointer, value)                             \
  __extension__({                                                                      \
    __LKMM_OBJECT(name, pointer);                                                      \
    __lkmm_type __lkmm_new = (value);                                                  \
    __LKMM_EDGE##kind(name);                                                           \
    __LKMM(kind, name);                                                                \
    __lkmm_type __lkmm_old =                                                           \
        builtin(__lkmm_at, __lkmm_new, __LKMM_ORDER##kind);                            \
    __LKMM_EDGE##kind(name);                                                           \
    __lkmm_old;                                                                        \
  })

#define __LKMM_XCHG(kind, name, pointer, value)                                        \
  __LKMM_UPDATE(kind, name, __atomic_exchange_n, pointer, value)

/* One that fails orders nothing, so no edge comes before it. Its order follows from its kind. */
#define __LKMM_CMPXCHG(kind, name, pointer, expected, value)                           \
  __extension__({                                                                      \
    __LKMM_OBJECT(name, pointer);                                                      \
    __lkmm_type __lkmm_expected = (expected);                                          \
    __lkmm_type __lkmm_new = (value);                                                  \
    __LKMM(kind, name);                                                                \
    __lkmm_type __lkmm_old =                                                           \
        __sync_val_compare_and_swap(__lkmm_at, __lkmm_expected, __lkmm_new);           \
    __LKMM_AFTER##kind(name, __lkmm_old == __lkmm_expected);                           \
    __lkmm_old;                                                                        \
  })

#define __LKMM_AFTER__ONCE(name, stored) ((void)0)
#define __LKMM_AFTER__ACQUIRE(name, stored) ((void)0)
#define __LKMM_AFTER__RELEASE(name, stored) ((void)0)
#define __LKMM_AFTER__FULL(name, stored)                                               \
  if (stored)                                                                          \
  __LKMM_EDGE__FULL(name)

#define __LKMM_TRY_CMPXCHG(kind, name, pointer, place, value)                          \
  __extension__({                                                                      \
    __auto_type __lkmm_place = (place);                                                \
    __LKMM_VALUE(__lkmm_place) __lkmm_hoped = *__lkmm_place;                           \
    __LKMM_VALUE(__lkmm_place) __lkmm_found =                                          \
        __LKMM_CMPXCHG(kind, name, pointer, __lkmm_hoped, value);                      \
    if (__lkmm_found != __lkmm_hoped)                                                  \
      *__lkmm_place = __lkmm_found;                                                    \
    (bool)(__lkmm_found == __lkmm_hoped);                                              \
  })

/* Loads and stores. */

#define READ_ONCE(x) __LKMM_LOAD(__ONCE, READ_ONCE, &(x))
#define WRITE_ONCE(x, ...) __LKMM_STORE(__ONCE, WRITE_ONCE, &(x), (__VA_ARGS__))
#define smp_load_acquire(p) __LKMM_LOAD(__ACQUIRE, smp_load_acquire, p)
#define smp_store_release(p, v) __LKMM_STORE(__RELEASE, smp_store_release, p, v)
#define smp_store_mb(x, v)                                                             \
  (__LKMM_STORE(__ONCE, smp_store_mb, &(x), v), __LKMM(__MB, smp_store_mb))

/* Waits until a condition on `VAL`, the value at `pointer`, holds. */
#define __LKMM_AWAIT(kind, name, pointer, condition)                                   \
  __extension__({                                                                      \
    __auto_type __lkmm_watched = (pointer);                                            \
    __LKMM_VALUE(__lkmm_watched) VAL;                                                  \
    do                                                                                 \
      VAL = __LKMM_LOAD(kind, name, __lkmm_watched);                                   \
    while (!(condition));                                                              \
    VAL;                                                                               \
  })

#define smp_cond_load_relaxed(p, c) __LKMM_AWAIT(__ONCE, smp_cond_load_relaxed, p, c)
#define smp_cond_load_acquire(p, c) __LKMM_AWAIT(__ACQUIRE, smp_cond_load_acquire, p, c)

/* Barriers. */

#define barrier() __LKMM(__BARRIER, barrier)
#define cpu_relax() ((void)0)
#define smp_mb() __LKMM(__MB, smp_mb)
#define smp_rmb() __LKMM(__RMB, smp_rmb)
#define smp_wmb() __LKMM(__WMB, smp_wmb)
#define smp_acquire__after_ctrl_dep() __LKMM(__RMB, smp_acquire__after_ctrl_dep)
#define smp_mb__before_atomic() __LKMM(__BEFORE_ATOMIC, smp_mb__before_atomic)
#define smp_mb__after_atomic() __LKMM(__AFTER_ATOMIC, smp_mb__after_atomic)
#define smp_mb__after_spinlock() __LKMM(__AFTER_SPINLOCK, smp_mb__after_spinlock)
#define smp_mb__after_unlock_lock() __LKMM(__AFTER_UNLOCK_LOCK, smp_mb__after_unlock_lock)
#define smp_mb__after_srcu_read_unlock()                                               \
  __LKMM(__AFTER_SRCU_UNLOCK, smp_mb__after_srcu_read_unlock)

/* Exchanges. */

#define xchg(p, v) __LKMM_XCHG(__FULL, xchg, p, v)
#define xchg_relaxed(p, v) __LKMM_XCHG(__ONCE, xchg_relaxed, p, v)
#define xchg_acquire(p, v) __LKMM_XCHG(__ACQUIRE, xchg_acquire, p, v)
#define xchg_release(p, v) __LKMM_XCHG(__RELEASE, xchg_release, p, v)

#define cmpxchg(p, o, v) __LKMM_CMPXCHG(__FULL, cmpxchg, p, o, v)
#define cmpxchg_relaxed(p, o, v) __LKMM_CMPXCHG(__ONCE, cmpxchg_relaxed, p, o, v)
#define cmpxchg_acquire(p, o, v) __LKMM_CMPXCHG(__ACQUIRE, cmpxchg_acquire, p, o, v)
#define cmpxchg_release(p, o, v) __LKMM_CMPXCHG(__RELEASE, cmpxchg_release, p, o, v)

#define try_cmpxchg(p, o, v) __LKMM_TRY_CMPXCHG(__FULL, try_cmpxchg, p, o, v)
#define try_cmpxchg_relaxed(p, o, v) __LKMM_TRY_CMPXCHG(__ONCE, try_cmpxchg_relaxed, p, o, v)
#define try_cmpxchg_acquire(p, o, v) __LKMM_TRY_CMPXCHG(__ACQUIRE, try_cmpxchg_acquire, p, o, v)
#define try_cmpxchg_release(p, o, v) __LKMM_TRY_CMPXCHG(__RELEASE, try_cmpxchg_release, p, o, v)

#define cmpxchg64 cmpxchg
#define cmpxchg64_relaxed cmpxchg_relaxed
#define cmpxchg64_acquire cmpxchg_acquire
#define cmpxchg64_release cmpxchg_release
#define try_cmpxchg64 try_cmpxchg
#define try_cmpxchg64_relaxed try_cmpxchg_relaxed
#define try_cmpxchg64_acquire try_cmpxchg_acquire
#define try_cmpxchg64_release try_cmpxchg_release

#include <lkmm/atomic.h>
#include <lkmm/locks.h>
#include <lkmm/rcu.h>

#endif
