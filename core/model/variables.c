/* Keeps the mapped variables, within the budget. */
#include "core/model/variables.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/rounding.h"
#include "core/base/tracking.h"

#include <limits.h>

enum { MOST_VISITS = 1 << 18, FILTER_SIZE = 4096, FEW_PAGES = 16 };

PER_PROCESS atomic_size_t variable_count;
static PER_PROCESS struct ranges variables;
static PER_PROCESS struct table all_visits;
static PER_PROCESS size_t kept_bytes;
static PER_PROCESS serial_t last_serial;
/* How many variables begin in the pages that share each slot. It spares most frees the lock. */
static PER_PROCESS atomic_uint filter[FILTER_SIZE];

static atomic_uint *filter_slot(uintptr_t address)
{
    return &filter[address / SMALLEST_PAGE % FILTER_SIZE];
}

static size_t size_of_bits(size_t size)
{
    return round_up(size, CHAR_BIT) / CHAR_BIT;
}

/* The agreed bytes and the bits lie behind the record. */
static size_t size_of_record(size_t size)
{
    return sizeof(struct variable) + size + size_of_bits(size);
}

struct variable *variables_add(struct span host)
{
    ASSERT_LOCKED();
    size_t size = span_size(host);
    if (kept_bytes + size > (size_t)options.budget << 20) {
        tracking_notice("the mapped variables exceed the option budget, so some are not checked "
                        "for stale data");
        return NULL;
    }
    struct variable *variable = arena_allocate(size_of_record(size));
    if (!variable)
        return NULL;
    variable->range = (struct range){host.start, size};
    variable->serial = ++last_serial;
    variable->agreed = (uint8_t *)(variable + 1);
    variable->on_host.bits = variable->agreed + size;
    host_read(variable->agreed, host.start, size);
    ranges_insert(&variables, &variable->range);
    kept_bytes += size;
    variable_count++;
    ++*filter_slot(host.start);
    return variable;
}

void variables_remove(struct variable *variable)
{
    ASSERT_LOCKED();
    for (struct outdated_use *use; (use = variable->on_device);) {
        variable->on_device = use->next;
        arena_free(use, sizeof *use);
    }
    ranges_remove(&variables, &variable->range);
    kept_bytes -= variable->range.size;
    variable_count--;
    --*filter_slot(variable->range.start);
    arena_free(variable, size_of_record(variable->range.size));
}

struct variable *variable_at(uintptr_t host)
{
    ASSERT_LOCKED();
    return (struct variable *)ranges_containing(&variables, host);
}

struct variable *variables_first_in(struct span span)
{
    struct variable *first = variable_at(span.start);
    first = first ? first : (struct variable *)ranges_ceiling(&variables, span.start);
    return first && spans_overlap(variable_span(first), span) ? first : NULL;
}

struct variable *variable_after(const struct variable *variable, struct span span)
{
    return variable ? variables_first_in((struct span){range_end(&variable->range), span.end})
                    : NULL;
}

bool variables_may_begin_in(struct span span)
{
    if (span_size(span) > (size_t)FEW_PAGES * SMALLEST_PAGE)
        return variable_count;
    for (uintptr_t page = round_down(span.start, SMALLEST_PAGE); page < span.end;
         page += SMALLEST_PAGE)
        if (*filter_slot(page))
            return true;
    return false;
}

struct span variable_used_span(const struct variable *variable, const struct variable_use *use)
{
    struct section section = use->section;
    return section.size ? span_common(variable_span(variable),
                                      (struct span){section.host, section.host + section.size})
                        : variable_span(variable);
}

struct visits *variable_visits(const struct variable *variable, const struct stack *region)
{
    ASSERT_LOCKED();
    const struct site *site = variable->block.site;
    struct visits_key key = {.stack = region,
                             .origin = site ? (uintptr_t)site : variable->range.start};
    if (table_count(&all_visits) < MOST_VISITS)
        return table_obtain(&all_visits, &key, sizeof key, sizeof(struct visits));
    tracking_notice("there were over 262144 pairs of a region and a variable; later ones are not "
                    "checked for stale data");
    return table_find(&all_visits, &key, sizeof key);
}

bool variable_is_unchanged_on_host(const struct variable *variable, struct span bytes)
{
    static uint8_t piece[1 << 16]; /* under the lock */
    ASSERT_LOCKED();
    for (uintptr_t at = bytes.start; at < bytes.end; at += sizeof piece) {
        size_t size = bytes.end - at < sizeof piece ? bytes.end - at : sizeof piece;
        if (host_read(piece, at, size) != size ||
            memcmp(piece, variable->agreed + (at - variable->range.start), size) != 0)
            return false;
    }
    return true;
}
