/*
 * The host reads what only the device has changed: stale-data. Needs the lock, except where a name
 * says otherwise.
 */
#pragma once

#include "core/findings/findings.h"
#include "core/interface/process.h"
#include "core/model/variables.h"

/* After a region that has changed the device's copy. */
void stale_on_host_note_region(struct variable *variable, const struct variable_use *use);
/* A transfer or the host has written these bytes. */
void stale_on_host_forget(struct variable *variable, struct span bytes);
/* After a construct: closes the pages of what it has left outdated. */
void stale_on_host_watch(struct variable *variable);
/*
 * Opens the pages of bytes that are about to be read. If the bytes are stale, it fills in a finding
 * that still lacks its stack, and returns true.
 */
bool stale_on_host_check_read(const struct call *call, struct variable *variable, struct span bytes,
                              struct finding *finding);

/* For the handler of a segmentation fault: whether closed pages may be its cause. */
bool stale_on_host_may_explain_unlocked(uintptr_t address);
/* Judges the access, and opens its page. Returns whether the program can go on. */
bool stale_on_host_faulted_unlocked(struct host_fault fault);
