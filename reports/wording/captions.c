/* Names frames, places, sites and stacks. */
#include "reports/wording/captions.h"

#include "reports/analysis/triage.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"
#include "reports/symbols/cxx_names.h"
#include "reports/wording/wording.h"

#include <string.h>

char *caption_of_function(const json_t *frame)
{
    return shorten_name(has(frame, "function") ? text_of(frame, "function") : "??");
}

char *caption_of_position(const json_t *frame)
{
    if (has(frame, "line"))
        return format("%s:%lld", basename(text_of(frame, "file")), number_of(frame, "line"));
    return format("%s%s%s", text_of(frame, "module"), has(frame, "module") ? "+" : "",
                  text_of(frame, "offset"));
}

char *caption_of_place(const json_t *row, const char *space_key, const char *device_key)
{
    return has(row, device_key)
               ? format("%s %lld", text_of(row, space_key), number_of(row, device_key))
               : format("%s", text_of(row, space_key));
}

char *caption_of_pair(const json_t *row)
{
    char *from = caption_of_place(row, "from", "from_device"),
         *to = caption_of_place(row, "to", "to_device");
    char *pair = format("%s -> %s", from, to);
    free(to);
    free(from);
    return pair;
}

static void write_label(FILE *out, const json_t *site, const char *key)
{
    if (has(site, key))
        fprintf(out, " \"%s\"", text_of(site, key));
}

char *caption_of_site(const json_t *site)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    if (has(site, "grew_pool"))
        fprintf(out, "grew the pool of %s", text_of(site, "owner"));
    else
        fputs(text_of(site, "call"), out);
    write_label(out, site, "label");
    if (has(site, "copies")) {
        fprintf(out, ", %s", text_of(site, "from"));
        write_label(out, site, "from_label");
        fprintf(out, " -> %s", text_of(site, "to"));
        write_label(out, site, "to_label");
        fprintf(out, ", %s", wording_count(number_of(site, "copies"), "time").text);
    }
    if (has(site, "range"))
        fprintf(out, ", in %s", text_of(site, "range"));
    fclose(out);
    return text;
}

char *caption_of_members(const json_t *finding)
{
    const char *key = has(finding, "ranks") ? "ranks" : "pids", *list = text_of(finding, key);
    bool are_several = strpbrk(list, ",-");
    return *list ? format("%s %s",
                          key[0] == 'r' ? (are_several ? "on ranks" : "on rank")
                                        : (are_several ? "in processes" : "in process"),
                          list)
                 : NULL;
}

char *caption_of_summary(const json_t *report)
{
    const json_t *summary = json_object_get(report, "summary");
    return format(
        "%s, %s, %lld advice; %s leaked in %s; %s seen%s",
        wording_count(number_of(summary, "errors"), "error").text,
        wording_count(number_of(summary, "warnings"), "warning").text, number_of(summary, "advice"),
        wording_count(number_of(summary, "leaked_bytes"), "byte").text,
        wording_count(number_of(summary, "leaked_blocks"), "block").text,
        wording_count(number_of(json_object_get(report, "totals"), "launches"), "launch").text,
        json_is_true(json_object_get(report, "complete")) ? "" : "; INCOMPLETE");
}

static const char *title_of_call(const json_t *finding)
{
    const char *call = text_of(json_object_get(finding, "calls"), "at");
    if (has(json_object_get(finding, "details"), "access"))
        return "accessed at";
    bool is_launch =
        strstr(call, "Launch") || strstr(call, "::parallel_") || strcmp(call, "target") == 0;
    return has(finding, "kernel") && is_launch ? "launched at" : "called at";
}

struct role caption_of_role(const json_t *finding, int index)
{
    bool is_about_block =
        finding_is_leftover(finding) || field_is(finding, "kind", "unused-allocation");
    const struct role roles[STACK_ROLES] = {
        {is_about_block ? "" : "at", title_of_call(finding)},
        {"earlier", "earlier at"},
        {"freed", field_is(finding, "reason", "failed-free") ? "failed at" : "freed at"},
        {"allocated", "allocated at"},
    };
    return roles[index];
}
