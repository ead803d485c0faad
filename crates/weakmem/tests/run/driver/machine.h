/* An interpreter for the PTX that `weakmem run` writes. It takes one random thread's step at a
   time, so it is sequentially consistent. It ends the process at anything that a GPU would trap on,
   at a register that is read before it is written, and at a barrier that stays shut. */

enum { MOST_CODE = 4096, MOST_NAMES = 512, BARRIERS = 16 };

enum opcode {
    PARAM, LD, ST, ATOM, MOV, CVT, ADD, SUB, MUL, MAD, DIV, AND, OR, XOR,
    SETP, SELP, BRA, NOTHING, SYNC, ARRIVE, RET,
};

static const struct { const char *start; enum opcode opcode; } OPCODES[] = {
    {"ld.param", PARAM}, {"ld.", LD}, {"st.", ST}, {"atom.", ATOM}, {"red.", ATOM}, {"mov.", MOV},
    {"cvta.", MOV}, {"cvt.u64.u32", CVT}, {"add.", ADD}, {"sub.", SUB}, {"mul.", MUL}, {"mad.lo", MAD},
    {"div.s32", DIV}, {"and.", AND}, {"or.", OR}, {"xor.", XOR}, {"setp.", SETP}, {"selp.", SELP},
    {"bra", BRA}, {"fence.", NOTHING}, {"bar.warp.sync", NOTHING}, {"barrier.sync", SYNC},
    {"barrier.arrive", ARRIVE}, {"ret", RET},
};

/* Registers, labels and parameters share one table of names. An operand is a name, a number, or their sum. */
struct operand { int name; uint64_t number; };

struct instruction {
    enum opcode opcode;
    char mnemonic[48];
    int guard, wanted, is_wide, count;
    struct operand operand[4];
};

struct module {
    struct instruction code[MOST_CODE];
    char names[MOST_NAMES][24];
    int meaning[MOST_NAMES]; /* Of a label, its place; of a parameter, its number. */
    int length, name_count, parameter_count, block_threads;
};

struct thread {
    uint64_t value[MOST_NAMES];
    char is_set[MOST_NAMES];
    int block, at, barrier, awaited;
};

static int name(struct module *module, const char *text) {
    for (int place = 1; place <= module->name_count; place++)
        if (!strcmp(module->names[place], text)) return place;
    DEMAND(module->name_count + 1 < MOST_NAMES && strlen(text) < 24);
    strcpy(module->names[++module->name_count], text);
    return module->name_count;
}

static void parse_instruction(struct module *module, char *line) {
    DEMAND(module->length < MOST_CODE);
    struct instruction *it = &module->code[module->length++];
    char *rest, *word = strtok_r(line, " ;", &rest);
    if (*word == '@') {
        it->wanted = word[1] != '!';
        it->guard = name(module, strchr(word, '%'));
        word = strtok_r(NULL, " ;", &rest);
    }
    size_t row = 0;
    while (strncmp(word, OPCODES[row].start, strlen(OPCODES[row].start)))
        DEMAND(++row < sizeof OPCODES / sizeof *OPCODES);
    it->opcode = OPCODES[row].opcode;
    it->is_wide = strstr(word, "64") || strstr(word, "wide");
    snprintf(it->mnemonic, sizeof it->mnemonic, "%s", word);
    if (!strncmp(word, "red.", 4)) it->operand[it->count++].name = name(module, "%dropped");
    while ((word = strtok_r(NULL, " ,;[]", &rest))) {
        struct operand *operand = &it->operand[it->count++];
        char *number = strchr("-0123456789", *word) ? word : strchr(word, '+');
        if (number) operand->number = strtoull(number, NULL, 0), *number = 0;
        if (*word) operand->name = name(module, word);
    }
}

static void parse(struct module *module, char *text) {
    int is_code = 0;
    char *rest, word[24];
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (strstr(line, "//")) *strstr(line, "//") = 0;
        sscanf(line, ".maxntid %d", &module->block_threads);
        for (char *at = line; !is_code && (at = strstr(at, ".param")); at++) {
            DEMAND(sscanf(at, ".param .u%*d %23[a-z]", word) == 1);
            module->meaning[name(module, word)] = module->parameter_count;
            module->parameter_count++;
        }
        line += strspn(line, " ");
        if (*line == '{' || *line == '}') is_code = *line == '{';
        else if (!is_code || !*line || *line == '.') continue;
        else if (strchr(line, ':')) *strchr(line, ':') = 0, module->meaning[name(module, line)] = module->length;
        else parse_instruction(module, line);
    }
}

static uint64_t get(const struct thread *thread, struct operand operand) {
    DEMAND(!operand.name || thread->is_set[operand.name]);
    return thread->value[operand.name] + operand.number;
}

static void set(struct thread *thread, int place, uint64_t value) {
    thread->value[place] = value;
    thread->is_set[place] = 1;
}

static int compare(const char *mnemonic, uint32_t left, uint32_t right) {
    int64_t difference = mnemonic[8] == 's' ? (int64_t)(int32_t)left - (int32_t)right : (int64_t)left - right;
    const char *holding = difference < 0 ? "ne lt le" : difference > 0 ? "ne gt ge" : "eq le ge";
    return strstr(holding, (char[]){mnemonic[5], mnemonic[6], 0}) != NULL;
}

static uint32_t updated(const char *mnemonic, uint32_t old, uint32_t operand, uint32_t second) {
    if (strstr(mnemonic, ".cas.")) return old == operand ? second : old;
    if (strstr(mnemonic, ".add.")) return old + operand;
    if (strstr(mnemonic, ".and.")) return old & operand;
    if (strstr(mnemonic, ".or.")) return old | operand;
    if (strstr(mnemonic, ".xor.")) return old ^ operand;
    DEMAND(strstr(mnemonic, ".exch."));
    return operand;
}

/* Says whether the thread goes on. `arrived` counts the lanes at each barrier of its block. */
static int step(const struct module *module, struct thread *thread, void **parameters, int *arrived) {
    const struct instruction *it = &module->code[thread->at++];
    if (it->guard && (int)get(thread, (struct operand){it->guard, 0}) != it->wanted) return 1;
#define AT(place) get(thread, it->operand[place])
#define WORD(place) (*(uint32_t *)device_memory(AT(place), 4))
    uint64_t result = 0;
    switch (it->opcode) {
    case PARAM: memcpy(&result, parameters[module->meaning[it->operand[1].name]], it->is_wide ? 8 : 4); break;
    case LD: result = WORD(1); break;
    case ST: WORD(0) = AT(1); return 1;
    case ATOM: result = WORD(1), WORD(1) = updated(it->mnemonic, result, AT(2), AT(3)); break;
    case MOV: case CVT: result = AT(1); break;
    case ADD: result = AT(1) + AT(2); break;
    case SUB: result = AT(1) - AT(2); break;
    case MUL: result = AT(1) * AT(2); break;
    case MAD: result = AT(1) * AT(2) + AT(3); break;
    case DIV: result = AT(2) ? (int64_t)(int32_t)AT(1) / (int32_t)AT(2) : -1; break;
    case AND: result = AT(1) & AT(2); break;
    case OR: result = AT(1) | AT(2); break;
    case XOR: result = AT(1) ^ AT(2); break;
    case SETP: result = compare(it->mnemonic, AT(1), AT(2)); break;
    case SELP: result = AT(3) ? AT(1) : AT(2); break;
    case BRA: thread->at = module->meaning[it->operand[0].name]; return 1;
    case NOTHING: return 1;
    case SYNC: case ARRIVE:
        DEMAND(AT(0) < BARRIERS && AT(1) % 32 == 0 && ++arrived[AT(0)] <= (int)AT(1));
        if (it->opcode == SYNC) thread->barrier = AT(0), thread->awaited = AT(1);
        return 1;
    case RET: return 0;
    }
    set(thread, it->operand[0].name, it->is_wide ? result : (uint32_t)result);
    return 1;
}

/* Runs `count` blocks, from `first` on, together to their end. */
static void run_blocks(struct module *module, int first, int count, void **parameters) {
    int live = count * module->block_threads, block = name(module, "%ctaid.x"), lane = name(module, "%tid.x");
    struct thread *all = calloc(live, sizeof *all), **threads = calloc(live, sizeof *threads);
    int (*arrived)[BARRIERS] = calloc(count, sizeof *arrived);
    for (int number = 0; number < live; number++) {
        threads[number] = &all[number];
        all[number].block = number / module->block_threads;
        set(&all[number], block, first + all[number].block);
        set(&all[number], lane, number % module->block_threads);
    }
    for (long idle = 0; live; idle++) {
        DEMAND(idle < 1000000 && "a barrier stays shut");
        int place = rand() % live;
        struct thread *thread = threads[place];
        int *own = arrived[thread->block];
        for (int steps = rand() % 64; steps && own[thread->barrier] >= thread->awaited; steps--) {
            idle = 0;
            if (step(module, thread, parameters, own)) continue;
            threads[place] = threads[--live];
            break;
        }
    }
    free(all), free(threads), free(arrived);
}
