/*
 * What the core may know of a back end, and ask of it. The core calls these functions without the
 * lock. Except for the allocator's, they must leave no trace in the runtime, such as an error code.
 */
#pragma once

#include "core/base/ranges.h"
#include "core/interface/poison.h"
#include "core/interface/spaces.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct call;
struct copy;
struct launch;
struct writer;

/* Facts about a runtime that never change. The lists end with NULL, and may be left out. */
struct runtime_traits {
    /* Prefixes of the names of the runtime's libraries, whose globals are not the program's. */
    const char *const *modules;
    /* Those of them that answer a kernel's fault with abort(). */
    const char *const *aborts_in;
    /* Prefixes of the files from which a CPU that serves as the device runs its kernels. */
    const char *const *images;
    bool accepts_bad_launches; /* so even a launch that succeeds is compared with the limits */
    bool may_use_heap;         /* its device may be the CPU, whose memory comes from malloc */
    /*
     * How the names end of the functions that export a block to another process, if there are any.
     * An export hands out the start of the allocation, so no red zone may lie in front of it.
     */
    const char *ipc_export;
};

/* What a runtime says of an address. */
enum whereabouts {
    RUNTIME_UNSURE,     /* it cannot say now: never grounds for a finding */
    RUNTIME_DISOWNS_IT, /* pageable host memory, or nothing at all */
    RUNTIME_OWNS_IT,
    RUNTIME_ACCEPTS_IT, /* a GPU can use it, but it lies in no allocation of the runtime's */
};

struct location {
    struct place place;
    uintptr_t start;
    size_t size; /* 0 when the runtime does not say */
};

struct device_traits {
    bool reads_pageable; /* its kernels can use pageable host memory */
    size_t free_bytes;
    size_t granule; /* of its virtual memory, or 0 if it has none */
};

/* 0 stands for a limit that is not known. */
struct launch_limits {
    unsigned grid[3], block[3];
    unsigned threads, kernel_threads; /* in a block: on this device, and for this kernel */
    size_t shared_bytes;
    uint64_t resident_blocks;
};

/* How far a copy or a memset has come when its call returns. */
enum progress {
    COPY_QUEUED,
    COPY_STAGED,      /* its stream's earlier work is over, and its own bytes are under way */
    COPY_MAY_BE_OVER, /* the runtime may have waited, and does not promise to */
    COPY_OVER,
};

/* A back end that reports any call must have `locate`. It may leave out any of the others. */
struct runtime_queries {
    /* Fills in the location if the runtime owns the address. */
    enum whereabouts (*locate)(const struct call *call, uintptr_t address,
                               struct location *location);
    void (*describe_device)(struct call *call, int device, struct device_traits *traits);
    void (*launch_limits)(struct call *call, const struct launch *launch,
                          struct launch_limits *limits);
    /* Without it, only a copy that blocks the host in every runtime counts as over. */
    enum progress (*progress)(const struct call *call, const struct copy *copy);
    /* Whether a plain free of stream-ordered memory returns without a wait for the device. */
    bool (*frees_pooled_at_once)(void);
    /*
     * Waits for the call's stream, or for its whole device, and says whether that succeeded.
     * Without it, all work is taken to be over when its call returns.
     */
    bool (*synchronize)(struct call *call, bool whole_device);
};

/* Serves spacesan.h. These go through the hooks, as the program's own calls do. */
struct allocator {
    const struct backend *backend;
    bool (*is_usable)(bool may_start); /* by this thread, now or once it has been started */
    void *(*allocate)(enum space space, size_t size);
    void (*deallocate)(struct place place, void *address);
    bool (*copy)(void *to, struct place to_place, const void *from, struct place from_place,
                 size_t size, bool fence);
    /* Writes one line that describes the device. False past the last device. */
    bool (*describe)(int device, struct writer *out);
};

/* Memory that a device operation works on. */
struct device_span {
    uintptr_t start;
    size_t size;
    struct place place;
    uintptr_t context;
};

/*
 * The work of one launch of the scrub kernel, on a block that has just been freed and on one that
 * has rested (core/strict/recycling.c). Either may be empty. Each begins and ends at a multiple of
 * 16 bytes.
 */
struct scrub {
    uintptr_t context;
    bool in_stream;                 /* in the order of the call's stream, and not of our own */
    struct device_span zones, body; /* the body is to be poisoned, and the rest must be poison */
    struct device_span rested;      /* all of it must be poison */
    uint32_t *flag, *rested_flag;   /* raised if that is not so */
    struct range flags;             /* the pages of host memory that all flags lie in */
};

enum { OWN_EVENTS = 256 }; /* in each context */

/* Our own work on the device, mostly strict mode's. Only `await` waits for other work. */
struct device_ops {
    /* Fills the span with POISON: at once, or in the order of the call's stream. */
    bool (*poison)(struct call *call, struct device_span span, bool in_stream);
    bool (*read)(struct call *call, struct device_span span, void *into);
    /* Optional. Queues the scrub without a wait. One in a stream needs prepare_scrubs first. */
    bool (*scrub)(struct call *call, const struct scrub *scrub);
    void (*prepare_scrubs)(void);
    /* Gives back memory whose free the quarantine had delayed. */
    void (*release)(struct call *call, struct device_span span, bool is_pooled);

    /* These four are for tensors, which get no poison and no red zones without them. */
    /* Reads in the order of the call's stream, without a wait if the target is pinned. */
    bool (*fetch)(struct call *call, struct device_span span, void *into);
    bool (*pin)(struct call *call, void *pages, size_t size);
    /* Records our event of this number in the call's stream. Returns its context, or else 0. */
    uintptr_t (*record)(struct call *call, unsigned number);
    /* Has the call's stream wait for such an event, or the host if the call has no stream. */
    void (*await)(struct call *call, uintptr_t context, unsigned number);

    /*
     * Optional, for breadcrumbs. Has the call's stream write the value to host memory, in a page
     * that stays mapped. For the value 0, it only makes that page ready.
     */
    bool (*mark)(struct call *call, volatile uint32_t *where, uint32_t value);

    /* Virtual memory, for guard pages. Needed only if a device's traits give a granule. */
    uintptr_t (*reserve)(struct call *call, size_t size); /* 0 if it fails */
    bool (*map)(struct call *call, struct device_span span);
    bool (*grant)(struct call *call, struct device_span span, int device);
    void (*unmap)(struct call *call, struct device_span span);
    void (*unreserve)(struct call *call, struct device_span span);
};

/* Only the name is always needed: a framework's back end may have nothing else but `start`. */
struct backend {
    const char *name;
    void (*start)(void);              /* at the first GPU call, perhaps on several threads */
    void (*enter)(struct call *call); /* before each hook */
    /* Set only if downloads reach pinned pages that the host cannot. It runs without the lock. */
    void (*before_closing_download)(void);
    struct runtime_traits runtime;
    struct runtime_queries queries;
    const struct device_ops *device_ops; /* without them, strict mode only watches */
};

/* The linker gathers the back ends, so the list is there even before constructors have run. */
#define BACKEND_REGISTER(table)                           \
    static const struct backend *const registered_##table \
        __attribute__((used, section("spacesan_backends"))) = &(table)

extern const struct backend *const __start_spacesan_backends[] __attribute__((weak));
extern const struct backend *const __stop_spacesan_backends[] __attribute__((weak));

#define BACKENDS_FOR_EACH(each)                                         \
    for (const struct backend *const *each = __start_spacesan_backends; \
         each != __stop_spacesan_backends; each++)

/* Allocators have a list of their own, since they call hooks, which need the back ends. */
#define ALLOCATOR_REGISTER(table)                           \
    static const struct allocator *const registered_##table \
        __attribute__((used, section("spacesan_allocators"))) = &(table)

extern const struct allocator *const __start_spacesan_allocators[] __attribute__((weak));
extern const struct allocator *const __stop_spacesan_allocators[] __attribute__((weak));

#define ALLOCATORS_FOR_EACH(each)                                           \
    for (const struct allocator *const *each = __start_spacesan_allocators; \
         each != __stop_spacesan_allocators; each++)
