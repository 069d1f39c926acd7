/* Two stacks of steps, whose nodes are used again, so that depth costs no memory. */
#include "core/heap/walk.h"

#include "core/heap/heap.h"
#include "core/host/address_space.h"
#include "core/host/scratch.h"

enum { LARGE_STEP = 1 << 24, LARGE_BLOCK = 1 << 16, OFTEN_UNTOUCHED = 1 << 18 };

struct pending {
    struct pending *next;
    struct walk_step step;
};

void walk_add(struct walk *walk, struct walk_step step)
{
    struct pending *node = walk->spare;
    if (node)
        walk->spare = node->next;
    else if (!(node = scratch_allocate(walk->heap->scratch, sizeof *node)))
        return;
    bool is_large = step.span.end - step.span.start > (step.is_block ? LARGE_BLOCK : LARGE_STEP);
    struct pending **top = is_large ? &walk->large : &walk->small;
    *node = (struct pending){*top, step};
    *top = node;
}

bool walk_next(struct walk *walk, struct walk_step *step, bool large_too)
{
    struct pending **top = walk->small || !large_too ? &walk->small : &walk->large, *node = *top;
    if (!node || walk->is_over)
        return false;
    *step = node->step;
    *top = node->next;
    node->next = walk->spare;
    walk->spare = node;
    return true;
}

static void visit_span(struct walk *walk, const struct walk_step *step, struct span span,
                       word_visitor *visit, void *data)
{
    for (uintptr_t at = span.start + -span.start % WORD; at + WORD <= span.end && !walk->is_over;) {
        uintptr_t line_end = at - at % LINE + LINE, end = line_end < span.end ? line_end : span.end;
        /* The objects in a known pool are reached one by one. */
        if (step->is_pool && heap_is_in_known_pool(walk->heap, at))
            at = line_end;
        for (const uintptr_t *line = heap_line(walk->heap, at); at + WORD <= end; at += WORD) {
            uintptr_t word = line[at % LINE / WORD];
            if (heap_may_point(walk->heap, word)) {
                visit(data, step, at, word);
                line = heap_line(walk->heap, at);
            }
        }
    }
}

/* Vendor libraries have hundreds of megabytes of globals, nearly all as they are on disk. */
void walk_words(struct walk *walk, const struct walk_step *step, word_visitor *visit, void *data)
{
    struct span rest = step->span;
    bool reads_all = step->is_block || rest.end - rest.start < OFTEN_UNTOUCHED;
    while (rest.start < rest.end && !walk->is_over) {
        struct span written = reads_all ? rest : host_first_written(rest);
        visit_span(walk, step, written, visit, data);
        rest.start = written.end;
    }
}
