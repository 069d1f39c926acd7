/* Copies runtime.ptx, with a number in place of each ${NAME}. */
#include "rewriter/runtime.h"

#include "core/base/compiler.h"
#include "core/base/embed.h"

#include <string.h>

EMBED(runtime_text, DATA_FOLDER "/runtime.ptx");

/* Launches whose numbers lie this close may run together, and log a violation once for all. */
enum { LAUNCHES_AT_ONCE = 16 };

/* ${NAME} is a constant, ${type} the size of a struct, and ${type.name} the offset of a member. */
#define NUMBER(name) .text = #name, .value = (name)
#define SIZE(type) .text = #type, .value = sizeof(struct type)
#define FIELD(type, name) .text = #type "." #name, .value = offsetof(struct type, name)

static const struct {
    const char *text;
    size_t value;
} numbers[] = {
    {NUMBER(BOUNDS_ARE_STRICT)},
    {NUMBER(BOUNDS_ARE_SURE)},
    {NUMBER(BOUNDS_ORIGIN_SHIFT)},
    {NUMBER(BOUNDS_TRACK_SHIFT)},
    {NUMBER(NO_ORIGIN)},
    {NUMBER(LOG_ENTRIES)},
    {NUMBER(LAUNCHES_AT_ONCE)},
    {NUMBER(USE_ROWS)},
    {NUMBER(MOST_TRACKED)},
    {NUMBER(POISON_FILTER_WORDS)},
    {NUMBER(POISON_WORD)},
    {NUMBER(VIOLATION_OUTSIDE)},
    {NUMBER(VIOLATION_MISALIGNED)},
    {NUMBER(VIOLATION_STRAY)},
    {NUMBER(VIOLATION_DOUBTFUL)},
    {NUMBER(VIOLATION_POISON)},
    {NUMBER(VIOLATION_MORE_POISON)},
    {NUMBER(VIOLATION_UNWRITTEN_SHARED)},
    {NUMBER(VIOLATION_RACE)},
    {NUMBER(VIOLATION_TWO_BLOCKS)},
    {NUMBER(VIOLATION_KINDS)},
    {NUMBER(SITE_READS)},
    {NUMBER(SITE_UPDATES)},
    {NUMBER(SITE_WRITES)},
    {SIZE(inquiry)},
    {SIZE(member_row)},
    {FIELD(member_row, width)},
    {FIELD(member_row, alignment)},
    {FIELD(member_row, reach)},
    {FIELD(member_row, site)},
    {FIELD(member_row, bit)},
    {FIELD(member_row, is_last)},
    {FIELD(inquiry, table)},
    {FIELD(inquiry, seen)},
    {FIELD(inquiry, alignment)},
    {FIELD(inquiry, reach)},
    {FIELD(inquiry, window_end)},
    {NUMBER(MANNER_KIND_SHIFT)},
    {NUMBER(MUST_BE_WRITTEN)},
    {NUMBER(MANNER_SITE_SHIFT)},
    {NUMBER(LAST_TICK)},
    {NUMBER(ONE_EPOCH)},
    {NUMBER(LAST_EPOCH)},
    {SIZE(bounds)},
    {FIELD(bounds, size)},
    {FIELD(bounds, tag)},
    {FIELD(bounds_table, live_count)},
    {FIELD(bounds_table, forbidden_count)},
    {FIELD(bounds_table, bounds)},
    {SIZE(violation)},
    {FIELD(violation, start)},
    {FIELD(violation, size)},
    {FIELD(violation, launch)},
    {FIELD(violation, site)},
    {FIELD(violation, tag)},
    {FIELD(violation, width)},
    {FIELD(violation, thread)},
    {FIELD(violation, block)},
    {FIELD(violation, kind)},
    {FIELD(violation, number)},
    {FIELD(violation_log, has_overflowed)},
    {FIELD(violation_log, entries)},
    {FIELD(check_state, candidate)},
    {FIELD(check_state, entrants)},
    {FIELD(check_state, logged)},
    {FIELD(check_state, uses)},
    {FIELD(check_state, stored_poison)},
    {FIELD(check_constants, log)},
};

static size_t number_named(struct output *output, const char *name, size_t length)
{
    for (size_t i = 0; i < LENGTH(numbers); i++)
        if (strlen(numbers[i].text) == length && memcmp(numbers[i].text, name, length) == 0)
            return numbers[i].value;
    give_up(output->workspace, OBSTACLE_NOT_COMPILED);
}

void runtime_emit(struct output *output, const struct checked_kernel *kernel)
{
    emit(output, ".visible .const .align 8 .b8 " CHECK_CONSTANTS "[%zu];\n",
         offsetof(struct check_constants, variables[kernel->variable_count]));
    /* For each site and kind of violation, $seen has the launch that last logged one. */
    emit(output, ".global .align 4 .b32 $seen[%u];\n",
         (kernel->site_count + MOST_TRACKED) * VIOLATION_KINDS);
    emit(output, ".global .align 4 .s32 $members[] = {\n");
    emit_text(output, output->members);
    emit(output, "0};\n");
    const char *rest = runtime_text;
    for (const char *mark; (mark = strstr(rest, "${")); rest = strchr(mark, '}') + 1)
        emit(output, "%.*s%zu", (int)(mark - rest), rest,
             number_named(output, mark + 2, strcspn(mark + 2, "}")));
    emit(output, "%s", rest);
}

void runtime_add_member(struct output *output, struct member_row row)
{
    struct text *before = output->to;
    output->to = &output->members;
    emit(output, "%d,%u,%u,%u,%u,%d,%u,\n", row.offset, row.width, row.alignment, row.reach,
         row.site, (int)row.bit, row.is_last);
    output->to = before;
    output->member_count++;
}
