/*
 * The tensors that graphs were given when they were made. A graph keeps only their addresses, and a
 * pool soon gives those to other tensors, so each has a record here that outlives it. Needs the
 * lock.
 */
#pragma once

#include "core/base/table.h"
#include "core/interface/graph_step.h"
#include "core/model/block.h"
#include "core/model/candidates.h"
#include "core/model/operand_rules.h"

struct graph_tensor {
    struct entry entry;
    serial_t serial;
    size_t references;
    struct block block;   /* a copy, which is brought up to date when the tensor is freed */
    bool was_freed_early; /* before any graph had it, so perhaps during the capture */
    uint64_t visit;       /* of stale_graphs.c: the last walk that came across it */
};

/* What one step does with such tensors, with its writes last. */
struct tensor_uses {
    struct tensor_use {
        struct graph_tensor *tensor;
        uintptr_t address;
        enum access access;
    } * items;
    size_t count;
};

/*
 * Leaves out the graph's own tensors. The words are those of a launch's arguments. The result lasts
 * until the next call, so a step keeps a copy.
 */
struct tensor_uses tensor_uses_of(const struct step *step, const struct pointer_candidates *words);
struct tensor_uses tensor_uses_copy(struct tensor_uses uses);
void tensor_uses_free(struct tensor_uses uses);

/* For a tensor with is_in_graph, once its record says who freed it. */
void graph_tensors_note_free(const struct block *tensor);
/* How often that has happened. */
uint64_t graph_tensors_freed_count(void);
