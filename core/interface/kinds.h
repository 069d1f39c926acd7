/* The kinds of finding and their reasons, which the library and the command share. */
#pragma once

#include "core/interface/allocation_kinds.h"
#include "core/interface/backend.h"

enum finding_class {
    CLASS_DEFECT,   /* something went wrong at one place; occurrences are counted */
    CLASS_LEFTOVER, /* something was never given back; bytes add up */
    CLASS_ADVICE,   /* something was legal but wasteful; bytes and time add up */
};

/* enumerator, its name in reports and suppressions, class */
#define FINDING_KINDS(X)                                          \
    X(LEAK, "leak", CLASS_LEFTOVER)                               \
    X(HELD_AT_EXIT, "held-at-exit", CLASS_LEFTOVER)               \
    X(RESOURCE_LEAK, "resource-leak", CLASS_LEFTOVER)             \
    X(OUT_OF_MEMORY, "out-of-memory", CLASS_DEFECT)               \
    X(DOUBLE_FREE, "double-free", CLASS_DEFECT)                   \
    X(INVALID_FREE, "invalid-free", CLASS_DEFECT)                 \
    X(MISMATCHED_FREE, "mismatched-free", CLASS_DEFECT)           \
    X(USE_AFTER_FREE, "use-after-free", CLASS_DEFECT)             \
    X(OUT_OF_BOUNDS, "out-of-bounds", CLASS_DEFECT)               \
    X(COPY_DIRECTION, "copy-direction", CLASS_DEFECT)             \
    X(HOST_ACCESSED_DEVICE, "host-accessed-device", CLASS_DEFECT) \
    X(DEVICE_ACCESSED_HOST, "device-accessed-host", CLASS_DEFECT) \
    X(WRONG_DEVICE, "wrong-device", CLASS_DEFECT)                 \
    X(UNINITIALIZED_READ, "uninitialized-read", CLASS_DEFECT)     \
    X(STREAM_RACE, "stream-race", CLASS_DEFECT)                   \
    X(STALE_DATA, "stale-data", CLASS_DEFECT)                     \
    X(KERNEL_RACE, "kernel-race", CLASS_DEFECT)                   \
    X(INVALID_LAUNCH, "invalid-launch", CLASS_DEFECT)             \
    X(KERNEL_FAULT, "kernel-fault", CLASS_DEFECT)                 \
    X(CRASH, "crash", CLASS_DEFECT)                               \
    X(DUPLICATE_COPY, "duplicate-copy", CLASS_ADVICE)             \
    X(ROUND_TRIP, "round-trip", CLASS_ADVICE)                     \
    X(UNUSED_COPY, "unused-copy", CLASS_ADVICE)                   \
    X(UNUSED_ALLOCATION, "unused-allocation", CLASS_ADVICE)       \
    X(ALLOCATION_CHURN, "allocation-churn", CLASS_ADVICE)         \
    X(SMALL_COPIES, "small-copies", CLASS_ADVICE)                 \
    X(PAGEABLE_ASYNC_COPY, "pageable-async-copy", CLASS_ADVICE)   \
    X(SYNC_IN_LOOP, "sync-in-loop", CLASS_ADVICE)                 \
    X(GROWTH, "growth", CLASS_ADVICE)                             \
    X(UNMET_EXPECTATION, "unmet-expectation", CLASS_DEFECT)

/*
 * A reason is one way in which a kind comes about. Each row needs a wording in
 * reports/wording/templates.h, or the build fails.
 *
 * kind, enumerator, its name in reports, the severity that the library gives it
 */
#define FINDING_REASONS(X)                                        \
    X(LEAK, EXIT, "exit", ERROR)                                  \
    X(LEAK, RESET, "reset", ERROR)                                \
    X(LEAK, FAILED_FREE, "failed-free", ERROR)                    \
    X(LEAK, MAPPING, "mapping", ERROR)                            \
    X(LEAK, POOL, "pool", ERROR)                                  \
    X(LEAK, FINALIZE, "finalize", ERROR)                          \
    X(LEAK, CHECKPOINT, "checkpoint", ERROR)                      \
    X(HELD_AT_EXIT, INTERNAL, "internal", NOTE)                   \
    X(HELD_AT_EXIT, GLOBAL, "global", NOTE)                       \
    X(HELD_AT_EXIT, THREAD, "thread", NOTE)                       \
    X(HELD_AT_EXIT, CONSTRUCT, "construct", NOTE)                 \
    X(HELD_AT_EXIT, LIBRARY, "library", NOTE)                     \
    X(HELD_AT_EXIT, OWNER, "owner", NOTE)                         \
    X(HELD_AT_EXIT, KILLED, "killed", NOTE)                       \
    X(HELD_AT_EXIT, FAULT, "fault", NOTE)                         \
    X(HELD_AT_EXIT, MALLOC, "malloc", NOTE)                       \
    X(HELD_AT_EXIT, UNCHECKED, "unchecked", NOTE)                 \
    X(RESOURCE_LEAK, EXIT, "exit", NOTE)                          \
    X(RESOURCE_LEAK, RESET, "reset", NOTE)                        \
    X(OUT_OF_MEMORY, REQUEST, "request", WARNING)                 \
    X(OUT_OF_MEMORY, POOL, "pool", WARNING)                       \
    X(DOUBLE_FREE, AGAIN, "again", ERROR)                         \
    X(INVALID_FREE, INTERIOR, "interior", ERROR)                  \
    X(INVALID_FREE, UNKNOWN, "unknown", ERROR)                    \
    X(INVALID_FREE, RESET, "reset", ERROR)                        \
    X(INVALID_FREE, GLOBAL, "global", ERROR)                      \
    X(MISMATCHED_FREE, CALL, "call", ERROR)                       \
    X(MISMATCHED_FREE, DEVICE, "device", ERROR)                   \
    X(USE_AFTER_FREE, COPY, "copy", ERROR)                        \
    X(USE_AFTER_FREE, MESSAGE, "message", ERROR)                  \
    X(USE_AFTER_FREE, HOST, "host", ERROR)                        \
    X(USE_AFTER_FREE, VERIFIED, "verified", ERROR)                \
    X(USE_AFTER_FREE, ARGUMENT, "argument", SUSPECT)              \
    X(USE_AFTER_FREE, GRAPH, "graph", ERROR)                      \
    X(USE_AFTER_FREE, GRAPH_ARGUMENT, "graph-argument", SUSPECT)  \
    X(USE_AFTER_FREE, FAULT, "fault", ERROR)                      \
    X(USE_AFTER_FREE, CHANGED, "changed", ERROR)                  \
    X(USE_AFTER_FREE, CHANGED_UNSEEN, "changed-unseen", ERROR)    \
    X(USE_AFTER_FREE, INSIDE, "inside", ERROR)                    \
    X(OUT_OF_BOUNDS, OVERRUN, "overrun", ERROR)                   \
    X(OUT_OF_BOUNDS, UNDERRUN, "underrun", ERROR)                 \
    X(OUT_OF_BOUNDS, UNRECORDED, "unrecorded", ERROR)             \
    X(OUT_OF_BOUNDS, WILD, "wild", ERROR)                         \
    X(OUT_OF_BOUNDS, ARRAY, "array", ERROR)                       \
    X(OUT_OF_BOUNDS, SECTION, "section", ERROR)                   \
    X(OUT_OF_BOUNDS, CHANGED, "changed", ERROR)                   \
    X(OUT_OF_BOUNDS, CHANGED_UNSEEN, "changed-unseen", ERROR)     \
    X(OUT_OF_BOUNDS, INSIDE, "inside", ERROR)                     \
    X(OUT_OF_BOUNDS, INSIDE_ARRAY, "inside-array", ERROR)         \
    X(OUT_OF_BOUNDS, INSIDE_WILD, "inside-wild", ERROR)           \
    X(COPY_DIRECTION, NOT_HOST, "not-host", ERROR)                \
    X(COPY_DIRECTION, NOT_DEVICE, "not-device", ERROR)            \
    X(HOST_ACCESSED_DEVICE, HOST, "host", ERROR)                  \
    X(HOST_ACCESSED_DEVICE, MESSAGE, "message", ERROR)            \
    X(HOST_ACCESSED_DEVICE, PORTABLE, "portable", ERROR)          \
    X(HOST_ACCESSED_DEVICE, VERIFIED, "verified", ERROR)          \
    X(DEVICE_ACCESSED_HOST, VERIFIED, "verified", ERROR)          \
    X(DEVICE_ACCESSED_HOST, ARGUMENT, "argument", SUSPECT)        \
    X(DEVICE_ACCESSED_HOST, FAULT, "fault", ERROR)                \
    X(DEVICE_ACCESSED_HOST, INSIDE, "inside", ERROR)              \
    X(WRONG_DEVICE, ARGUMENT, "argument", SUSPECT)                \
    X(WRONG_DEVICE, FAULT, "fault", ERROR)                        \
    X(WRONG_DEVICE, INSIDE, "inside", ERROR)                      \
    X(UNINITIALIZED_READ, UNWRITTEN, "unwritten", SUSPECT)        \
    X(UNINITIALIZED_READ, POISON, "poison", SUSPECT)              \
    X(UNINITIALIZED_READ, COMPUTED, "computed", SUSPECT)          \
    X(UNINITIALIZED_READ, INSIDE, "inside", SUSPECT)              \
    X(UNINITIALIZED_READ, SHARED, "shared", SUSPECT)              \
    X(STREAM_RACE, ALLOCATION, "allocation", SUSPECT)             \
    X(STREAM_RACE, FREE, "free", SUSPECT)                         \
    X(STREAM_RACE, LAUNCH, "launch", SUSPECT)                     \
    X(STREAM_RACE, COPY, "copy", SUSPECT)                         \
    X(STREAM_RACE, AFTER_WRITE, "after-write", SUSPECT)           \
    X(STREAM_RACE, AFTER_READ, "after-read", SUSPECT)             \
    X(STREAM_RACE, REUSE, "reuse", SUSPECT)                       \
    X(STREAM_RACE, REUSE_BY_HOST, "reuse-by-host", SUSPECT)       \
    X(STREAM_RACE, POOL_FREE, "pool-free", SUSPECT)               \
    X(STREAM_RACE, CHANGED_PAGEABLE, "changed-pageable", SUSPECT) \
    X(STREAM_RACE, CHANGED, "changed", SUSPECT)                   \
    X(STREAM_RACE, DOWNLOAD, "download", SUSPECT)                 \
    X(STREAM_RACE, SEND, "send", SUSPECT)                         \
    X(STREAM_RACE, RECEIVE, "receive", SUSPECT)                   \
    X(STREAM_RACE, DURING_SEND, "during-send", SUSPECT)           \
    X(STREAM_RACE, DURING_RECEIVE, "during-receive", SUSPECT)     \
    X(STALE_DATA, DEVICE, "device", SUSPECT)                      \
    X(STALE_DATA, PRESENT, "present", SUSPECT)                    \
    X(STALE_DATA, REUSED, "reused", SUSPECT)                      \
    X(STALE_DATA, HOST, "host", SUSPECT)                          \
    X(STALE_DATA, UNMAPPED, "unmapped", SUSPECT)                  \
    X(KERNEL_RACE, SHARED, "shared", ERROR)                       \
    X(INVALID_LAUNCH, THREADS, "threads", ERROR)                  \
    X(INVALID_LAUNCH, LAUNCH_BOUNDS, "launch-bounds", ERROR)      \
    X(INVALID_LAUNCH, BLOCK, "block", ERROR)                      \
    X(INVALID_LAUNCH, GRID, "grid", ERROR)                        \
    X(INVALID_LAUNCH, EMPTY_BLOCK, "empty-block", SUSPECT)        \
    X(INVALID_LAUNCH, EMPTY_GRID, "empty-grid", SUSPECT)          \
    X(INVALID_LAUNCH, SHARED_MEMORY, "shared-memory", ERROR)      \
    X(INVALID_LAUNCH, COOPERATIVE, "cooperative", ERROR)          \
    X(KERNEL_FAULT, UNEXPLAINED, "unexplained", ERROR)            \
    X(KERNEL_FAULT, GUARD_PAGE, "guard-page", ERROR)              \
    X(KERNEL_FAULT, DESTROYED_GRAPH, "destroyed-graph", ERROR)    \
    X(KERNEL_FAULT, SUSPECT, "suspect", ERROR)                    \
    X(KERNEL_FAULT, ON_CPU, "on-cpu", ERROR)                      \
    X(KERNEL_FAULT, UNSEEN, "unseen", ERROR)                      \
    X(KERNEL_FAULT, MISALIGNED, "misaligned", ERROR)              \
    X(CRASH, FAULT, "fault", ERROR)                               \
    X(CRASH, STACK_OVERFLOW, "stack-overflow", ERROR)             \
    X(CRASH, ABORT, "abort", ERROR)                               \
    X(DUPLICATE_COPY, UPLOAD, "upload", ADVICE)                   \
    X(DUPLICATE_COPY, UNVERIFIED, "unverified", ADVICE)           \
    X(DUPLICATE_COPY, FRESH_BLOCK, "fresh-block", ADVICE)         \
    X(DUPLICATE_COPY, DOWNLOAD, "download", ADVICE)               \
    X(ROUND_TRIP, UPLOAD, "upload", ADVICE)                       \
    X(ROUND_TRIP, DOWNLOAD, "download", ADVICE)                   \
    X(UNUSED_COPY, OVERWRITTEN, "overwritten", ADVICE)            \
    X(UNUSED_COPY, ENDED, "ended", ADVICE)                        \
    X(UNUSED_ALLOCATION, BLOCK, "block", ADVICE)                  \
    X(ALLOCATION_CHURN, SITE, "site", ADVICE)                     \
    X(SMALL_COPIES, SITE, "site", ADVICE)                         \
    X(PAGEABLE_ASYNC_COPY, SITE, "site", ADVICE)                  \
    X(SYNC_IN_LOOP, SITE, "site", ADVICE)                         \
    X(GROWTH, SITE, "site", ADVICE)                               \
    X(UNMET_EXPECTATION, NONE, "none", ERROR)

enum finding_kind {
#define ENUMERATOR(kind, ...) FINDING_##kind,
    FINDING_KINDS(ENUMERATOR)
#undef ENUMERATOR
        FINDING_KIND_COUNT
};

enum severity {
    SEVERITY_ERROR,
    SEVERITY_WARNING,
    SEVERITY_ADVICE,
    SEVERITY_NOTE,
    SEVERITY_SUSPECT, /* a warning if its proof holds, which takes names to tell; else nothing */
    SEVERITY_COUNT
};

/* The conditions under which the command turns a suspect into a warning. Any one proof suffices. */
enum proof {
    PROOF_GIVEN = 1,                /* the library has seen enough */
    PROOF_POINTER_IN_SIGNATURE = 2, /* the kernel's signature says that the argument is a pointer */
    PROOF_VENDOR_CALL = 4,          /* a vendor's library made the call */
    PROOF_VOID_IN_VENDOR_CALL = 8,  /* no proof counts if a vendor's library made the call */
    /* The region's source reads the variable. This test and the next may also disprove. */
    PROOF_READ_IN_SOURCE = 16,
    /* The kernel's signature has no other pointer to write through. */
    PROOF_WRITE_IN_SIGNATURE = 32,
    /* This one is of a leak. The thread that mapped the variable may still be in that construct. */
    PROOF_VOID_IN_OPEN_CONSTRUCT = 64,
};

/* For example REASON_LEAK_EXIT. */
enum finding_reason {
#define ENUMERATOR(kind, reason, ...) REASON_##kind##_##reason,
    FINDING_REASONS(ENUMERATOR)
#undef ENUMERATOR
        REASON_COUNT
};

/* What findings call the kernel of an OpenMP region. */
#define REGION_KERNEL "target region"

/* The reason of findings of any kind that were made after the limit of sites was reached. */
#define REASON_NAME_PAST_LIMIT "other"

const char *finding_kind_name(enum finding_kind kind);
enum finding_class finding_kind_class(enum finding_kind kind);
/* FINDING_KIND_COUNT if there is none of this name. */
enum finding_kind finding_kind_named(const char *name);

const char *finding_reason_name(enum finding_reason reason);
enum finding_kind finding_reason_kind(enum finding_reason reason);
enum severity finding_reason_severity(enum finding_reason reason);
/* REASON_COUNT if the kind has none of this name. */
enum finding_reason finding_reason_named(enum finding_kind kind, const char *name);

const char *severity_name(enum severity severity);
