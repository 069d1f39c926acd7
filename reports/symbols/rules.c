/* Parses and matches kind:pattern lines. */
#include "reports/symbols/rules.h"

#include "core/base/embed.h"
#include "core/base/pattern.h"
#include "core/interface/owner_rules.h"
#include "reports/support/fail.h"

#include <ctype.h>
#include <stdlib.h>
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

struct rules rules_parse(struct storage *storage, const char *text)
{
    static const char owner_comment[] = "# owner:", byte_order_mark[] = "\xef\xbb\xbf";
    struct rules rules = {0};
    char *copy = must(strdup(text)), *rest = copy;
    const char *owner = NULL;
    for (int number = 1; rest; number++) {
        bool ends_with_pair = strncmp(rest + strcspn(rest, "\r\n"), "\r\n", 2) == 0;
        char *line = strsep(&rest, ends_with_pair ? "\n" : "\r\n");
        if (begins_with(line, byte_order_mark))
            line += strlen(byte_order_mark);
        if (begins_with(line, owner_comment))
            owner = trim(line + strlen(owner_comment));
        cut_comment(line);
        if (!*trim(line))
            continue;
        char *kind = trim(strsep(&line, ":"));
        for (char *letter = kind; *letter; letter++)
            *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));
        struct rule rule = {
            .line = number,
            .kind = storage_text(storage, kind),
            .pattern = storage_text(storage, line && *trim(line) ? trim(line) : NULL),
            .owner = storage_text(storage, owner),
        };
        APPEND(storage, rules, rule);
    }
    free(copy);
    return rules;
}

bool pattern_matches_frame(const char *pattern, const struct frame *frame)
{
    return pattern_matches(pattern, or_empty(frame->function)) ||
           pattern_matches(pattern, or_empty(frame->file.text)) ||
           pattern_matches(pattern, or_empty(frame->module)) ||
           (strchr(pattern, '/') && pattern_matches(pattern, or_empty(frame->path.text)));
}

static void sort_by_kind(struct rules by_kind[RULE_KIND_COUNT], const char *text)
{
#define NAME(kind, name) name,
    static const char *const names[] = {RULE_KINDS(NAME)};
    struct rules rules = rules_parse(storage_permanent(), text);
    FOR_EACH(rule, rules) {
        for (enum rule_kind kind = 0; kind < RULE_KIND_COUNT; kind++)
            if (rule->pattern && same_text(rule->kind, names[kind]))
                APPEND(storage_permanent(), by_kind[kind], *rule);
    }
}

const struct rule *rules_built_in(enum rule_kind kind, const struct frame *frame)
{
    static struct rules by_kind[RULE_KIND_COUNT];
    static bool is_read;
    if (!is_read) {
        sort_by_kind(by_kind, owners_rules());
        sort_by_kind(by_kind, frames_text);
        is_read = true;
    }
    FOR_EACH(rule, by_kind[kind]) {
        if (pattern_matches_frame(rule->pattern, frame))
            return rule;
    }
    return NULL;
}
