/* A stand-in for NVIDIA's driver. It ends the process at a call that breaks the API's rules, and at
   exit if anything is still held. Kernels run in machine.h.

   MOCK_DEVICES, MOCK_MAJOR, MOCK_MULTIPROCESSORS   what it reports (1, 9, 2)
   MOCK_RESIDENT   how many blocks really run together, whatever it reports (all)
   MOCK_FAIL       a function that fails */

#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEMAND(rule) ((rule) ? (void)0 : (fprintf(stderr, "mock driver: broken: %s\n", #rule), abort()))
#define MAY_FAIL if (getenv("MOCK_FAIL") && !strcmp(getenv("MOCK_FAIL"), __func__)) return UNKNOWN
#define IN_CONTEXT DEMAND(retained && current == &retained)

enum { NO_DEVICE = 100, UNKNOWN = 999, DEVICE = 7, BLOCKS_EACH = 2, BUFFERS = 4 };

static int is_initialised, retained, modules, is_running;
static _Thread_local void *current;
static struct { char *bytes; size_t size; } buffers[BUFFERS];

/* Device addresses are not the host's. Adding to one carries into the upper half. */
static uint64_t start_of(int buffer) {
    return ((uint64_t)(buffer + 1) << 40) - 512;
}

static void *device_memory(uint64_t address, size_t size) {
    DEMAND(address % 4 == 0);
    for (int it = 0; it < BUFFERS; it++)
        if (address >= start_of(it) && address - start_of(it) + size <= buffers[it].size)
            return buffers[it].bytes + (address - start_of(it));
    DEMAND(!"an address is in no buffer");
    return NULL;
}

#include "machine.h"

static int setting(const char *name, int otherwise) {
    return getenv(name) ? atoi(getenv(name)) : otherwise;
}

__attribute__((destructor)) static void at_exit(void) {
    DEMAND(!retained && !modules);
}

int cuInit(unsigned flags) {
    DEMAND(flags == 0);
    is_initialised = setting("MOCK_DEVICES", 1);
    return is_initialised ? 0 : NO_DEVICE;
}

int cuGetErrorName(int error, const char **text) {
    *text = error == NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_UNKNOWN";
    return 0;
}

int cuDeviceGetCount(int *count) {
    DEMAND(is_initialised);
    *count = is_initialised;
    return 0;
}

int cuDeviceGet(int *device, int ordinal) {
    DEMAND(0 <= ordinal && ordinal < is_initialised);
    *device = DEVICE;
    return 0;
}

int cuDeviceGetName(char *text, int size, int device) {
    DEMAND(device == DEVICE);
    snprintf(text, size, "Mock GPU");
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    DEMAND(device == DEVICE && (attribute == 16 || attribute == 75));
    *value = attribute == 16 ? setting("MOCK_MULTIPROCESSORS", 2) : setting("MOCK_MAJOR", 9);
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    DEMAND(device == DEVICE);
    MAY_FAIL;
    retained++;
    *context = &retained;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    DEMAND(device == DEVICE && retained-- > 0 && !modules);
    for (int it = 0; it < BUFFERS; it++) DEMAND(!buffers[it].size);
    return 0;
}

int cuCtxSetCurrent(void *context) {
    current = context;
    IN_CONTEXT;
    return 0;
}

int cuModuleLoadDataEx(struct module **module, const char *image, unsigned count, int *options, void **values) {
    IN_CONTEXT;
    DEMAND(count == 2 && options[0] == 5 && options[1] == 6);
    snprintf(values[0], (size_t)values[1], "the assembler's log");
    MAY_FAIL;
    char *text = strdup(image);
    parse(*module = calloc(1, sizeof **module), text);
    free(text);
    modules++;
    return 0;
}

int cuModuleGetFunction(void **function, struct module *module, const char *entry) {
    IN_CONTEXT;
    DEMAND(modules && !strcmp(entry, "weakmem"));
    MAY_FAIL;
    *function = module + 1;
    return 0;
}

int cuModuleUnload(struct module *module) {
    IN_CONTEXT;
    DEMAND(modules-- > 0 && !is_running);
    free(module);
    return 0;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, struct module *function, int threads, size_t shared) {
    IN_CONTEXT;
    DEMAND(threads == function[-1].block_threads && shared == 0);
    *blocks = BLOCKS_EACH;
    return 0;
}

/* New memory is not zero. */
int cuMemAlloc_v2(uint64_t *address, size_t size) {
    IN_CONTEXT;
    MAY_FAIL;
    int it = 0;
    while (buffers[it].size) DEMAND(++it < BUFFERS);
    buffers[it].bytes = malloc(buffers[it].size = size);
    memset(buffers[it].bytes, 0xa5, size < 1 << 20 ? size : 1 << 20);
    *address = start_of(it);
    return 0;
}

int cuMemFree_v2(uint64_t address) {
    IN_CONTEXT;
    int it = address >> 40;
    DEMAND(it < BUFFERS && address == start_of(it) && buffers[it].size && !is_running);
    free(buffers[it].bytes);
    buffers[it].size = 0;
    return 0;
}

int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t size) {
    IN_CONTEXT;
    DEMAND(!is_running);
    memcpy(device_memory(to, size), from, size);
    return 0;
}

int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) {
    IN_CONTEXT;
    DEMAND(!is_running);
    MAY_FAIL;
    memcpy(to, device_memory(from, size), size);
    return 0;
}

int cuLaunchKernel(struct module *function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **parameters, void **extra) {
    IN_CONTEXT;
    struct module *module = function - 1;
    DEMAND(modules && blocks > 0 && (int)threads == module->block_threads && threads <= 1024);
    DEMAND(grid_y * grid_z * block_y * block_z == 1 && !shared && !stream && !extra);
    MAY_FAIL;
    int together = setting("MOCK_RESIDENT", blocks);
    for (int first = 0, left = blocks; left > 0; first += together, left -= together)
        run_blocks(module, first, left < together ? left : together, parameters);
    is_running = 1;
    return 0;
}

int cuCtxSynchronize(void) {
    IN_CONTEXT;
    is_running = 0;
    MAY_FAIL;
    return 0;
}
