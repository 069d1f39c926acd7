/*
 * Gives a framework's tensors padding and poison. Call these without the lock, except where a name
 * says otherwise.
 */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/block.h"
#include "core/model/graphs.h"

/* The bytes that a pool is to be asked for beyond a tensor's size. */
size_t tensor_poison_padding(void);
/* Poisons the tensor that has just been made at the address, and its padding. */
void tensor_poison_fresh(struct call *call, uintptr_t address);

/*
 * The call is about to use the block, which may be NULL. tensor_poison_await must follow, before
 * the call is forwarded.
 */
void tensor_poison_note_use_locked(struct call *call, const struct block *block);
/* The same for the memory at an address, for both sides of a copy, and for a graph's steps. */
void tensor_poison_note_write(struct call *call, uintptr_t address);
void tensor_poison_note_copy(struct call *call, const struct copy *copy);
void tensor_poison_note_replay_locked(struct call *call, const struct graph *graph);
void tensor_poison_await(struct call *call);
