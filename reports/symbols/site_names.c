/* Leaves out what the compiler, the runtime or the choice of a thread has put into a stack. */
#include "reports/symbols/site_names.h"

#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/symbols/cxx_names.h"
#include "reports/symbols/rules.h"

#include <string.h>

static char *name_of_frame(const json_t *frame, enum precision precision)
{
    const char *function = text_of(frame, "function");
    if (!*function) /* a stripped program may have been renamed, so only its frames' count is left
                     */
        return format("?");
    if (has(frame, "language"))
        return format("%s:%s", basename(text_of(frame, "file")), function);
    char *whole = format("%s%s", precision >= BY_SCOPES ? text_of(frame, "scope") : "", function);
    char *name = stable_name(whole, precision >= BY_SCOPES && has(frame, "overloaded"));
    free(whole);
    return name;
}

static bool is_users(const json_t *frame)
{
    return !patterns_built_in("startup", frame) && !patterns_built_in("runtime", frame) &&
           !patterns_built_in("filler", frame);
}

/* What called a parallel region or a task shows only on the thread that began it. */
static void write_stack(FILE *out, const json_t *stack, enum precision precision)
{
    char *last = NULL;
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frame = json_array_get(stack, i);
        if (last && patterns_built_in("scheduler", frame))
            break;
        if (!is_users(frame))
            continue;
        char *name = name_of_frame(frame, precision);
        bool is_repeated = last && has(frame, "function") && strcmp(name, last) == 0;
        if (!is_repeated)
            fprintf(out, last ? " < %s" : " in %s", name);
        if (!is_repeated && precision == BY_LINES && has(frame, "line"))
            fprintf(out, ":%lld:%lld", number_of(frame, "line"), number_of(frame, "column"));
        else if (!is_repeated && precision == BY_LINES)
            fprintf(out, "+%s", text_of(frame, "offset"));
        free(last);
        last = name;
        if (patterns_built_in("outlined", frame))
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

char *site_name(const json_t *row, enum precision precision)
{
    bool is_finding = has(row, "stacks");
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    fputs(is_finding ? text_of(json_object_get(row, "calls"), "at") : text_of(row, "call"), out);
    if (is_finding && *text_of(row, "label"))
        write_label(out, text_of(row, "label"));
    if (*text_of(row, "kernel")) {
        char *kernel = stable_name(text_of(row, "kernel"), false);
        fprintf(out, " of %s", kernel);
        free(kernel);
    }
    write_stack(out,
                is_finding ? json_object_get(json_object_get(row, "stacks"), "at")
                           : json_object_get(row, "stack"),
                precision);
    fclose(out);
    for (char *at = text; *at; at++) /* what would end a suppression's line, or begin a comment */
        if ((unsigned char)*at < ' ' || (*at == ' ' && (at[1] == '#' || !at[1])))
            *at = '?';
    return text;
}
