/* Two stacks of pending scans, whose nodes are reused, so that a long chain costs no memory. */
#include "core/checks/leaks/frontier.h"

#include "core/base/rounding.h"
#include "core/heap/heap.h"
#include "core/host/address_space.h"
#include "core/host/scratch.h"

enum { LARGE_OBJECT = 1 << 24, LARGE_BLOCK = 1 << 16, OFTEN_UNTOUCHED = 1 << 18 };

struct pending {
    struct pending *next;
    struct scan scan;
};

void frontier_push(struct frontier *frontier, struct scan scan)
{
    struct pending *node = frontier->spare;
    if (node)
        frontier->spare = node->next;
    else if (!(node = scratch_allocate(frontier->heap->scratch, sizeof *node)))
        return;
    bool is_large = span_size(scan.span) > (scan.is_block ? LARGE_BLOCK : LARGE_OBJECT);
    struct pending **top = is_large ? &frontier->large : &frontier->small;
    *node = (struct pending){*top, scan};
    *top = node;
}

bool frontier_pop(struct frontier *frontier, struct scan *scan, bool large_too)
{
    struct pending **top = frontier->small || !large_too ? &frontier->small : &frontier->large,
                   *node = *top;
    if (!node || frontier->is_finished)
        return false;
    *scan = node->scan;
    *top = node->next;
    node->next = frontier->spare;
    frontier->spare = node;
    return true;
}

static void visit_span(struct frontier *frontier, const struct scan *scan, struct span span,
                       word_visitor *visit, void *data)
{
    for (uintptr_t at = round_up(span.start, WORD);
         at + WORD <= span.end && !frontier->is_finished;) {
        uintptr_t page_end = round_down(at, SMALLEST_PAGE) + SMALLEST_PAGE,
                  end = page_end < span.end ? page_end : span.end;
        /* The objects in a known pool are reached one by one. */
        if (scan->is_pool && heap_read_known_pool(frontier->heap, at, &(struct span){0}))
            at = page_end;
        for (const uintptr_t *page = heap_page(frontier->heap, at); at + WORD <= end; at += WORD) {
            uintptr_t word = page[at % SMALLEST_PAGE / WORD];
            if (heap_may_point(frontier->heap, word)) {
                visit(data, scan, at, word);
                page = heap_page(frontier->heap, at);
            }
        }
    }
}

/* Skips unwritten pages, since vendor libraries have hundreds of megabytes of such globals. */
void frontier_scan(struct frontier *frontier, const struct scan *scan, word_visitor *visit,
                   void *data)
{
    struct span rest = scan->span;
    bool reads_all = scan->is_block || span_size(rest) < OFTEN_UNTOUCHED;
    while (rest.start < rest.end && !frontier->is_finished) {
        struct span written = reads_all ? rest : host_first_written(rest);
        visit_span(frontier, scan, written, visit, data);
        rest.start = written.end;
    }
}
