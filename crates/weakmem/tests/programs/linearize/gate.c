// A call may wait only if each client's order of the others can end in a state that lets it.
// linearize --spec gate.inc.c --ops 4 => ok
// linearize --spec gate.inc.c --ops 3 -- -DJAMS => livelock "begins after call 2 has returned"
#include <stdatomic.h>

enum { OPEN = 1, JAMMED = 2 };

static atomic_int state;

void open_gate(void) {
    state |= OPEN;
}

void shut_gate(void) {
#ifdef JAMS
    state |= JAMMED;
#else
    state = 0;
#endif
}

void pass(void) {
    while (state != OPEN) {}
}
