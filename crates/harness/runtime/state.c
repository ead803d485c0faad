/* The state of the runtime, and its small tools. */

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    LINE = 128,          /* Keeps two words out of one cache line, and out of its neighbour. */
    MOST_INSTANCES = 512,
    MOST_CORES = 1024,
    MOST_STRESSERS = 4,
    BATCHES = 256,       /* Then the workers move to other cores. */
    SCRATCH_LINES = 512,
    PATIENCE = 1 << 19,  /* Spins, after which a wait sleeps. */
};

/* How an instance went: within the model's bound on loops, beyond it, given up, or within it
   while the threads ran one after another. */
enum course { NEAR, FAR, STUCK, ALONE };
static const char *const COURSES[] = {"near", "far", "stuck", "alone"};

/* Open addressing. A row is a count, a course, and a variable or 0 and a number for each probe. */
struct histogram {
    uint64_t *rows;
    size_t size, used;
};

struct worker {
    _Alignas(LINE) uint64_t step; /* How many meetings it has come to. Only it writes this. */
    _Alignas(LINE) uint64_t random;
    int number, core;
    pthread_t handle;
    struct histogram seen;
};

/* Worker 0 writes it between batches, and all others only read it. */
static struct {
    int instances;       /* 0 ends the workers. */
    int period;          /* They meet before every so many instances. */
    int jitter;          /* A mask for the spins after a meeting. */
    int stores;          /* A mask for the stores to the scratch before a thread. */
    int touches;         /* Whether threads fetch lines of their instance before they meet. */
    int is_stressed;
    size_t stride;
    size_t *start, *factor; /* For each variable. */
    int *order;             /* Of the threads. They are dealt to the workers in turn. */
} plan;

static _Alignas(4096) unsigned char arena[WM_ARENA];
static _Alignas(LINE) uint64_t scratch[SCRATCH_LINES][8];
static _Alignas(LINE) int is_stressing, is_over;
static _Alignas(LINE) struct worker workers[MOST_CORES];
static int cores[MOST_CORES], core_count, worker_count, capacity, batches_left;
static uint64_t **frames, runs_left;
static double deadline;

static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(2);
}

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) fail("out of memory");
    return memory;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static uint32_t draw(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return *state >> 33;
}

static void shuffle(int *items, int count, uint64_t *random) {
    for (int last = count - 1; last > 0; last--) {
        int other = draw(random) % (last + 1), item = items[last];
        items[last] = items[other];
        items[other] = item;
    }
}

/* Orders all accesses, also the non-temporal ones of x86. */
static void full_fence(void) {
#ifdef __x86_64__
    __asm__ __volatile__("mfence" ::: "memory");
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}
