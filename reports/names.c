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

/* The parameters are the last list in the name, so it is read from its end. */
bool signature_has_pointer(const char *name, long long index)
{
    const char *end = name + strlen(name), *opening = end;
    if (end == name || end[-1] != ')')
        return false;
    for (int depth = 0; --opening > name && (depth += (*opening == ')') - (*opening == '('));)
        continue;
    const char *last = NULL; /* the last mark outside brackets in the parameter */
    for (const char *at = opening + 1; at < end; at++) {
        const char *closing = strchr("<(", *at) ? closing_bracket(name, at) : NULL;
        if (closing && *at == '(' && at[1] == '*') /* a pointer to an array, or to a function */
            last = closing[1] == '(' ? NULL : at + 1;
        if (closing)
            at = closing;
        else if (strchr("*&", *at))
            last = at;
        else if ((*at == ',' || at == end - 1) && index-- == 0)
            return last;
        else if (*at == ',')
            last = NULL;
    }
    return false;
}
