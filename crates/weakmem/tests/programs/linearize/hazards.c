// A hazard pointer guards nothing once the retire happens before it, and a client can make it so.
// linearize --spec register --ops 3 => ok "one thread may make two calls"
// linearize --spec register --ops 2 -- -DPEEKS => use-after-free
#include <genmc.h>
#include <stdatomic.h>
#include <stdlib.h>

static int *_Atomic cell, *oldest;

void init(void) {
    cell = oldest = calloc(1, sizeof(int));
}

void store(int value) {
    int *fresh = malloc(sizeof(int));
    *fresh = value;
    __VERIFIER_hp_retire(atomic_exchange(&cell, fresh));
}

int load(void) {
    __VERIFIER_hp_t *hazard = __VERIFIER_hp_alloc();
    int base = 0;
#ifdef PEEKS
    __VERIFIER_hazptr_protect(hazard, oldest);
    base = *oldest;
#endif
    int value = base + *(int *)__VERIFIER_hp_protect(hazard, &cell);
    __VERIFIER_hp_free(hazard);
    return value;
}
