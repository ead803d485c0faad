#include <stdbool.h>

void __VERIFIER_assume(int);

static bool is_open;

void open_gate(void) {
    is_open = true;
}

void shut_gate(void) {
    is_open = false;
}

void pass(void) {
    __VERIFIER_assume(is_open);
}
