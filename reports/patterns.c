/* Parses and matches kind:pattern lines. */
#include "reports/patterns.h"

#include "reports/fail.h"
#include "reports/fields.h"

#include <ctype.h>
#include <string.h>

#define EMBED(name, file)                                                                   \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" file "\"\n.byte 0\n.popsection"); \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(owners_text, DATA_FOLDER "/owners.supp");
EMBED(frames_text, DATA_FOLDER "/frames.supp");

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

json_t *patterns_parse(const char *text, const char *source)
{
    static const char owner_comment[] = "# owner:";
    json_t *rules = json_array();
    char *copy = must(strdup(text)), *rest = copy;
    const char *owner = NULL;
    for (int number = 1; rest; number++) {
        char *line = trim(strsep(&rest, "\n"));
        if (strncmp(line, owner_comment, strlen(owner_comment)) == 0)
            owner = trim(line + strlen(owner_comment));
        if (!*line || *line == '#')
            continue;
        const char *kind = trim(strsep(&line, ":"));
        if (!line || !*trim(line))
            fail("%s:%d: expected kind:pattern", source, number);
        json_t *rule = json_object();
        set_text(rule, "kind", kind);
        set_text(rule, "pattern", trim(line));
        set_text(rule, "owner", owner);
        json_array_append_new(rules, rule);
    }
    free(copy);
    return rules;
}

bool pattern_matches(const char *pattern, const char *text)
{
    bool anchored = *pattern == '^';
    for (pattern += anchored;; anchored = false) {
        size_t length = strcspn(pattern, "*"), left = strlen(text);
        if (!pattern[length] && length && pattern[length - 1] == '$') {
            length--;
            return (anchored ? left == length : left >= length) &&
                   memcmp(text + left - length, pattern, length) == 0;
        }
        const char *found =
            memmem(text, anchored && length < left ? length : left, pattern, length);
        if (!found || !pattern[length])
            return found;
        text = found + length;
        pattern += length + 1;
    }
}

const json_t *patterns_match_frame(const json_t *rules, const char *kind, const json_t *frame)
{
    const char *function = text_of(frame, "function"), *file = text_of(frame, "file");
    const char *module = text_of(frame, "module"), *path = text_of(frame, "path");
    FOR_EACH(rule, rules) {
        const char *pattern = text_of(rule, "pattern");
        if (field_is(rule, "kind", kind) &&
            (pattern_matches(pattern, function) || pattern_matches(pattern, file) ||
             pattern_matches(pattern, module) ||
             (strchr(pattern, '/') && pattern_matches(pattern, path))))
            return rule;
    }
    return NULL;
}

const json_t *patterns_built_in(void)
{
    static json_t *rules;
    if (!rules) {
        rules = patterns_parse(owners_text, "owners.supp");
        json_t *more = patterns_parse(frames_text, "frames.supp");
        json_array_extend(rules, more);
        json_decref(more);
    }
    return rules;
}
