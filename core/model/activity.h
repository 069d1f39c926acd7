/*
 * What has used a block: the history that all checks read, and each check's own notes. Everything
 * here needs the lock.
 */
#pragma once

#include "core/interface/counters.h"
#include "core/interface/operations.h"
#include "core/model/candidates.h"
#include "core/model/operand_rules.h"

/* Copies that could have been left out. */
struct wasted {
    struct work work;
    uint64_t count, bytes;
    bool is_pinned;
};

enum { RECENT_LAUNCHES = 4 };

/* The notes of core/checks/access/initialisation.c. */
struct initialisation_notes {
    size_t written_start, written_end; /* the smallest range that holds all writes so far */
    size_t unseen_start, unseen_end;   /* the same without the writes of checked kernels */
    bool was_updated;      /* by a checked kernel's atomic operations, whose results nobody sees */
    bool is_host_supplied; /* so it may hold addresses that nobody has seen */
};

/* The notes of core/checks/waste/unused.c. */
struct unused_notes {
    bool was_used, holds_addresses;
    bool knows_launches;  /* the last kernel that was given it has not kept its address */
    struct wasted upload; /* the one that nothing has used yet, if it has a count */
    size_t upload_offset;
    uint64_t launches_at_upload;
};

/* The notes of core/checks/access/races.c. */
struct race_notes {
    struct work last_fill; /* the last copy or memset that wrote the whole block */
    struct work last_copy; /* in either direction */
};

enum { RECENT_USES = 4 };

/* An operand of a launch, or one side of a copy. */
struct use {
    struct work work;
    uintptr_t start;
    size_t size;      /* 1 for a kernel, whose extent is unknown */
    uintptr_t source; /* of a copy that writes here */
    enum access access;
};

/* The notes of core/checks/access/conflicts.c. */
struct conflict_notes {
    struct predecessor *predecessor; /* until the first use */
    size_t predecessor_size;         /* for its release, as only the check knows the type */
    bool is_used_in_parts;           /* some use did not begin at the start */
    struct use uses[RECENT_USES];    /* the empty places come last */
};

/* The notes of core/checks/access/tensor_zones.c. */
struct zone_notes {
    struct work suspect; /* the last launch that may have overrun the tensor */
    uint64_t suspects;   /* how many there have been since its red zone was last read */
};

/* The notes of core/checks/access/staging.c. */
struct staging_notes {
    struct pointer_candidates addresses; /* those that were uploaded to the block */
};

/* The notes of core/checks/access/message_races.c. */
struct message_notes {
    moment_t last_message;
    bool is_filled; /* by that message, or by a copy since */
};

/* The members that every launch touches come first, so that they share few cache lines. */
struct activity {
    struct work launches[RECENT_LAUNCHES];    /* one for each site and stream, the newest first */
    bool was_whole_argument[RECENT_LAUNCHES]; /* the block's address was not inside a struct */
    uint64_t launch_count;
    struct initialisation_notes initialisation;
    struct unused_notes unused;
    struct race_notes races;
    struct staging_notes staging;
    moment_t written_at; /* of the last copy or memset into the block */
    uint64_t write_count;
    struct conflict_notes conflicts;
    struct zone_notes zone;
    struct message_notes messages;
};

/* NULL when memory ran out. See also activity_of. */
struct activity *activity_new(void);
void activity_free(struct activity *activity);
void activity_note_write(struct activity *activity, moment_t moment);
/* Whether the host has proof that all recent launches with the block are over. */
bool activity_launches_are_finished(const struct activity *activity);
/* Says whether the launch's site is new to the block. */
bool activity_note_launch(struct activity *activity, const struct work *launch,
                          bool was_whole_argument);
