/* Where threads and variables go. */

static void find_cores(void) {
#ifdef __linux__
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        for (int core = 0; core < CPU_SETSIZE && core_count < MOST_CORES; core++)
            if (CPU_ISSET(core, &set)) cores[core_count++] = core;
#endif
    if (core_count) return;
    /* With no way to ask, each thread gets a worker, and the system places them. */
    while (core_count < wm_test.threads) cores[core_count++] = -1;
}

static void pin(int core) {
#ifdef __linux__
    if (core < 0) return;
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(core, &set);
    sched_setaffinity(0, sizeof set, &set); /* If it fails, fewer weak outcomes show. */
#else
    (void)core;
#endif
}

/* A barrier. All workers call it equally often. On a busy machine one that sleeps is soon run again,
   while one that yields tends to come back just when its partner has lost its core. */
static void meet(struct worker *self) {
    uint64_t step = self->step + 1;
    __atomic_store_n(&self->step, step, __ATOMIC_RELEASE);
    for (int other = 0; other < worker_count; other++)
        for (uint64_t spins = 0; __atomic_load_n(&workers[other].step, __ATOMIC_ACQUIRE) < step;)
            if (++spins > PATIENCE) nanosleep(&(struct timespec){0, 20000}, NULL);
}

/* Different for each variable and instance: a factor is odd, and the capacity a power of two. */
static unsigned char *address(int variable, int instance) {
    size_t slot = instance * plan.factor[variable] & (capacity - 1);
    return arena + plan.start[variable] + slot * plan.stride;
}

static size_t widest_stride(void) {
    return wm_test.pitch > 256 ? wm_test.pitch : 256;
}

/* Either the variables of an instance are neighbours, or each variable has a region. */
static void place(uint64_t *random) {
    int variables = wm_test.variables, are_neighbours = draw(random) % 8 == 0;
    size_t pitch = wm_test.pitch, gap = (size_t)16 << draw(random) % 5;
    size_t factor = draw(random) | 1, turn = draw(random);
    plan.stride = are_neighbours ? pitch * variables : gap > pitch ? gap : pitch;
    for (int variable = 0; variable < variables; variable++) {
        size_t rank = (variable + turn) % variables;
        plan.start[variable] = rank * (are_neighbours ? pitch : capacity * plan.stride);
        plan.factor[variable] = are_neighbours ? factor : draw(random) | 1;
    }
}

static void make_plan(uint64_t *random) {
    static const int periods[] = {1, 1, 1, 2, 4, 16, 64, 1};
    plan.instances = runs_left < (uint64_t)capacity ? (int)runs_left : capacity;
    if (batches_left-- == 0) plan.instances = 0;
    runs_left -= plan.instances;
    if (deadline && now() > deadline) runs_left = 0;
    plan.period = periods[draw(random) % 8];
    plan.jitter = (1 << draw(random) % 9) - 1;
    plan.stores = draw(random) % 4 ? 0 : 3;
    plan.touches = draw(random) % 2;
    plan.is_stressed = draw(random) % 2;
    __atomic_store_n(&is_stressing, plan.is_stressed, __ATOMIC_RELAXED);
    place(random);
    shuffle(plan.order, wm_test.threads, random);
}
