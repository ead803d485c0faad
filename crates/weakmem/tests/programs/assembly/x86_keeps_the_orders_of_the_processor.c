// check -- -DBETWEEN=PAUSE => assertion
// check --model tso -- -DBETWEEN=PAUSE => assertion
// check --model tso -- -DBETWEEN=UNLOCKED => assertion
// check --model sc -- -DBETWEEN=PAUSE => ok 3
// check -- -DBETWEEN=LOCKED => ok 3
// check --model tso -- -DBETWEEN=LOCKED => ok 3
// check -- -DBETWEEN=FAILING => ok 3
// check --model tso -- -DBETWEEN=FAILING => ok 3
// check --model imm -- -DBETWEEN=LOCKED => ok
// check --engine stateful -- -DBETWEEN=UNLOCKED => assertion
// check --engine stateful -- -DBETWEEN=FAILING => ok
// Store buffering, with an instruction on another word between each store and its load.
#include "../test.h"

#define PAUSE "pause"
#define UNLOCKED "incl %[own]"
#define LOCKED "lock incl %[own]"
#define FAILING "movl $7, %%eax; lock cmpxchgl %%eax, %[own]"

int flags[2], words[2], seen[2];

void run(int side)
{
    __asm__ volatile("movl $1, %[mine];" BETWEEN "; movl %[theirs], %[seen]"
                     : [mine] "=m"(flags[side]), [own] "+m"(words[side]), [seen] "=r"(seen[side])
                     : [theirs] "m"(flags[!side])
                     : "eax", "memory");
}

THREAD(left) { run(0); }
THREAD(right) { run(1); }

int main(void) { RUN(left, right); assert(seen[0] || seen[1]); }
