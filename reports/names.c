/* Shortens demangled names. */
#include "reports/names.h"

#include "reports/fail.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LIST = 24 };

static bool is_operator(const char *name, const char *at)
{
    while (at > name && strchr("<>-=", at[-1]))
        at--;
    return at - name >= 8 && strncmp(at - 8, "operator", 8) == 0;
}

/* The bracket that closes the list which opens here, or NULL. */
static const char *closing_bracket(const char *name, const char *opening)
{
    int depth = 0;
    for (const char *at = opening; *at; at++) {
        if (strchr("<>", *at) && is_operator(name, at))
            continue;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0)
            return at;
    }
    return NULL;
}

char *shorten_name(const char *name)
{
    char *result = must(malloc(strlen(name) + 1)), *end = result;
    for (const char *at = name; *at; at++) {
        bool opens = *at == '(' || (*at == '<' && !is_operator(name, at));
        const char *closing = opens ? closing_bracket(name, at) : NULL;
        *end++ = *at;
        if (closing && closing - at > LONGEST_LIST) {
            end = stpcpy(end, "...");
            at = closing - 1;
        }
    }
    *end = '\0';
    return result;
}
