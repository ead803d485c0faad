/* A part of lkmm.h: the families atomic_t, atomic64_t and atomic_long_t. */

/* C11 has functions of these names. Its header comes first, so that the kernel's prevail. */
#ifndef __cplusplus
#include <stdatomic.h>
#undef atomic_fetch_add
#undef atomic_fetch_sub
#undef atomic_fetch_and
#undef atomic_fetch_or
#undef atomic_fetch_xor
#endif

#define ATOMIC_INIT(i) {(i)}
#define ATOMIC64_INIT(i) {(i)}
#define ATOMIC_LONG_INIT(i) {(i)}

/* Below, `F` is a family's prefix, `T` the type of its numbers, and `S` a suffix. */

#define __LKMM_SUFFIXES(define, ...)                                                   \
  define(__FULL, , __VA_ARGS__) define(__ONCE, _relaxed, __VA_ARGS__)                  \
  define(__ACQUIRE, _acquire, __VA_ARGS__) define(__RELEASE, _release, __VA_ARGS__)

#define __LKMM_COUNTER(kind, name, builtin, operand)                                   \
  __LKMM_UPDATE(kind, name, builtin, &v->counter, operand)

/* The parameters of a function with an operand, and of one without. */
#define __LKMM_WITH(F, T) (T i, F##_t *v)
#define __LKMM_WITHOUT(F, T) (F##_t *v)

#define __LKMM_FETCH(kind, S, F, T, op, has, builtin, operand)                         \
  __LKMM_FUNCTION T F##_fetch##op##S has(F, T) {                                       \
    return __LKMM_COUNTER(kind, F##_fetch##op##S, builtin, operand);                   \
  }

#define __LKMM_RETURN(kind, S, F, T, op, has, builtin, operand)                        \
  __LKMM_FUNCTION T F##op##_return##S has(F, T) {                                      \
    return __LKMM_COUNTER(kind, F##op##_return##S, builtin, operand);                  \
  }

#define __LKMM_OPERATION(F, T, op, has, builtin, operand)                              \
  __LKMM_FUNCTION void F##op has(F, T) {                                               \
    (void)__LKMM_COUNTER(__NORETURN, F##op, builtin, operand);                         \
  }                                                                                    \
  __LKMM_SUFFIXES(__LKMM_FETCH, F, T, op, has, builtin, operand)

#define __LKMM_ARITHMETIC(F, T, op, has, old, result, operand)                         \
  __LKMM_OPERATION(F, T, op, has, old, operand)                                        \
  __LKMM_SUFFIXES(__LKMM_RETURN, F, T, op, has, result, operand)

#define __LKMM_TEST(F, T, op, has, builtin, operand)                                   \
  __LKMM_FUNCTION bool F##op##_and_test has(F, T) {                                    \
    return __LKMM_COUNTER(__FULL, F##op##_and_test, builtin, operand) == 0;            \
  }

#define __LKMM_OTHERS(kind, S, F, T)                                                   \
  __LKMM_FUNCTION bool F##_add_negative##S(T i, F##_t *v) {                            \
    return __LKMM_COUNTER(kind, F##_add_negative##S, __atomic_add_fetch, i) < 0;       \
  }                                                                                    \
  __LKMM_FUNCTION T F##_xchg##S(F##_t *v, T i) {                                       \
    return __LKMM_XCHG(kind, F##_xchg##S, &v->counter, i);                             \
  }                                                                                    \
  __LKMM_FUNCTION T F##_cmpxchg##S(F##_t *v, T old, T i) {                             \
    return __LKMM_CMPXCHG(kind, F##_cmpxchg##S, &v->counter, old, i);                  \
  }                                                                                    \
  __LKMM_FUNCTION bool F##_try_cmpxchg##S(F##_t *v, T *old, T i) {                     \
    return __LKMM_TRY_CMPXCHG(kind, F##_try_cmpxchg##S, &v->counter, old, i);          \
  }

/* Adds to `v` if a test of its value `old` holds, and gives that value. The test holds of `guess`.
 * The first try stands for a read. A second that fails adds nothing: the first could have read what
 * it did. With no loop, later stores get no control dependency from a call that changes nothing. */
#define __LKMM_ADD_IF(name, T, guess, test, addend)                                    \
  __extension__({                                                                      \
    T *at = &v->counter;                                                               \
    T old = __lkmm_loads_first() ? __atomic_load_n(at, __ATOMIC_RELAXED) : (guess);    \
    if ((test) && !__LKMM_TRY_CMPXCHG(__FULL, name, at, &old, old + (addend)) && (test)) \
      __VERIFIER_assume(__LKMM_TRY_CMPXCHG(__FULL, name, at, &old, old + (addend)));   \
    old;                                                                               \
  })

#define __LKMM_CONDITIONAL(F, T)                                                       \
  __LKMM_FUNCTION T F##_fetch_add_unless(F##_t *v, T a, T u) {                         \
    return __LKMM_ADD_IF(F##_fetch_add_unless, T, ~u, old != u, a);                    \
  }                                                                                    \
  __LKMM_FUNCTION bool F##_add_unless(F##_t *v, T a, T u) {                            \
    return __LKMM_ADD_IF(F##_add_unless, T, ~u, old != u, a) != u;                     \
  }                                                                                    \
  __LKMM_FUNCTION bool F##_inc_not_zero(F##_t *v) {                                    \
    return __LKMM_ADD_IF(F##_inc_not_zero, T, 1, old != 0, 1) != 0;                    \
  }                                                                                    \
  __LKMM_FUNCTION bool F##_inc_unless_negative(F##_t *v) {                             \
    return __LKMM_ADD_IF(F##_inc_unless_negative, T, 0, old >= 0, 1) >= 0;             \
  }                                                                                    \
  __LKMM_FUNCTION bool F##_dec_unless_positive(F##_t *v) {                             \
    return __LKMM_ADD_IF(F##_dec_unless_positive, T, 0, old <= 0, -1) <= 0;            \
  }                                                                                    \
  __LKMM_FUNCTION T F##_dec_if_positive(F##_t *v) {                                    \
    return __LKMM_ADD_IF(F##_dec_if_positive, T, 1, old > 0, -1) - 1;                  \
  }

#define __LKMM_FAMILY(F, T)                                                            \
  typedef struct {                                                                     \
    T counter;                                                                         \
  } F##_t;                                                                             \
  __LKMM_FUNCTION T F##_read(const F##_t *v) {                                         \
    return __LKMM_LOAD(__ONCE, F##_read, &v->counter);                                 \
  }                                                                                    \
  __LKMM_FUNCTION T F##_read_acquire(const F##_t *v) {                                 \
    return __LKMM_LOAD(__ACQUIRE, F##_read_acquire, &v->counter);                      \
  }                                                                                    \
  __LKMM_FUNCTION void F##_set(F##_t *v, T i) {                                        \
    __LKMM_STORE(__ONCE, F##_set, &v->counter, i);                                     \
  }                                                                                    \
  __LKMM_FUNCTION void F##_set_release(F##_t *v, T i) {                                \
    __LKMM_STORE(__RELEASE, F##_set_release, &v->counter, i);                          \
  }                                                                                    \
  __LKMM_ARITHMETIC(F, T, _add, __LKMM_WITH, __atomic_fetch_add, __atomic_add_fetch, i)\
  __LKMM_ARITHMETIC(F, T, _sub, __LKMM_WITH, __atomic_fetch_sub, __atomic_sub_fetch, i)\
  __LKMM_ARITHMETIC(F, T, _inc, __LKMM_WITHOUT, __atomic_fetch_add, __atomic_add_fetch, 1)\
  __LKMM_ARITHMETIC(F, T, _dec, __LKMM_WITHOUT, __atomic_fetch_sub, __atomic_sub_fetch, 1)\
  __LKMM_OPERATION(F, T, _and, __LKMM_WITH, __atomic_fetch_and, i)                     \
  __LKMM_OPERATION(F, T, _andnot, __LKMM_WITH, __atomic_fetch_and, ~i)                 \
  __LKMM_OPERATION(F, T, _or, __LKMM_WITH, __atomic_fetch_or, i)                       \
  __LKMM_OPERATION(F, T, _xor, __LKMM_WITH, __atomic_fetch_xor, i)                     \
  __LKMM_TEST(F, T, _sub, __LKMM_WITH, __atomic_sub_fetch, i)                          \
  __LKMM_TEST(F, T, _inc, __LKMM_WITHOUT, __atomic_add_fetch, 1)                       \
  __LKMM_TEST(F, T, _dec, __LKMM_WITHOUT, __atomic_sub_fetch, 1)                       \
  __LKMM_SUFFIXES(__LKMM_OTHERS, F, T)                                                 \
  __LKMM_CONDITIONAL(F, T)

__LKMM_FAMILY(atomic, int)
__LKMM_FAMILY(atomic64, long long)
__LKMM_FAMILY(atomic_long, long)

#define atomic_cond_read_relaxed(v, c)                                                 \
  __LKMM_AWAIT(__ONCE, atomic_cond_read_relaxed, &(v)->counter, c)
#define atomic_cond_read_acquire(v, c)                                                 \
  __LKMM_AWAIT(__ACQUIRE, atomic_cond_read_acquire, &(v)->counter, c)
#define atomic64_cond_read_relaxed atomic_cond_read_relaxed
#define atomic64_cond_read_acquire atomic_cond_read_acquire
#define atomic_long_cond_read_relaxed atomic_cond_read_relaxed
#define atomic_long_cond_read_acquire atomic_cond_read_acquire
