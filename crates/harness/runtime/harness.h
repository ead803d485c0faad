/* What the code of a test and the runtime share. */

#define _GNU_SOURCE
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the harness needs a little-endian machine"
#endif

/* The bytes in which the variables of all instances are placed. */
#define WM_ARENA (1u << 22)
/* Where a language has pointers of 32 bits, they count from this number at the arena's start. */
#define WM_FIRST 0x6b400000u
/* A thread that has jumped back so often gives its instance up. */
#define WM_LAPS 2000

/* A thread gets a frame of words: how often it has jumped back, what turns a pointer of 32 bits
   into an address, and then its own, which hold its registers before and after it runs. */
enum { WM_FRAME_LAPS, WM_FRAME_ORIGIN, WM_FRAME_OWN };

/* A pointer is as the test sees it. An address is the machine's. */
enum wm_kind { WM_NUMBER, WM_POINTER, WM_ADDRESS };

struct wm_value {
    enum wm_kind kind;
    int variable;
    uint64_t number; /* Or the bytes from the variable's start. */
};

struct wm_thread {
    void (*run)(uint64_t *frame);
    int words;
    const struct wm_value *initial;
};

/* Some bytes of a variable, and what they start with. */
struct wm_cell {
    int variable, offset, size;
    struct wm_value initial;
};

/* A value of the final state: a word of a thread's frame, or with no thread, bytes of a variable. */
struct wm_probe {
    const char *name;
    int thread, variable, offset, size;
};

struct wm_test {
    const char *fingerprint;
    int word;        /* The bytes of a register or a pointer. */
    uint64_t unroll; /* The model has seen the executions with so many laps in each thread. */
    int pitch;       /* Room for any variable: a multiple of 16. */
    int threads, variables, cells, probes;
    const struct wm_thread *thread;
    const int *variable_bytes;
    const struct wm_cell *cell;
    const struct wm_probe *probe;
};

extern const struct wm_test wm_test;
