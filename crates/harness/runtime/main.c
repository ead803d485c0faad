/* Runs wm_test many times, and prints how often each final state came up.

   Usage: PROGRAM [RUNS [MILLISECONDS [SEED]]]. It stops at the first of the two limits.

   Instances run in batches. Each instance has memory of its own, which is set before the batch and
   read after it, with a barrier between the phases. So nothing that happens inside a batch, where
   the workers keep step only loosely, can change what is counted. Each batch draws a new plan. */

/* Puts some lines of an instance in this core's cache, so that some accesses hit and some miss. */
static void touch(int instance, uint64_t *random) {
    uint32_t bits = draw(random);
    for (int variable = 0; variable < wm_test.variables && bits; variable++, bits >>= 2)
        if ((bits & 3) == 3) __builtin_prefetch(address(variable, instance), 1);
        else if (bits & 3) __builtin_prefetch(address(variable, instance), 0);
}

/* A worker with several threads runs one after another. The fence makes that a switch of context:
   without it, the second could read the first's stores before other cores see them. */
static void run_batch(struct worker *self) {
    for (int instance = 0; instance < plan.instances; instance++) {
        if (plan.touches) touch(instance, &self->random);
        if ((instance & (plan.period - 1)) == 0) {
            meet(self);
            for (int spins = draw(&self->random) & plan.jitter; spins; spins--)
                __asm__ __volatile__("");
        }
        for (int stores = draw(&self->random) & plan.stores; stores; stores--)
            __atomic_store_n(scratch[draw(&self->random) % 16 * 2], stores, __ATOMIC_RELAXED);
        for (int turn = self->number; turn < wm_test.threads; turn += worker_count) {
            if (turn != self->number) full_fence();
            wm_test.thread[plan.order[turn]].run(frame(plan.order[turn], instance));
        }
    }
}

static void *work(void *argument) {
    struct worker *self = argument;
    uint64_t *row = allocate(row_words(), sizeof *row);
    pin(self->core);
    for (;;) {
        if (self->number == 0) make_plan(&self->random);
        meet(self);
        int instances = plan.instances;
        if (instances == 0) break;
        int first = instances * self->number / worker_count;
        int end = instances * (self->number + 1) / worker_count;
        for (int instance = first; instance < end; instance++) set_memory(instance);
        for (int turn = self->number; turn < wm_test.threads; turn += worker_count)
            for (int instance = 0; instance < instances; instance++)
                set_frame(plan.order[turn], instance);
        full_fence();
        meet(self);
        run_batch(self);
        full_fence();
        meet(self);
        for (int instance = first; instance < end; instance++)
            count(&self->seen, instance, NEAR, row);
        meet(self);
    }
    free(row);
    return NULL;
}

/* On a core that the test does not need: traffic that delays the test's own. */
static void *stress(void *argument) {
    struct worker *self = argument;
    pin(self->core);
    while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED)) {
        if (!__atomic_load_n(&is_stressing, __ATOMIC_RELAXED)) continue;
        uint32_t bits = draw(&self->random);
        uint64_t *line = scratch[(bits >> 2) % (bits & 2 ? SCRATCH_LINES : 32)];
        if (bits & 1) __atomic_store_n(line, bits, __ATOMIC_RELAXED);
        else (void)__atomic_load_n((volatile uint64_t *)line, __ATOMIC_RELAXED);
    }
    return NULL;
}

static void run_on_new_cores(uint64_t *random) {
    int spare = worker_count > 1 ? core_count - worker_count : 0;
    int all = worker_count + (spare < MOST_STRESSERS ? spare : MOST_STRESSERS);
    shuffle(cores, core_count, random);
    batches_left = BATCHES;
    is_over = 0;
    for (int number = 0; number < all; number++) {
        struct worker *worker = &workers[number];
        worker->number = number;
        worker->core = cores[number];
        worker->random = (uint64_t)draw(random) << 32 | draw(random);
        if (pthread_create(&worker->handle, NULL, number < worker_count ? work : stress, worker))
            fail("cannot start a thread");
    }
    for (int number = 0; number < all; number++) {
        if (number == worker_count) __atomic_store_n(&is_over, 1, __ATOMIC_RELAXED);
        pthread_join(workers[number].handle, NULL);
    }
}

/* The threads one after another, in some orders. No ordering of memory plays a part in these
   states, so they show whether the model and the machine agree on what instructions compute. */
static void run_alone(uint64_t *random) {
    uint64_t *row = allocate(row_words(), sizeof *row);
    for (int round = 0; round < 64; round++) {
        place(random);
        shuffle(plan.order, wm_test.threads, random);
        set_memory(0);
        for (int turn = 0; turn < wm_test.threads; turn++) {
            set_frame(plan.order[turn], 0);
            wm_test.thread[plan.order[turn]].run(frame(plan.order[turn], 0));
            full_fence();
        }
        count(&workers[0].seen, 0, ALONE, row);
    }
    free(row);
}

static void print(void) {
    struct histogram all = {0};
    for (int number = 0; number < worker_count; number++)
        for (size_t place = 0; place < workers[number].seen.size; place++)
            if (workers[number].seen.rows[place * row_words()])
                add(&all, workers[number].seen.rows + place * row_words());
    printf("weakmem-harness %s cores %d\n", wm_test.fingerprint, worker_count);
    for (size_t place = 0; place < all.size; place++) {
        const uint64_t *row = all.rows + place * row_words();
        if (!row[0]) continue;
        printf("%" PRIu64 " %s", row[0], COURSES[row[1]]);
        for (int probe = 0; probe < wm_test.probes; probe++) {
            printf(" %s=", wm_test.probe[probe].name);
            if (row[2 + 2 * probe]) printf("&%" PRIu64 "+", row[2 + 2 * probe] - 1);
            printf("%" PRIu64, row[3 + 2 * probe]);
        }
        printf("\n");
    }
    printf("end\n");
    free(all.rows);
}

static uint64_t argument(int count, char **words, int place, uint64_t otherwise) {
    if (place >= count) return otherwise;
    char *end;
    uint64_t number = strtoull(words[place], &end, 10);
    if (count > 4 || *end || *words[place] < '0' || *words[place] > '9')
        fail("the arguments are [RUNS [MILLISECONDS [SEED]]]");
    return number;
}

int main(int count, char **words) {
    uint64_t milliseconds = argument(count, words, 2, 0);
    uint64_t random = argument(count, words, 3, (uint64_t)(now() * 1e6));
    runs_left = argument(count, words, 1, 1000000);
    find_cores();
    worker_count = wm_test.threads < core_count ? wm_test.threads : core_count;
    capacity = MOST_INSTANCES;
    while (capacity * widest_stride() * wm_test.variables > WM_ARENA) capacity /= 2;
    plan.start = allocate(wm_test.variables, sizeof *plan.start);
    plan.factor = allocate(wm_test.variables, sizeof *plan.factor);
    plan.order = allocate(wm_test.threads, sizeof *plan.order);
    frames = allocate(wm_test.threads, sizeof *frames);
    for (int thread = 0; thread < wm_test.threads; thread++) {
        size_t words = WM_FRAME_OWN + wm_test.thread[thread].words;
        plan.order[thread] = thread;
        frames[thread] = allocate(capacity * words + LINE, sizeof **frames);
    }
    run_alone(&random);
    deadline = milliseconds ? now() + milliseconds / 1e3 : 0;
    while (runs_left) run_on_new_cores(&random);
    print();
    return fflush(stdout) ? 2 : 0;
}
