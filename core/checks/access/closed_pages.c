/*
 * An access to a closed page faults, and our handler opens the page again. Two things cannot be
 * mended that way, so they must never meet a closed page:
 *   - A system call fails with EFAULT. So each buffer of libc's I/O, of a transfer or of a message
 *     is lent: its pages stay open for the time of the call. A page that holds anything besides the
 *     variable is never closed.
 *   - A thread that blocks SIGSEGV is killed. So nothing is closed while a thread of the program
 *     blocks it, and all pages are opened when one begins to.
 * Pages stay closed after the end of a mapping only if we will hear of their reuse. That holds for
 * glibc's heap and for a module's variables, and not for a stack.
 */
#include "core/checks/access/closed_pages.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/rounding.h"
#include "core/base/tracking.h"
#include "core/heap/object_bounds.h"
#include "core/host/host_malloc.h"
#include "core/host/modules.h"
#include "core/host/signal_masks.h"
#include "core/model/blocks.h"

#include <sys/mman.h>
#include <unistd.h>

/* Each opening costs a fault, and splits a mapping, of which the system allows only so many. */
enum { MOST_OPENINGS = 64, MOST_CLOSED_VARIABLES = 256 };

struct loan {
    struct span pages;
    struct loan *next, **link;
};

static PER_PROCESS struct loan *loans;
static PER_PROCESS size_t closed_variables;
static PER_PROCESS _Atomic uint64_t openings;
static const char *reason_to_give_up;

static struct span pages_around(struct span bytes)
{
    uintptr_t end = round_up(bytes.end, getpagesize());
    return (struct span){round_down(bytes.start, getpagesize()), end < bytes.end ? bytes.end : end};
}

static bool is_in_module(uintptr_t address)
{
    LOADED_MODULES_FOR_EACH(module)
        if (span_contains(module->extent, address))
            return true;
    return false;
}

/* A large object of glibc's has pages of its own, so its first and its last one count too. */
static struct span own_pages(struct span bytes, struct span mapped_object)
{
    struct span pages = {round_up(bytes.start, getpagesize()),
                         round_down(bytes.end, getpagesize())};
    if (mapped_object.end) {
        pages.start = pages_around(bytes).start;
        if (pages_around(bytes).end == mapped_object.end)
            pages.end = mapped_object.end;
    }
    return pages;
}

static void survey(struct variable *variable)
{
    struct outdated_bytes *notes = &variable->on_host;
    struct span bytes = variable_span(variable), object = object_mapped_at(bytes.start);
    struct span pages = own_pages(bytes, object);
    notes->is_surveyed = true;
    if (pages.end <= pages.start)
        return;
    struct mapping mapping = host_mapping_at(pages.end - 1);
    if (!mapping.writable || mapping.executable || mapping.shared)
        return;
    notes->closable = span_common(pages, (struct span){mapping.start, mapping.end});
    notes->outlives_mapping = object.end || is_in_module(bytes.start) ||
                              (mapping.main_heap && host_malloc() == MALLOC_GLIBC);
}

/* A driver may stop its queues when memory that it has pinned changes its protection. */
static bool is_known_to_a_runtime(struct span pages)
{
    const struct block *last = blocks_live_up_to(pages.end - 1);
    return last && range_end(&last->range) > pages.start;
}

static bool can_close(struct variable *variable)
{
    ASSERT_LOCKED();
    if (reason_to_give_up)
        tracking_notice(reason_to_give_up);
    if (reason_to_give_up || variable->host_free.api)
        return false;
    if (!variable->on_host.is_surveyed)
        survey(variable);
    struct span pages = variable->on_host.closable;
    return pages.end && (!variable->end.api || variable->on_host.outlives_mapping) &&
           !is_known_to_a_runtime(pages);
}

static bool is_lent(struct span pages)
{
    for (const struct loan *loan = loans; loan; loan = loan->next)
        if (spans_overlap(loan->pages, pages))
            return true;
    return false;
}

void closed_pages_close(struct variable *variable, struct span bytes)
{
    ASSERT_LOCKED();
    struct outdated_bytes *notes = &variable->on_host;
    if (!can_close(variable))
        return;
    struct span pages = span_common(pages_around(bytes), notes->closable);
    if (!pages.end || is_lent(pages) ||
        (!notes->closed.end && closed_variables == MOST_CLOSED_VARIABLES))
        return;
    if (signal_masks_block_faults()) {
        tracking_notice(
            "while a thread blocks SIGSEGV, the host's reads of stale data are not checked");
        return;
    }
    closed_variables += !notes->closed.end;
    notes->closed = span_around(notes->closed, pages);
    notes->openings = 0;
    if (!host_protect(pages, PROT_NONE))
        closed_pages_open(variable, ALL_ADDRESSES);
}

void closed_pages_open(struct variable *variable, struct span bytes)
{
    ASSERT_LOCKED();
    struct outdated_bytes *notes = &variable->on_host;
    struct span pages = span_common(pages_around(bytes), notes->closed);
    if (!pages.end)
        return;
    openings++;
    bool is_part = span_size(pages) < span_size(notes->closed);
    if (++notes->openings < MOST_OPENINGS && is_part && host_protect(pages, PROT_READ | PROT_WRITE))
        return;
    host_protect(notes->closed, PROT_READ | PROT_WRITE);
    notes->closed = (struct span){0};
    closed_variables--;
}

static void open_span(struct span span)
{
    if (closed_variables)
        VARIABLES_FOR_EACH_IN(variable, pages_around(span))
            closed_pages_open(variable, span);
}

void closed_pages_open_all(void)
{
    ASSERT_LOCKED();
    open_span(ALL_ADDRESSES);
}

void closed_pages_give_up(const char *notice)
{
    if (closed_variables)
        tracking_notice(notice);
    closed_pages_open_all();
    reason_to_give_up = reason_to_give_up ? reason_to_give_up : notice;
}

struct variable *closed_pages_owner(uintptr_t address)
{
    ASSERT_LOCKED();
    VARIABLES_FOR_EACH_IN(variable, pages_around((struct span){address, address + 1}))
        if (span_contains(variable->on_host.closed, address))
            return variable;
    return NULL;
}

uint64_t closed_pages_openings(void)
{
    return openings;
}

struct loan *closed_pages_lend(struct span span)
{
    ASSERT_LOCKED();
    open_span(span);
    struct loan *loan = arena_allocate(sizeof *loan);
    if (!loan) {
        closed_pages_give_up(OUT_OF_OWN_MEMORY);
        return NULL;
    }
    *loan = (struct loan){.pages = pages_around(span), .next = loans, .link = &loans};
    if (loans)
        loans->link = &loan->next;
    return loans = loan;
}

void closed_pages_end_loan(struct loan *loan)
{
    ASSERT_LOCKED();
    *loan->link = loan->next;
    if (loan->next)
        loan->next->link = loan->link;
    arena_free(loan, sizeof *loan);
}
