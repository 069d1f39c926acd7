/*
 * A message and the GPU's work on the same memory, with nothing to order them: stream-race, and
 * use-after-free. Needs the lock.
 */
#pragma once

#include "core/findings/findings.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/messages.h"
#include "core/model/launch_targets.h"

struct pending_message {
    struct message message;
    struct work work;
    struct place place;
    const char *label;
    struct loan *loan;

    /* Set by message_races_begin. */
    serial_t covered;        /* the allocation of which it covers every byte, or 0 */
    struct finding *verdict; /* to add when the message completes, or NULL */
    struct pending_message *next, **link;
};

/* The block is the allocation that holds the whole message, or NULL. */
void message_races_begin(struct pending_message *pending, struct block *block);
/* A message that the program has not waited for is not complete, and gets no verdict. */
void message_races_end(struct pending_message *pending, bool is_complete);

void message_races_check_launch(const struct work *launch, const struct launch_targets *targets);
void message_races_check_copy(const struct call *call, const struct copy *copy,
                              struct copied_bytes to, struct copied_bytes from, bool is_queued);
void message_races_check_free(const struct call *call, const struct block *block);

/* While this is set, the thread's copies and launches are MPI's own way to move a message. */
extern PER_THREAD bool is_in_message_call;
