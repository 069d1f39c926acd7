/* Parses and matches kind:pattern lines. */
#include "reports/symbols/rules.h"

#include "core/base/embed.h"
#include "core/base/pattern.h"
#include "core/interface/owner_rules.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"

#include <ctype.h>
#include <string.h>

EMBED(frames_text, DATA_FOLDER "/symbols/frames.supp");

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* A # within a word is part of it, as in the name of a lambda. */
static void cut_comment(char *line)
{
    for (char *at = line; (at = strchr(at, '#')); at++)
        if (at == line || isspace((unsigned char)at[-1])) {
            *at = '\0';
            return;
        }
}

json_t *patterns_parse(const char *text)
{
    static const char owner_comment[] = "# owner:", byte_order_mark[] = "\xef\xbb\xbf";
    json_t *rules = json_array();
    char *copy = must(strdup(text)), *rest = copy;
    const char *owner = NULL;
    for (int number = 1; rest; number++) {
        bool ends_with_pair = strncmp(rest + strcspn(rest, "\r\n"), "\r\n", 2) == 0;
        char *line = strsep(&rest, ends_with_pair ? "\n" : "\r\n");
        if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
            line += strlen(byte_order_mark);
        if (strncmp(line, owner_comment, strlen(owner_comment)) == 0)
            owner = trim(line + strlen(owner_comment));
        cut_comment(line);
        if (!*trim(line))
            continue;
        json_t *rule = json_pack("{si}", "line", number);
        char *kind = trim(strsep(&line, ":"));
        for (char *letter = kind; *letter; letter++)
            *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
        set_text(rule, "kind", kind);
        set_text(rule, "pattern", line && *trim(line) ? trim(line) : NULL);
        set_text(rule, "owner", owner);
        json_array_append_new(rules, rule);
    }
    free(copy);
    return rules;
}

bool pattern_matches_frame(const char *pattern, const json_t *frame)
{
    return pattern_matches(pattern, text_of(frame, "function")) ||
           pattern_matches(pattern, text_of(frame, "file")) ||
           pattern_matches(pattern, text_of(frame, "module")) ||
           (strchr(pattern, '/') && pattern_matches(pattern, text_of(frame, "path")));
}

static void sort_by_kind(json_t *by_kind, const char *text)
{
    json_t *rules = patterns_parse(text);
    FOR_EACH(rule, rules) {
        json_array_append(array_in(by_kind, text_of(rule, "kind")), rule);
    }
    json_decref(rules);
}

const json_t *patterns_built_in(const char *kind, const json_t *frame)
{
    static json_t *by_kind;
    if (!by_kind) {
        by_kind = json_object();
        sort_by_kind(by_kind, owners_rules());
        sort_by_kind(by_kind, frames_text);
    }
    FOR_EACH(rule, json_object_get(by_kind, kind)) {
        if (pattern_matches_frame(text_of(rule, "pattern"), frame))
            return rule;
    }
    return NULL;
}
