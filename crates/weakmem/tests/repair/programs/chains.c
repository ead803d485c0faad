// Operators whose extent or meaning is easy to mistake.
#include <assert.h>
#include <stdatomic.h>

#define LOAD(x) atomic_load(&(x))

struct ring { atomic_int cells[2]; } ring;
struct { _Atomic(struct ring *) ring; } queue = {&ring};
_Atomic(struct ring *) head = &ring;
int plain[2], two = 2;
_Atomic(int *) cursor = plain;
atomic_int count = 1, other, *pointer = &count;
atomic_bool is_set = 1;

int main(void) {
    queue.ring->cells[1] = 1;
    cursor[1] = head->cells[1];
    int sum = count++ * two;
    sum += (*pointer)-- * two;
    is_set++;
    assert(LOAD(count) == 1 && other == 0);
    assert(sum == 6 && plain[1] == 1 && is_set == 1);
}
