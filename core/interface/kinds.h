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
    X(UNMET_EXPECTATION, "unmet-expectation", CLASS_DEFECT)

/*
 * A reason is one way in which a kind comes about. Each row needs a wording in
 * reports/wording/templates.h, or the build fails.
 *
 * kind, enumerator, its name in reports
 */
#define FINDING_REASONS(X)                               \
    X(LEAK, EXIT, "exit")                                \
    X(LEAK, RESET, "reset")                              \
    X(LEAK, FAILED_FREE, "failed-free")                  \
    X(LEAK, MAPPING, "mapping")                          \
    X(LEAK, POOL, "pool")                                \
    X(LEAK, FINALIZE, "finalize")                        \
    X(LEAK, CHECKPOINT, "checkpoint")                    \
    X(HELD_AT_EXIT, INTERNAL, "internal")                \
    X(HELD_AT_EXIT, GLOBAL, "global")                    \
    X(HELD_AT_EXIT, THREAD, "thread")                    \
    X(HELD_AT_EXIT, LIBRARY, "library")                  \
    X(HELD_AT_EXIT, OWNER, "owner")                      \
    X(HELD_AT_EXIT, KILLED, "killed")                    \
    X(HELD_AT_EXIT, FAULT, "fault")                      \
    X(HELD_AT_EXIT, MALLOC, "malloc")                    \
    X(HELD_AT_EXIT, UNCHECKED, "unchecked")              \
    X(RESOURCE_LEAK, EXIT, "exit")                       \
    X(RESOURCE_LEAK, RESET, "reset")                     \
    X(OUT_OF_MEMORY, REQUEST, "request")                 \
    X(DOUBLE_FREE, AGAIN, "again")                       \
    X(INVALID_FREE, INTERIOR, "interior")                \
    X(INVALID_FREE, UNKNOWN, "unknown")                  \
    X(INVALID_FREE, RESET, "reset")                      \
    X(INVALID_FREE, GLOBAL, "global")                    \
    X(MISMATCHED_FREE, CALL, "call")                     \
    X(MISMATCHED_FREE, DEVICE, "device")                 \
    X(USE_AFTER_FREE, COPY, "copy")                      \
    X(USE_AFTER_FREE, HOST, "host")                      \
    X(USE_AFTER_FREE, VERIFIED, "verified")              \
    X(USE_AFTER_FREE, ARGUMENT, "argument")              \
    X(USE_AFTER_FREE, FAULT, "fault")                    \
    X(USE_AFTER_FREE, CHANGED, "changed")                \
    X(USE_AFTER_FREE, CHANGED_UNSEEN, "changed-unseen")  \
    X(OUT_OF_BOUNDS, OVERRUN, "overrun")                 \
    X(OUT_OF_BOUNDS, UNDERRUN, "underrun")               \
    X(OUT_OF_BOUNDS, UNRECORDED, "unrecorded")           \
    X(OUT_OF_BOUNDS, WILD, "wild")                       \
    X(OUT_OF_BOUNDS, ARRAY, "array")                     \
    X(OUT_OF_BOUNDS, CHANGED, "changed")                 \
    X(OUT_OF_BOUNDS, CHANGED_UNSEEN, "changed-unseen")   \
    X(COPY_DIRECTION, NOT_HOST, "not-host")              \
    X(COPY_DIRECTION, NOT_DEVICE, "not-device")          \
    X(HOST_ACCESSED_DEVICE, HOST, "host")                \
    X(HOST_ACCESSED_DEVICE, PORTABLE, "portable")        \
    X(HOST_ACCESSED_DEVICE, VERIFIED, "verified")        \
    X(DEVICE_ACCESSED_HOST, VERIFIED, "verified")        \
    X(DEVICE_ACCESSED_HOST, ARGUMENT, "argument")        \
    X(DEVICE_ACCESSED_HOST, FAULT, "fault")              \
    X(WRONG_DEVICE, ARGUMENT, "argument")                \
    X(WRONG_DEVICE, FAULT, "fault")                      \
    X(UNINITIALIZED_READ, UNWRITTEN, "unwritten")        \
    X(UNINITIALIZED_READ, POISON, "poison")              \
    X(STREAM_RACE, ALLOCATION, "allocation")             \
    X(STREAM_RACE, FREE, "free")                         \
    X(STREAM_RACE, LAUNCH, "launch")                     \
    X(STREAM_RACE, COPY, "copy")                         \
    X(STREAM_RACE, POOL_FREE, "pool-free")               \
    X(STREAM_RACE, CHANGED_PAGEABLE, "changed-pageable") \
    X(STREAM_RACE, CHANGED, "changed")                   \
    X(INVALID_LAUNCH, THREADS, "threads")                \
    X(INVALID_LAUNCH, LAUNCH_BOUNDS, "launch-bounds")    \
    X(INVALID_LAUNCH, BLOCK, "block")                    \
    X(INVALID_LAUNCH, GRID, "grid")                      \
    X(INVALID_LAUNCH, EMPTY_BLOCK, "empty-block")        \
    X(INVALID_LAUNCH, EMPTY_GRID, "empty-grid")          \
    X(INVALID_LAUNCH, SHARED_MEMORY, "shared-memory")    \
    X(INVALID_LAUNCH, COOPERATIVE, "cooperative")        \
    X(KERNEL_FAULT, UNEXPLAINED, "unexplained")          \
    X(KERNEL_FAULT, GUARD_PAGE, "guard-page")            \
    X(KERNEL_FAULT, SUSPECT, "suspect")                  \
    X(KERNEL_FAULT, UNSEEN, "unseen")                    \
    X(CRASH, FAULT, "fault")                             \
    X(CRASH, STACK_OVERFLOW, "stack-overflow")           \
    X(CRASH, ABORT, "abort")                             \
    X(DUPLICATE_COPY, UPLOAD, "upload")                  \
    X(DUPLICATE_COPY, UNVERIFIED, "unverified")          \
    X(DUPLICATE_COPY, FRESH_BLOCK, "fresh-block")        \
    X(DUPLICATE_COPY, DOWNLOAD, "download")              \
    X(ROUND_TRIP, UPLOAD, "upload")                      \
    X(ROUND_TRIP, DOWNLOAD, "download")                  \
    X(UNUSED_COPY, OVERWRITTEN, "overwritten")           \
    X(UNUSED_COPY, ENDED, "ended")                       \
    X(UNUSED_ALLOCATION, BLOCK, "block")                 \
    X(ALLOCATION_CHURN, SITE, "site")                    \
    X(SMALL_COPIES, SITE, "site")                        \
    X(PAGEABLE_ASYNC_COPY, SITE, "site")                 \
    X(UNMET_EXPECTATION, NONE, "none")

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

/* A suspect is reported only if one of the first three proofs holds, and the last does not. */
enum proof {
    PROOF_GIVEN = 1,
    PROOF_POINTER_IN_SIGNATURE = 2,
    PROOF_VENDOR_CALL = 4,
    PROOF_VOID_IN_VENDOR_CALL = 8,
};

/* For example REASON_LEAK_EXIT. */
enum finding_reason {
#define ENUMERATOR(kind, reason, name) REASON_##kind##_##reason,
    FINDING_REASONS(ENUMERATOR)
#undef ENUMERATOR
        REASON_COUNT
};

/* The reason of findings of any kind that were made after the limit of sites was reached. */
#define REASON_NAME_PAST_LIMIT "other"

const char *finding_kind_name(enum finding_kind kind);
enum finding_class finding_kind_class(enum finding_kind kind);
/* FINDING_KIND_COUNT if there is none of this name. */
enum finding_kind finding_kind_named(const char *name);

const char *finding_reason_name(enum finding_reason reason);
enum finding_kind finding_reason_kind(enum finding_reason reason);
/* REASON_COUNT if the kind has none of this name. */
enum finding_reason finding_reason_named(enum finding_kind kind, const char *name);

const char *severity_name(enum severity severity);
