/* Leaves out what the compiler, the runtime or the choice of a thread has put into a stack. */
#include "reports/symbols/site_names.h"

#include "reports/support/fail.h"
#include "reports/symbols/cxx_names.h"
#include "reports/symbols/rules.h"

#include <stdlib.h>
#include <string.h>

static char *name_of_frame(const struct frame *frame, enum precision precision)
{
    const char *function = or_empty(frame->function);
    /* An installed library gets no offset, since that would change with each upgrade. */
    if (!*function && precision == BY_OFFSETS && !rules_built_in(RULE_INSTALLED, frame))
        return format("?+%s", or_empty(frame->offset));
    /* A stripped program may have been renamed, so all that is left is the count of its frames. */
    if (!*function)
        return format("?");
    if (frame->language != FRAME_NATIVE)
        return format("%s:%s", basename(or_empty(frame->file.text)), function);
    char *whole = format("%s%s", precision >= BY_SCOPES ? or_empty(frame->scope) : "", function);
    char *name = stable_name(whole, precision >= BY_SCOPES && frame->overloaded);
    free(whole);
    return name;
}

static bool is_users(const struct frame *frame)
{
    return !rules_built_in(RULE_STARTUP, frame) && !rules_built_in(RULE_RUNTIME, frame) &&
           !rules_built_in(RULE_FILLER, frame);
}

/* Stops at a parallel region or a task, whose callers show only on the thread that began it. */
static void write_stack(FILE *out, struct stack stack, enum precision precision)
{
    char *last = NULL;
    FOR_EACH(frame, stack) {
        if (last && rules_built_in(RULE_SCHEDULER, frame))
            break;
        if (!is_users(frame))
            continue;
        char *name = name_of_frame(frame, precision);
        bool is_repeated = last && frame->function && strcmp(name, last) == 0;
        if (!is_repeated)
            fprintf(out, last ? " < %s" : " in %s", name);
        if (!is_repeated && precision == BY_LINES && frame->line.is_set)
            fprintf(out, ":%lld:%lld", frame->line.value, frame->column.value);
        else if (!is_repeated && precision == BY_LINES)
            fprintf(out, "+%s", or_empty(frame->offset));
        free(last);
        last = name;
        if (rules_built_in(RULE_OUTLINED, frame))
            break;
    }
    free(last);
}

/* The bounds of an array section, as in a[0:n], say nothing of which variable it is. */
static void write_label(FILE *out, const char *label)
{
    fputs(" \"", out);
    for (const char *at = label; *at; at++) {
        const char *end = at;
        for (int depth = *at == '['; depth && *++end;)
            depth += (*end == '[') - (*end == ']');
        if (*end && memchr(at, ':', end - at))
            at = end;
        else
            fputc(*at, out);
    }
    fputc('"', out);
}

/* Replaces what would end a suppression's line, or begin a comment in it. */
static char *as_one_line(char *text)
{
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || (*at == ' ' && (at[1] == '#' || !at[1])))
            *at = '?';
    return text;
}

char *site_name_of_finding(const struct finding *finding, enum precision precision)
{
    struct text_stream name;
    FILE *out = text_stream_open(&name);
    fputs(or_empty(finding->calls[ROLE_AT]), out);
    if (*or_empty(finding->label))
        write_label(out, finding->label);
    if (*or_empty(finding->kernel)) {
        char *kernel = stable_name(finding->kernel, false);
        fprintf(out, " of %s", kernel);
        free(kernel);
    }
    write_stack(out, finding->stacks[ROLE_AT], precision);
    return as_one_line(text_stream_close(&name));
}

char *site_name_of_call(const struct call_site *site, enum precision precision)
{
    struct text_stream name;
    fputs(or_empty(site->call), text_stream_open(&name));
    write_stack(name.out, site->stack, precision);
    return as_one_line(text_stream_close(&name));
}
