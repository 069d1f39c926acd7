/* NVTX's memory extension, through which a pool describes what it hands out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* nvtxExtModuleInfo_t */
struct nvtx_extension {
    uint16_t version, size, module, compatibility;
    size_t segment_count;
    struct {
        size_t id, slot_count;
        void **slots;
    } * segments;
};

/* Fills in the extension's functions, and says whether it is the one for memory. */
bool nvtx_heaps_attach(struct nvtx_extension *extension);
