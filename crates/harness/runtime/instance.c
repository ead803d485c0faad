/* Setting an instance up, and counting its final state. */

static uint64_t origin(void) {
    return wm_test.word == 4 ? (uint64_t)(uintptr_t)arena - WM_FIRST : 0;
}

static uint64_t *frame(int thread, int instance) {
    return frames[thread] + (size_t)instance * (WM_FRAME_OWN + wm_test.thread[thread].words);
}

static uint64_t resolve(const struct wm_value *value, int instance) {
    if (value->kind == WM_NUMBER) return value->number;
    uint64_t real = (uintptr_t)address(value->variable, instance) + value->number;
    return value->kind == WM_POINTER ? real - origin() : real;
}

static void set_memory(int instance) {
    for (int place = 0; place < wm_test.cells; place++) {
        const struct wm_cell *cell = &wm_test.cell[place];
        uint64_t value = resolve(&cell->initial, instance);
        unsigned char *at = address(cell->variable, instance) + cell->offset;
        if (cell->size == 8) memcpy(at, &value, 8);
        else if (cell->size == 4) memcpy(at, &value, 4);
        else memcpy(at, &value, cell->size);
    }
}

static void set_frame(int thread, int instance) {
    uint64_t *words = frame(thread, instance);
    words[WM_FRAME_LAPS] = 0;
    words[WM_FRAME_ORIGIN] = origin();
    for (int word = 0; word < wm_test.thread[thread].words; word++)
        words[WM_FRAME_OWN + word] = resolve(&wm_test.thread[thread].initial[word], instance);
}

static size_t row_words(void) {
    return 2 + 2 * (size_t)wm_test.probes;
}

/* Adds the count of a row to that of its equal. */
static void add(struct histogram *seen, const uint64_t *row) {
    size_t words = row_words();
    if (2 * seen->used >= seen->size) {
        struct histogram old = *seen;
        seen->size = old.size ? 2 * old.size : 16;
        seen->rows = allocate(seen->size * words, sizeof *row);
        seen->used = 0;
        for (size_t place = 0; place < old.size; place++)
            if (old.rows[place * words]) add(seen, old.rows + place * words);
        free(old.rows);
    }
    uint64_t hash = 0;
    for (size_t word = 1; word < words; word++) hash = (hash + row[word]) * 0x9e3779b97f4a7c15u;
    for (size_t place = hash >> 32;; place++) {
        uint64_t *own = seen->rows + (place & (seen->size - 1)) * words;
        if (own[0] == 0) {
            memcpy(own, row, words * sizeof *row);
            seen->used++;
            return;
        }
        if (memcmp(own + 1, row + 1, (words - 1) * sizeof *row) == 0) {
            own[0] += row[0];
            return;
        }
    }
}

/* A pointer is told by its value. It may be just past its variable. */
static void observe(const struct wm_probe *probe, int instance, uint64_t *pair) {
    uint64_t value = 0;
    if (probe->thread >= 0) value = frame(probe->thread, instance)[WM_FRAME_OWN + probe->offset];
    else memcpy(&value, address(probe->variable, instance) + probe->offset, probe->size);
    if (wm_test.word == 4) value = (uint32_t)value;
    pair[0] = 0;
    pair[1] = value;
    if (value + origin() - (uintptr_t)arena > WM_ARENA) return;
    for (int variable = 0; variable < wm_test.variables; variable++) {
        uint64_t offset = value + origin() - (uintptr_t)address(variable, instance);
        if (offset <= (uint64_t)wm_test.variable_bytes[variable]) {
            pair[0] = variable + 1;
            pair[1] = offset;
        }
    }
}

static void count(struct histogram *seen, int instance, enum course usual, uint64_t *row) {
    uint64_t laps = 0;
    for (int thread = 0; thread < wm_test.threads; thread++)
        if (frame(thread, instance)[WM_FRAME_LAPS] > laps)
            laps = frame(thread, instance)[WM_FRAME_LAPS];
    row[0] = 1;
    row[1] = laps >= WM_LAPS ? STUCK : laps > wm_test.unroll ? FAR : usual;
    if (usual == ALONE && row[1] != ALONE) return;
    for (int probe = 0; probe < wm_test.probes; probe++)
        if (row[1] == STUCK) row[2 + 2 * probe] = row[3 + 2 * probe] = 0;
        else observe(&wm_test.probe[probe], instance, row + 2 + 2 * probe);
    add(seen, row);
}
