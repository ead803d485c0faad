// check -- -DREAD_PLAINLY => assertion
// check -- -DNESTED_ADDITIONS => assertion
// check -- -DNESTED_REPLACEMENTS => assertion
// check -- -DLOCK_BROKEN => assertion
// check -- -DONE_SECTION => ok "Reduced by: reversals"
// In each, the error shows only after the loop has ended.
#include "../test.h"

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
atomic_int word, inner_done, done, other_word, other_done;
int table[100];
bool is_wrong, has_stored;

static bool replace(int from, int to) { return atomic_compare_exchange_strong(&word, &from, to); }

THREAD(looper)
{
#ifdef LOCK_BROKEN
    if (!replace(2, 0))
        return;
#endif
    while (!done) {
#if defined READ_PLAINLY || defined ONE_SECTION
        pthread_mutex_lock(&mutex);
        word++;
#ifdef READ_PLAINLY
        pthread_mutex_unlock(&mutex);
        pthread_mutex_lock(&mutex);
#endif
        word--;
        pthread_mutex_unlock(&mutex);
#elif defined NESTED_ADDITIONS
        word++;
        while (!inner_done)
            word++, word--;
        word--;
#elif defined NESTED_REPLACEMENTS
        replace(0, 1);
        while (!inner_done)
            replace(1, 2), replace(2, 1);
        replace(1, 0);
#else
        if (replace(0, 1))
            word = 0;
#endif
    }
}

THREAD(rival)
{
#if defined READ_PLAINLY || defined ONE_SECTION
    pthread_mutex_lock(&mutex);
    is_wrong = *(int *)&word;
    pthread_mutex_unlock(&mutex);
#elif defined LOCK_BROKEN
    has_stored = replace(0, 2);
    if (has_stored)
        word = 5;
#else
    is_wrong = word == 2;
    inner_done = 1;
#endif
    done = 1;
}

THREAD(harmless_looper)
{
    while (!other_done)
        other_word++, other_word--;
}

THREAD(ender) { other_done = 1; }

int main(void)
{
    // This keeps a search with small bounds from getting anywhere.
    for (int i = 0; i < 100; i++)
        table[i] = i;
    RUN(looper, rival);
#ifdef LOCK_BROKEN
    assert(!has_stored || word == 5);
#else
    assert(!is_wrong);
#endif
    // This meets the default bound before the search comes to the error.
    RUN(harmless_looper, ender);
}
