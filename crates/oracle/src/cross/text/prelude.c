/* `main` runs the program that the checker chooses, which is the first unless it is told otherwise. */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

uint64_t __weakmem_chosen_test(void);

atomic_uint x, y, z, w;
unsigned d;

struct program {
  unsigned threads, observed;
  void *(*thread[4])(void *);
};
extern const struct program programs[];
extern const uint64_t outcomes[];

static atomic_uint *const atomics[] = {&x, &y, &z, &w};

static uint64_t final(unsigned location) {
  return location == 4 ? d : atomic_load_explicit(atomics[location], memory_order_relaxed);
}

/* For `check`: each thread's result is its part of the outcome. Nothing in the program looks at one. */
static void run(const struct program *program) {
  pthread_t threads[4];
  for (unsigned t = 0; t < program->threads; t++) pthread_create(&threads[t], 0, program->thread[t], 0);
  for (unsigned t = 0; t < program->threads; t++) pthread_join(threads[t], 0);
  uint64_t part = 0;
  for (unsigned location = 0, bits = 0; location < 5; location++)
    if (program->observed >> location & 1) part |= final(location) << bits, bits += 4;
  pthread_exit((void *)part);
}

static unsigned parts[4];

static void *report(void *thread) {
  const struct program *program = &programs[__weakmem_chosen_test() & 0xffff];
  parts[(uintptr_t)thread] = (uintptr_t)program->thread[(uintptr_t)thread](0) & 0xfff;
  return 0;
}

static int has_start(const uint64_t *list, unsigned count, uint64_t start, unsigned bits) {
  for (unsigned i = 0; i < count; i++)
    if ((list[i] ^ start) << (64 - bits) == 0) return 1;
  return 0;
}

/* For `prove`: whether the outcome is in a list. It stops at the first value that says no. */
static int is_listed(const struct program *program, const uint64_t *list, unsigned count) {
  pthread_t threads[4];
  for (uintptr_t t = 0; t < program->threads; t++) pthread_create(&threads[t], 0, report, (void *)t);
  for (unsigned t = 0; t < program->threads; t++) pthread_join(threads[t], 0);
  uint64_t outcome = 0;
  for (unsigned location = 0, bits = 0; location < 5; location++)
    if (program->observed >> location & 1) {
      outcome |= final(location) << bits, bits += 4;
      if (!has_start(list, count, outcome, bits)) return 0;
    }
  for (unsigned t = 0; has_start(list, count, outcome, 16 + 12 * t); t++) {
    if (t == program->threads) return 1;
    outcome |= (uint64_t)parts[t] << (16 + 12 * t);
  }
  return 0;
}

int main(void) {
  uint64_t choice = __weakmem_chosen_test();
  const struct program *program = &programs[choice & 0xffff];
  unsigned claim = choice >> 16 & 3, count = choice >> 18 & 0x3fff;
  if (claim == 0) run(program);
  assert(is_listed(program, &outcomes[choice >> 32], count) == (claim == 1));
}

