// Operators on _Atomic, with no header for them.
#include "pair.h"

static struct slot { _Atomic int full[2]; _Atomic unsigned users; int datum; } slot = {.users = 2};
static struct slot *_Atomic current;
static _Atomic int count, copy;
static int last;

static void leave(_Atomic unsigned *users) {
    if (--*users == 0) last = 0;
}

static void left(void) {
    slot.datum = 1;
    current = &slot;
    slot.full[1] = 1;
    count++;
    count *= 3;
    assert(last == 0);
    leave(&slot.users);
}

static void right(void) {
    for (int i = 0; i < 1; ++count) i++;
    count += 2;
    copy = count;
    if (slot.full[1]) {
        int datum = current->datum;
        assert(datum == 1);
    }
    leave(&slot.users);
}

int main(void) {
    run_both();
    assert(slot.users == 0 && slot.full[1]);
}
