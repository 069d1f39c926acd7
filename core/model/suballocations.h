/*
 * Memory that no GPU runtime made: what pools hand out, and named host memory. One suballocation
 * may lie inside another, to any depth. Freed ones stay until their memory is handed out again.
 * Needs the lock.
 */
#pragma once

#include "core/model/block.h"

/* Is shown a freed suballocation, just before `successor` takes some of its memory. */
typedef void reuse_visitor(const struct block *freed, const struct block *successor, void *data);

/*
 * Adds a copy of the draft, whose range, rounded size, site, pool and parent must be set. It
 * replaces the siblings that it overlaps. The visitor may be NULL. NULL when memory ran out.
 */
struct block *suballocations_add(const struct block *draft, reuse_visitor *visit, void *data);
/* Both end what lies inside a suballocation. Only the first remembers it, as freed. */
void suballocations_retire(struct block *suballocation);
void suballocations_forget(struct block *suballocation);
/* Forgets all in the nest that overlap the range, live or freed. */
void suballocations_forget_in(struct nest *nest, const struct range *range);
/* The memory has gone. What overlaps it ends, but for a declared pool that reaches beyond it. */
void suballocations_end_in(const struct range *range);

/* What lies directly inside the suballocation or, for NULL, inside none. */
struct nest *suballocations_nest(struct block *parent);
/* The innermost one, live or freed, with the address in its bytes or its slack. Or NULL. */
struct block *suballocation_around(uintptr_t address);
/* The innermost live one whose own bytes hold the address, or NULL. */
struct block *suballocation_live_at(uintptr_t address);
/* The first of the outermost ones, live or freed, that begins at the address or later. Or NULL. */
struct block *suballocation_from(uintptr_t address);
/* The parent for what the pool hands out in the range: the innermost live one of another pool. */
struct block *suballocation_enclosing(const struct range *range, const struct pool *pool);
/* The next live one, or with NULL the first: by address, and a parent before its children. */
struct block *suballocations_after(const struct block *suballocation);
#define SUBALLOCATIONS_FOR_EACH(each) \
    for (struct block *each = suballocations_after(NULL); each; each = suballocations_after(each))

/* Whether there is any, live or freed. */
bool suballocations_exist(void);
/* Whether there ever was one that is no tensor. Tensors lie only in blocks that are carved. */
bool suballocations_may_lie_anywhere(void);
/* Changes whenever one that is no tensor becomes live. */
uint64_t suballocations_version(void);
/* Changes whenever any one becomes live or stops being so. */
uint64_t suballocations_changes(void);
