// needs libck-dev
// check -- -I$ROOT/usr/include => ok
// check --volatile atomic -- -I$ROOT/usr/include -DCK_USE_CC_BUILTINS -DCK_MD_RMO => ok
// A writer changes a pair twice, and each of two readers must see both halves from one change.
#include "../three.h"
#include <ck_sequence.h>

static ck_sequence_t sequence;
static int left, right, notes[3];

static void work(int thread)
{
    for (int round = 1; thread == 0 && round <= 2; round++) {
        notes[round] = round;
        ck_sequence_write_begin(&sequence);
        ck_pr_store_int(&left, round);
        ck_pr_store_int(&right, round);
        ck_sequence_write_end(&sequence);
    }
    if (thread != 0) {
        unsigned version;
        int one, other;
        CK_SEQUENCE_READ(&sequence, &version) {
            one = ck_pr_load_int(&left);
            other = ck_pr_load_int(&right);
        }
        assert(one == other && notes[one] == one);
    }
}

int main(void) { run_three(); }
