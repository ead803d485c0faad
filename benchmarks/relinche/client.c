// For GenMC: the most parallel client of a queue or a stack, with GIVERS and TAKERS threads of one call each.
// The library comes by `-include`, and GIVE_TO and TAKE_FROM name its two functions.
#include <genmc.h>
#include <pthread.h>

static void *giver(void *unused) {
    int value = 1 + (int)pthread_self();
    __VERIFIER_method_begin("give", value);
    GIVE_TO(value);
    __VERIFIER_method_end("give", 0);
    return unused;
}

static void *taker(void *unused) {
    int value = 0;
    __VERIFIER_method_begin("take", 0);
    bool has_value = TAKE_FROM(&value);
    __VERIFIER_method_end("take", has_value ? value : 0);
    return unused;
}

int main(void) {
    pthread_t thread;
    // GenMC needs a call in `main`.
    __VERIFIER_method_begin("start", 0);
    __VERIFIER_method_end("start", 0);
    for (int i = 0; i < GIVERS; i++)
        pthread_create(&thread, NULL, giver, NULL);
    for (int i = 0; i < TAKERS; i++)
        pthread_create(&thread, NULL, taker, NULL);
}
