/*
 * Gives a framework's tensors padding and poison. Call these without the lock, except where a name
 * says otherwise.
 */
#pragma once

#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/model/block.h"

/* The bytes that a pool is to be asked for beyond a tensor's size. */
size_t tensor_poison_padding(void);
/* Poisons the tensor that has just been made at the address, and its padding. */
void tensor_poison_fresh(struct call *call, uintptr_t address);

/* The call is about to use the block. tensor_poison_await must follow, before it is forwarded. */
void tensor_poison_note_use_locked(struct call *call, struct block *block);
/* The same for both sides of a copy. */
void tensor_poison_note_copy(struct call *call, const struct copy *copy);
void tensor_poison_await(struct call *call);
