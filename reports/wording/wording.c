/* Fills the template of a finding's reason from the finding's own fields. */
#include "reports/wording/wording.h"

#include "core/base/compiler.h"
#include "reports/support/fail.h"
#include "reports/symbols/cxx_names.h"
#include "reports/wording/remedies.h"
#include "reports/wording/templates.h"

#include <stdlib.h>
#include <string.h>

static const char *const templates[REASON_COUNT] = {
#define TEMPLATE(kind, reason, ...) [REASON_##kind##_##reason] = WORDING_##kind##_##reason,
    FINDING_REASONS(TEMPLATE)};

struct phrase wording_size(long long bytes)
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

struct phrase wording_count(long long count, const char *noun)
{
    struct phrase phrase;
    const char *plural = strstr(noun, "launch") || strstr(noun, "process") ? "es" : "s";
    snprintf(phrase.text, sizeof phrase.text, "%lld %s%s", count, noun, count == 1 ? "" : plural);
    return phrase;
}

struct phrase wording_time(long long nanoseconds)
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
static struct phrase exact_size(long long bytes)
{
    return bytes < 1 << 20 ? wording_count(bytes, "byte") : wording_size(bytes);
}

static void write_memory(FILE *out, const struct subject *subject)
{
    bool has_space = subject->place.space != SPACE_COUNT;
    if (same_text(subject->type, allocation_kind_name(BLOCK_DEVICE))) /* which is just "memory" */
        fprintf(out, "%s ", has_space ? space_name(subject->place.space) : "");
    if (same_text(subject->type, allocation_kind_name(SUBALLOCATION_TENSOR)))
        fprintf(out, "%s memory", or_empty(subject->pool));
    else
        fputs(subject->type, out);
    if (subject->space_alias)
        fprintf(out, " (Kokkos's %s space)", subject->space_alias);
    if (subject->place.device != NO_DEVICE)
        fprintf(out, " on GPU %d", subject->place.device);
}

static void write_labelled_memory(FILE *out, const struct finding *finding, long long bytes)
{
    if (finding->label)
        fprintf(out, "\"%s\", ", finding->label);
    fprintf(out, "%s of ", exact_size(bytes).text);
    write_memory(out, finding->subject);
}

/* {block}: the block that the finding is about. */
static bool write_block(FILE *out, const struct finding *finding)
{
    if (!finding->subject || !finding->subject->size.is_set)
        return false;
    write_labelled_memory(out, finding, finding->subject->size.value);
    return true;
}

/* {amount}: all that a site has left behind. */
static bool write_amount(FILE *out, const struct finding *finding)
{
    if (!finding->subject)
        return false;
    if (finding_is_about_resource(finding)) {
        fputs(wording_count(finding->count, finding->subject->type).text, out);
        if (finding->bytes)
            fprintf(out, " (%s)", exact_size(finding->bytes).text);
    } else {
        write_labelled_memory(out, finding, finding->bytes);
        bool is_tensor =
            same_text(finding->subject->type, allocation_kind_name(SUBALLOCATION_TENSOR));
        fprintf(out, " in %s", wording_count(finding->count, is_tensor ? "tensor" : "block").text);
    }
    return true;
}

/* {what}: the data that a copy moves. */
static bool write_what(FILE *out, const struct finding *finding)
{
    if (finding->label)
        fprintf(out, "\"%s\"", finding->label);
    else
        fputs("data", out);
    return true;
}

/* {reads}: what a copy does to the side that is wrong. */
static bool write_reads(FILE *out, const struct finding *finding)
{
    const struct named_value *side = finding_detail(finding, "side");
    fputs(!side ? "uses" : same_text(side->text, "source") ? "reads" : "writes", out);
    return true;
}

/* {buffer}: the block, in a word or two. */
static bool write_buffer(FILE *out, const struct finding *finding)
{
    const char *type = finding->subject ? finding->subject->type : "";
    if (finding->label)
        fprintf(out, "\"%s\"", finding->label);
    else if (same_text(type, allocation_kind_name(SUBALLOCATION_TENSOR)))
        fputs("a tensor", out);
    else if (same_text(type, allocation_kind_name(BLOCK_VARIABLE)))
        fputs("a mapped variable", out);
    else
        fputs("an allocation", out);
    return true;
}

/* {variable}: a mapped variable, in a sentence. */
static bool write_variable(FILE *out, const struct finding *finding)
{
    if (finding->label)
        fprintf(out, "\"%s\"", finding->label);
    else
        fputs("a mapped variable", out);
    return true;
}

/* {clause}: the same, as a directive would list it. All of it must not overwrite newer parts. */
static bool write_clause(FILE *out, const struct finding *finding)
{
    if (finding_detail(finding, "rest_may_be_newer"))
        fprintf(out, "only the changed part of %s", finding->label ? finding->label : "it");
    else
        fputs(finding->label ? finding->label : "...", out);
    return true;
}

/* {outside}: where an access lies, in front of what it is outside of. */
static bool write_outside(FILE *out, const struct finding *finding)
{
    const struct named_value *before = finding_detail(finding, "before"),
                             *behind = finding_detail(finding, "behind");
    if (before)
        fprintf(out, "that begin %s before", exact_size(before->number).text);
    else if (behind && behind->number)
        fprintf(out, "that begin %s past the end of", exact_size(behind->number).text);
    else
        fputs(behind ? "just past the end of" : "across the end of", out);
    return true;
}

/* {array}: a kernel's variable, or all of its shared or local memory. */
static bool write_array(FILE *out, const struct finding *finding)
{
    const struct named_value *memory = finding_detail(finding, "memory");
    if (memory && finding->label)
        fprintf(out, "the %s array \"%s\"", or_empty(memory->text), finding->label);
    else if (memory)
        fprintf(out, "its %s memory", or_empty(memory->text));
    return memory;
}

/* {word}: where a kernel got an address from. */
static bool write_word(FILE *out, const struct finding *finding)
{
    const struct named_value *functor = finding_detail(finding, "functor_offset");
    const struct named_value *table = finding_detail(finding, "table_offset");
    const struct named_value *member = finding_detail(finding, "member_offset");
    const struct named_value *argument = finding_detail(finding, "argument");
    if (argument && same_text(finding->kernel, REGION_KERNEL)) { /* it has no list of arguments */
        const struct named_value *pointer = finding_detail(finding, "pointer");
        if (pointer && pointer->text)
            fprintf(out, "the pointer \"%s\"", pointer->text);
        else
            fputs("a pointer that it uses", out);
        return true;
    }
    if (functor)
        fprintf(out, "byte %lld of the functor that was uploaded for it", functor->number);
    else if (table)
        fprintf(out, "byte %lld of the table in ", table->number);
    else if (member)
        fprintf(out, "byte %lld of ", member->number);
    if (argument)
        fprintf(out, "argument %lld", argument->number);
    return argument || functor;
}

/* Returns false if the finding has no such value. */
static bool find_value(const struct finding *finding, const char *name, struct named_value *value)
{
    const struct named_value numbers[] = {
        {"bytes", .number = finding->bytes},
        {"nanoseconds", .number = finding->nanoseconds.value},
    };
    const struct named_value texts[] = {
        {"call", .text = finding->calls[ROLE_AT]},
        {"earlier", .text = finding->calls[ROLE_EARLIER]},
        {"maker", .text = finding->calls[ROLE_ALLOCATED]},
        {"label", .text = finding->label},
        {"kernel", .text = finding->kernel},
        {"global", .text = finding->global},
        {"owner", .text = finding->owner},
        {"library", .text = finding->library},
    };
    const struct named_value *found = finding_detail(finding, name);
    for (size_t i = 0; !found && i < LENGTH(numbers); i++)
        found = same_text(numbers[i].name, name) ? &numbers[i] : NULL;
    for (size_t i = 0; !found && i < LENGTH(texts); i++)
        found = same_text(texts[i].name, name) && texts[i].text ? &texts[i] : NULL;
    if (found)
        *value = *found;
    return found;
}

static void write_styled(FILE *out, struct named_value value, const char *style)
{
    char *shortened = value.text && same_text(style, "name") ? shorten_name(value.text) : NULL;
    if (value.text)
        fputs(shortened ? shortened : value.text, out);
    else if (same_text(style, "size"))
        fputs(exact_size(value.number).text, out);
    else if (same_text(style, "time"))
        fputs(wording_time(value.number).text, out);
    else
        fprintf(out, "%lld", value.number);
    free(shortened);
}

/* The placeholder is name or name:style. Returns false if the finding has no such value. */
static bool write_placeholder(FILE *out, const struct finding *finding, char *placeholder)
{
    static const struct {
        const char *name;
        bool (*write)(FILE *out, const struct finding *finding);
    } phrases[] = {
        {"amount", .write = write_amount},   {"block", .write = write_block},
        {"buffer", .write = write_buffer},   {"reads", .write = write_reads},
        {"what", .write = write_what},       {"word", .write = write_word},
        {"outside", .write = write_outside}, {"array", .write = write_array},
        {"clause", .write = write_clause},   {"variable", .write = write_variable},
    };
    const char *name = strsep(&placeholder, ":");
    for (size_t i = 0; i < LENGTH(phrases); i++)
        if (same_text(phrases[i].name, name))
            return phrases[i].write(out, finding);
    struct named_value value;
    if (!find_value(finding, name, &value))
        return false;
    write_styled(out, value, placeholder);
    return true;
}

/* To be freed. Says in `is_whole` whether the finding had every value. */
static char *fill_line(const struct finding *finding, char *template, bool *is_whole)
{
    struct text_stream line;
    FILE *out = text_stream_open(&line);
    *is_whole = true;
    while (template) {
        fputs(strsep(&template, "{"), out);
        if (template && !write_placeholder(out, finding, strsep(&template, "}"))) {
            fputs("??", out);
            *is_whole = false;
        }
    }
    return text_stream_close(&line);
}

static const char *template_for(const struct finding *finding)
{
    if (finding->reason != REASON_COUNT)
        return templates[finding->reason];
    return finding_is_past_limit(finding) ? "found at sites beyond the limit of the report"
                                          : "a newer spacesan is needed to describe this";
}

/*
 * These kinds become notes in three ways: the program expects them, they are past the limit of
 * sites, or the region's source that would settle them is missing. Only the last is unconfirmed.
 */
static bool is_unconfirmed(const struct finding *finding)
{
    return finding->severity == SEVERITY_NOTE && !finding->expected &&
           !finding_is_past_limit(finding) &&
           (finding->kind == FINDING_STALE_DATA || finding->kind == FINDING_UNINITIALIZED_READ);
}

void wording_apply(struct storage *storage, struct finding *finding)
{
    if (finding->reason == REASON_COUNT && finding->message)
        return; /* a release that knows the reason has worded it */
    char *copy = must(strdup(template_for(finding))), *rest = copy;
    bool is_whole = false;
    finding->message =
        storage_take_text(storage, fill_line(finding, strsep(&rest, "\n"), &is_whole));
    finding->explanation = (struct texts){.is_present = true};
    if (is_unconfirmed(finding)) {
        finding->message = storage_format(storage, "unconfirmed: %s", finding->message);
        texts_add(storage, &finding->explanation,
                  "only the region's source can settle this: build with -g, and keep the source "
                  "where it was built");
    }
    while (rest) {
        char *line = fill_line(finding, strsep(&rest, "\n"), &is_whole);
        if (is_whole)
            texts_add(storage, &finding->explanation, "%s", line);
        free(line);
    }
    if (finding->stack_cut_at.is_set)
        texts_add(storage, &finding->explanation,
                  "a stack was cut at %lld frames; stack_depth=N keeps more",
                  finding->stack_cut_at.value);
    remedies_apply(storage, finding);
    free(copy);
}
