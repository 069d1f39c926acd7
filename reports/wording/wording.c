/* One template for each reason of each kind, filled from the finding's own fields. */
#include "reports/wording/wording.h"

#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/symbols/cxx_names.h"

#include <string.h>

/*
 * {name} is a detail or a field, {name:size} one in bytes, {call} the offending call, {block} the
 * block concerned, {what} its label, and {amount} all that a site has left. A line that lacks a
 * value is left out.
 */
static const struct {
    const char *kind, *reason, *text;
} templates[] = {
#include "reports/wording/templates.h"
};

struct phrase wording_size(json_int_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct phrase phrase;
    double value = (double)bytes / 1024;
    int unit = 0;
    for (; value >= 1023.5; unit++)
        value /= 1024;
    int decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    if (bytes < 1024)
        snprintf(phrase.text, sizeof phrase.text, "%lld B", bytes);
    else
        snprintf(phrase.text, sizeof phrase.text, "%.*f %s", decimals, value, units[unit]);
    return phrase;
}

struct phrase wording_count(json_int_t count, const char *noun)
{
    struct phrase phrase;
    const char *plural = strstr(noun, "launch") || strstr(noun, "process") ? "es" : "s";
    snprintf(phrase.text, sizeof phrase.text, "%lld %s%s", count, noun, count == 1 ? "" : plural);
    return phrase;
}

struct phrase wording_time(json_int_t nanoseconds)
{
    static const char *const units[] = {"us", "ms", "s"};
    struct phrase phrase;
    double value = (double)nanoseconds / 1000;
    int unit = 0;
    for (; value >= 999.5 && unit < 2; unit++)
        value /= 1000;
    snprintf(phrase.text, sizeof phrase.text, "%.*f %s", value < 9.95, value, units[unit]);
    return phrase;
}

/* Exact while that is easy to read, since a size often identifies a block. */
static struct phrase exact_size(json_int_t bytes)
{
    return bytes < 1 << 20 ? wording_count(bytes, "byte") : wording_size(bytes);
}

static void write_memory(FILE *out, const json_t *subject)
{
    if (field_is(subject, "type", "memory"))
        fprintf(out, "%s memory", text_of(subject, "space"));
    else
        fputs(text_of(subject, "type"), out);
    if (has(subject, "space_alias"))
        fprintf(out, " (Kokkos's %s space)", text_of(subject, "space_alias"));
    if (has(subject, "device"))
        fprintf(out, " on GPU %lld", number_of(subject, "device"));
}

static void write_block(FILE *out, const json_t *finding, json_int_t bytes)
{
    if (has(finding, "label"))
        fprintf(out, "\"%s\", ", text_of(finding, "label"));
    fprintf(out, "%s of ", exact_size(bytes).text);
    write_memory(out, json_object_get(finding, "subject"));
}

static void write_amount(FILE *out, const json_t *finding)
{
    const json_t *subject = json_object_get(finding, "subject");
    json_int_t count = number_of(finding, "count"), bytes = number_of(finding, "bytes");
    if (strstr(text_of(subject, "type"), "memory") && !field_is(subject, "type", "memory pool")) {
        write_block(out, finding, bytes);
        fprintf(out, " in %s", wording_count(count, "block").text);
        return;
    }
    fputs(wording_count(count, text_of(subject, "type")).text, out);
    if (bytes)
        fprintf(out, " (%s)", exact_size(bytes).text);
}

/* Where a kernel got an address from. */
static bool write_word(FILE *out, const json_t *details)
{
    if (has(details, "functor_offset"))
        fprintf(out, "byte %lld of the functor that was uploaded for it",
                number_of(details, "functor_offset"));
    else if (has(details, "table_offset"))
        fprintf(out, "byte %lld of the table in ", number_of(details, "table_offset"));
    else if (has(details, "member_offset"))
        fprintf(out, "byte %lld of ", number_of(details, "member_offset"));
    if (has(details, "argument"))
        fprintf(out, "argument %lld", number_of(details, "argument"));
    return has(details, "argument") || has(details, "functor_offset");
}

/* Returns false if the finding has no such value. */
static bool write_value(FILE *out, const json_t *finding, char *name)
{
    const json_t *subject = json_object_get(finding, "subject");
    const char *style = name;
    name = strsep((char **)&style, ":");
    const json_t *value = json_object_get(json_object_get(finding, "details"), name);
    value = value ? value : json_object_get(finding, name);

    if (strcmp(name, "call") == 0) {
        fputs(text_of(json_object_get(finding, "calls"), "at"), out);
    } else if (strcmp(name, "maker") == 0) {
        fputs(text_of(json_object_get(finding, "calls"), "allocated"), out);
    } else if (strcmp(name, "earlier") == 0) {
        fputs(text_of(json_object_get(finding, "calls"), "earlier"), out);
    } else if (strcmp(name, "what") == 0) {
        fprintf(out, has(finding, "label") ? "\"%s\"" : "data%s", text_of(finding, "label"));
    } else if (style && strcmp(style, "time") == 0) {
        fputs(wording_time(number_of(finding, name)).text, out);
    } else if (strcmp(name, "word") == 0) {
        return write_word(out, json_object_get(finding, "details"));
    } else if (strcmp(name, "block") == 0 && has(subject, "size")) {
        write_block(out, finding, number_of(subject, "size"));
    } else if (strcmp(name, "amount") == 0 && subject) {
        write_amount(out, finding);
    } else if (json_is_string(value) && style) {
        char *name_in_short = shorten_name(json_string_value(value));
        fputs(name_in_short, out);
        free(name_in_short);
    } else if (json_is_string(value)) {
        fputs(json_string_value(value), out);
    } else if (json_is_integer(value) && style) {
        fputs(exact_size(json_integer_value(value)).text, out);
    } else if (json_is_integer(value)) {
        fprintf(out, "%lld", json_integer_value(value));
    } else {
        return false;
    }
    return true;
}

static json_t *fill_line(const json_t *finding, char *template)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    bool whole = true;
    while (template) {
        fputs(strsep(&template, "{"), out);
        if (template)
            whole &= write_value(out, finding, strsep(&template, "}"));
    }
    fclose(out);
    json_t *line = whole ? json_string(text) : NULL;
    free(text);
    return line;
}

static const char *template_for(const json_t *finding)
{
    for (size_t i = 0; i < sizeof templates / sizeof *templates; i++)
        if (field_is(finding, "kind", templates[i].kind) &&
            field_is(finding, "reason", templates[i].reason))
            return templates[i].text;
    return "found at sites beyond the limit of the report";
}

void wording_apply(json_t *finding)
{
    char *copy = must(strdup(template_for(finding)));
    json_t *lines = json_array();
    for (char *rest = copy; rest;)
        json_array_append_new(lines, fill_line(finding, strsep(&rest, "\n")));
    set_text(finding, "message",
             json_array_size(lines) ? json_string_value(json_array_get(lines, 0)) : "");
    json_array_remove(lines, 0);
    if (has(finding, "stack_cut_at"))
        append_text(lines, "a stack was cut at %lld frames; stack_depth=N keeps more",
                    number_of(finding, "stack_cut_at"));
    json_object_set_new(finding, "explanation", lines);
    free(copy);
}
