/*
 * A walk starts from three registers: the instruction, stack and frame pointers. For each frame,
 * the module's unwind tables (cfi.c) give a rule that computes the caller's three. Code without
 * tables is taken to keep a frame pointer. Rules are cached by instruction, and each address is
 * checked before it is read, so a damaged stack ends the walk and never crashes it.
 *
 * A walk takes the lock, and 50 ns a frame with cold caches, so stacks that keep coming get a
 * shortcut. The result of a walk depends only on where it starts and on the words that it reads
 * from the stack. A shortcut lists those words as probes, each a place and a value: if all still
 * match, the stack is the same. Stacks that start alike form a chain, in which the first probe that
 * differs and the value found there give the key of the next shortcut to try.
 */
#include "core/stacks/unwinder.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/memo.h"
#include "core/base/table.h"
#include "core/host/address_space.h"
#include "core/host/modules.h"
#include "core/host/peek.h"
#include "core/stacks/cfi.h"
#include "core/stacks/registers.h"

#include <string.h>

enum {
    MISSES_TO_LEARN = 3,
    LONGEST_CHAIN = 12,
    ADDRESS_BITS = 48, /* above them, a return address may carry a signature */
    CACHE_LINE = 64,
    USUAL_LINES = 4, /* of a shortcut, after its first */
    MOST_PROBES = 3 * MOST_FRAMES,
    MOST_RULES = 1 << 18,
    LARGEST_GUESSED_FRAME = 1 << 14
};

static const uint64_t address_mask = (1UL << ADDRESS_BITS) - 1;

struct shortcut {
    const void *answer;
    size_t count;
    uint64_t
        probes[]; /* the low ADDRESS_BITS: a word's value; above: its distance from sp, in words */
};

/* A saved register is read only once it is needed: most frames use theirs for other things. */
struct value {
    enum { MISSING, PRESENT, SAVED } state;
    uintptr_t word; /* where it is saved, or else the value */
};

struct frame {
    uintptr_t pc, sp;
    struct value fp, link;
    bool was_interrupted;
};

struct known_rule {
    struct entry entry;
    uintptr_t instruction;
    struct module *module;
    struct frame_rule rule;
};

static struct table rules;

/* The last walk. It is kept here since a signal handler may have little stack. */
static struct {
    struct trace trace;
    uintptr_t base, readable_page;
    bool can_be_learnt;
    size_t count;
    uint64_t probes[MOST_PROBES];
} walk;

/* Every word that steers the walk is read here, and becomes a probe of its shortcut. */
__attribute__((no_sanitize("address", "thread"))) static bool load(struct value *value)
{
    if (value->state != SAVED)
        return value->state == PRESENT;
    uintptr_t place = value->word, page = place / SMALLEST_PAGE;
    if (place % WORD || (page != walk.readable_page && !peek_is_possible(place)))
        return false;
    walk.readable_page = page;
    *value = (struct value){PRESENT, *(const uintptr_t *)place & address_mask};
    uint64_t distance = (place - walk.base) / WORD;
    bool fits_in_probe = distance < 1UL << (64 - ADDRESS_BITS);
    walk.can_be_learnt &= fits_in_probe && walk.count < MOST_PROBES;
    if (walk.can_be_learnt)
        walk.probes[walk.count++] = distance << ADDRESS_BITS | value->word;
    return true;
}

static struct value follow(struct recipe recipe, struct frame *frame, uintptr_t cfa,
                           struct value present)
{
    if (recipe.base == UNCHANGED)
        return present;
    if (recipe.base == UNKNOWN || (recipe.base == FROM_FP && !load(&frame->fp)))
        return (struct value){MISSING};
    uintptr_t base = recipe.base == FROM_SP   ? frame->sp
                     : recipe.base == FROM_FP ? frame->fp.word
                                              : cfa;
    return (struct value){recipe.is_indirect ? SAVED : PRESENT, base + recipe.offset};
}

/* Moves on to the caller, if there is one. */
static bool step(struct frame *frame, const struct frame_rule *rule)
{
    struct value cfa = follow(rule->cfa, frame, 0, (struct value){MISSING});
    if (!load(&cfa) || (cfa.word == frame->sp && !frame->was_interrupted) ||
        (rule->is_guess && cfa.word - frame->sp > LARGEST_GUESSED_FRAME))
        return false;
    struct value link = follow(rule->link, frame, cfa.word, frame->link);
    struct value pc = follow(rule->pc, frame, cfa.word, link);
    if (!load(&pc) || (!pc.word && !rule->is_signal))
        return false;
    struct value fp = follow(rule->fp, frame, cfa.word, frame->fp);
    *frame = (struct frame){.pc = pc.word,
                            .sp = cfa.word,
                            .fp = fp,
                            .link = rule->is_signal ? link : (struct value){MISSING},
                            .was_interrupted = rule->is_signal};
    return true;
}

static struct frame_rule read_rule(const struct frame *frame, uintptr_t instruction,
                                   const struct module *module)
{
    struct frame_rule rule;
    if (rule_of_signal_return(frame->pc, &rule) ||
        (module && cfi_find_rule(module->unwind_tables, instruction, &rule)))
        return rule;
    bool is_wild_call = frame->was_interrupted && !module && !peek_is_possible(instruction);
    return is_wild_call ? RULE_AT_ENTRY : RULE_OF_FRAME_POINTER;
}

static struct frame_rule rule_for(const struct frame *frame, struct module **module)
{
    /* A return address lies just past its call, perhaps already in the next function. */
    uintptr_t instruction = frame->was_interrupted ? frame->pc : frame->pc - 1;
    struct known_rule *known = table_find(&rules, &instruction, sizeof instruction);
    if (known && modules_epoch() && module_is_loaded(known->module)) {
        *module = known->module;
        return known->rule;
    }
    *module = modules_holding(instruction);
    struct frame_rule rule = read_rule(frame, instruction, *module);
    if (*module && !known && table_count(&rules) < MOST_RULES)
        known = table_obtain(&rules, &instruction, sizeof instruction, sizeof *known);
    if (*module && known) {
        known->module = *module;
        known->rule = rule;
    }
    return rule;
}

COLD const struct trace *unwinder_walk(const struct origin *origin, size_t most)
{
    ASSERT_LOCKED();
    struct trace *trace = &walk.trace;
    struct frame frame = {.pc = origin->pc,
                          .sp = origin->sp,
                          .fp = {PRESENT, origin->fp},
                          .link = {origin->link ? PRESENT : MISSING, origin->link & address_mask},
                          .was_interrupted = true};
    walk.base = origin->sp;
    walk.readable_page = origin->sp / SMALLEST_PAGE;
    walk.can_be_learnt = true;
    walk.count = trace->depth = 0;
    struct frame_rule rule;
    do {
        rule = rule_for(&frame, &trace->modules[trace->depth]);
        trace->frames[trace->depth++] = frame.pc + frame.was_interrupted;
    } while (trace->depth < most && step(&frame, &rule));
    trace->is_complete = rule.link.base == UNKNOWN;
    return trace;
}

COLD size_t unwinder_trace(uintptr_t *frames, size_t most)
{
    struct origin origin = unwinder_origin();
    if (!core_lock_patiently())
        return 0;
    const struct trace *trace = unwinder_walk(&origin, most < MOST_FRAMES ? most + 1 : MOST_FRAMES);
    size_t depth = trace->depth - 1;
    memcpy(frames, trace->frames + 1, depth * sizeof *frames);
    core_unlock();
    return depth;
}

/* Each probe that matches proves that a walk would read the next one, so no read can fault. */
__attribute__((no_sanitize("address", "thread"))) const void *unwinder_recognise(uintptr_t sp,
                                                                                 uint64_t *key)
{
    const uintptr_t *base = (const uintptr_t *)sp;
    const struct shortcut *shortcut = NULL;
    for (int tries = 0; tries < LONGEST_CHAIN && (shortcut = memo_find(*key)); tries++) {
        for (size_t i = 1; i <= USUAL_LINES; i++) /* so that the cache misses overlap */
            __builtin_prefetch((const char *)shortcut + i * CACHE_LINE);
        const uint64_t *probe = shortcut->probes, *end = probe + shortcut->count;
        while (probe < end && !((base[*probe >> ADDRESS_BITS] ^ *probe) & address_mask))
            probe++;
        if (probe == end)
            return shortcut->answer;
        *key = memo_mix(*key + (probe - shortcut->probes), base[*probe >> ADDRESS_BITS]);
    }
    return NULL;
}

COLD void unwinder_learn(uint64_t key, const void *answer)
{
    ASSERT_LOCKED();
    static unsigned char misses[1 << 14];
    unsigned char *count = &misses[key % LENGTH(misses)];
    if (!answer || !walk.can_be_learnt || !memo_has_room() || memo_find(key) ||
        ++*count < MISSES_TO_LEARN)
        return;
    *count = 0;
    struct shortcut *shortcut = arena_allocate(sizeof *shortcut + walk.count * sizeof *walk.probes);
    if (shortcut) {
        *shortcut = (struct shortcut){answer, walk.count};
        memcpy(shortcut->probes, walk.probes, walk.count * sizeof *walk.probes);
        memo_add(key, shortcut);
    }
}
