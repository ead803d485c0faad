/* For threads in C. Each access is volatile, and nothing moves across WM_KEEP, so the machine gets
   the accesses of the test, in their order, whatever the compiler and its options. */

#define WM_KEEP __asm__ __volatile__("" ::: "memory")
#define WM_AT(pointer) ((volatile int32_t *)(uintptr_t)(origin + (uint32_t)(pointer)))
#define WM_IS_STRAY(pointer) ((uint32_t)(pointer) - WM_FIRST >= WM_ARENA || ((pointer) & 3))

__attribute__((unused)) static inline int64_t wm_wide(int32_t number) {
    return number;
}
