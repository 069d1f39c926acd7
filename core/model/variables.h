/*
 * The mapped variables whose two copies are compared, by their host addresses. Needs the lock.
 *
 * Each keeps its bytes as they were when host and device last agreed. A side has changed a byte if
 * it differs from those.
 */
#pragma once

#include "core/host/address_space.h"
#include "core/interface/operations.h"
#include "core/interface/variables.h"
#include "core/model/block.h"

#include <stdatomic.h>

/* What is known of one site's regions with one variable. */
struct visits {
    struct entry entry;
    struct visits_key {
        const struct stack *stack;
        uintptr_t origin; /* the site that mapped the variable, or else its address */
    } key;
    uint64_t count;
    bool has_written; /* one of them changed the variable */
    bool runs_ahead;  /* one of them ran before an upload that the host had prepared */
};

/* The notes of core/checks/access/stale_on_device.c. */
struct outdated_use {
    struct outdated_use *next;
    struct work region, last_transfer;
    struct visits *visits;
    struct span bytes; /* from the first that only the host had changed, to the last */
    size_t changed;
    const char *name;
    bool is_throughout, is_mapped_to, is_reused, needs_source;
};

/* The notes of core/checks/access/stale_on_host.c and closed_pages.c. */
struct outdated_bytes {
    uint8_t *bits;    /* one for each byte that a region has changed since its last transfer */
    bool is_due;      /* the pages of those bytes are to be closed */
    bool is_surveyed; /* `closable` and `outlives_mapping` are known */
    struct span closable, closed;
    bool outlives_mapping; /* we will hear of the end of its host memory */
    unsigned openings;     /* of single pages, since they were closed */
};

/* The notes of core/checks/access/poison_spread.c. */
struct taint {
    struct work region; /* that computed with poison; it has no api if none did */
    struct span bytes;
    struct block source; /* a copy of the block that the poison came from */
    const char *name;
    bool is_slight; /* most of what the region wrote is sound, so this only passes its source on */
    bool needs_source;
};

struct variable {
    struct range range;
    struct block block; /* a copy, whose site is NULL for a variable that is always mapped */
    struct device_span device;
    const struct backend *backend;
    const char *label;
    serial_t serial;
    uint8_t *agreed;
    bool began_as_poison;

    /* Set by events. */
    struct work last_transfer;
    struct work end;       /* the construct that removed the mapping, if one has */
    struct work host_free; /* the call that freed its host memory, if one has */
    bool is_reused;        /* after that, the program has mapped something else at its address */
    bool is_transferred_in_parts, was_changed_by_region;
    bool is_owed_a_look;  /* a download has made what is known of the device's changes useless */
    struct span received; /* what messages have written since the last upload */

    struct outdated_use *on_device; /* whose verdicts are still to come; one for each site */
    struct outdated_bytes on_host;
    struct taint taint;
};

/* How many there are. It may be read without the lock. */
extern atomic_size_t variable_count;

/* Copies the host's bytes as the agreed ones. NULL if the budget or memory has run out. */
struct variable *variables_add(struct span host);
/* Its pages must be open. */
void variables_remove(struct variable *variable);
struct variable *variable_at(uintptr_t host);
/* The first that overlaps the span, or NULL. */
struct variable *variables_first_in(struct span span);
/* Needs no lock. False if no variable begins in the span. */
bool variables_may_begin_in(struct span span);

/* The body may remove the variable that it is given. */
#define VARIABLES_FOR_EACH_IN(each, span)                                                       \
    for (struct variable *each = variables_first_in(span), *after = variable_after(each, span); \
         each; each = after, after = variable_after(each, span))
struct variable *variable_after(const struct variable *variable, struct span span);

#define ALL_ADDRESSES ((struct span){0, UINTPTR_MAX})

static inline struct span variable_span(const struct variable *variable)
{
    return (struct span){variable->range.start, range_end(&variable->range)};
}

/* The bytes that a region may use. */
struct span variable_used_span(const struct variable *variable, const struct variable_use *use);
/* NULL past the limit on their number. */
struct visits *variable_visits(const struct variable *variable, const struct stack *region);
/* Whether the host's bytes can be read, and are the agreed ones. */
bool variable_is_unchanged_on_host(const struct variable *variable, struct span bytes);

/*
 * Copies are compared in words of 8 bytes, since a new value often shares some of its bytes with
 * the old. This is the word at an offset in one copy, filled up with zeros at the variable's end.
 */
static inline uint64_t word_at(const uint8_t *bytes, size_t offset, size_t size)
{
    uint64_t word = 0;
    if (size - offset >= sizeof word)
        memcpy(&word, bytes + offset, sizeof word);
    else
        memcpy(&word, bytes + offset, size - offset);
    return word;
}

/* What word_at gives for poison. */
static inline uint64_t poison_word_at(size_t offset, size_t size)
{
    static const uint16_t poison[] = {POISON, POISON, POISON, POISON};
    return word_at((const uint8_t *)poison, 0, size - offset);
}
