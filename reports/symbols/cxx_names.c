/* Takes demangled names apart. */
#include "reports/symbols/cxx_names.h"

#include "reports/support/fail.h"
#include "reports/symbols/dwarf.h"

#include <ctype.h>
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

static size_t prefix_length(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? strlen(prefix) : 0;
}

/* The length of a piece at this place that the compiler has made up, or 0. */
static size_t made_up_length(const char *at)
{
    static const char *const fixed[] = {"(anonymous namespace)::", "(anonymous namespace)",
                                        "_debug__"};
    for (size_t i = 0; i < sizeof fixed / sizeof *fixed; i++)
        if (prefix_length(at, fixed[i]))
            return strlen(fixed[i]);
    const char *end = at;
    if (prefix_length(at, "{lambda") || prefix_length(at, "{unnamed") ||
        prefix_length(at, "[abi:") || prefix_length(at, " [clone ")) {
        for (int depth = 0; *end && (end <= at + 1 || depth); end++)
            depth += (*end == '{' || *end == '[') - (*end == '}' || *end == ']');
    } else if (prefix_length(at, "<lambda(") && closing_bracket(at, at)) {
        end = closing_bracket(at, at) + 1;
    } else if (prefix_length(at, "$_")) {
        end += strspn(at, "$_0123456789");
    }
    return end - at + (end > at && *at != '[' ? prefix_length(end, "::") : 0);
}

/* clang calls a target region __omp_offloading_DEVICE_FILE_FUNCTION_lLINE. */
static char *function_of_region(const char *name)
{
    int start = 0;
    if (sscanf(name, "__omp_offloading_%*[0-9a-f]_%*[0-9a-f]_%n", &start) < 0 || !start)
        return must(strdup(name));
    char *function = must(strdup(name + start)), *line = NULL;
    for (char *at = function; (at = strstr(at, "_l")); at++)
        line = isdigit((unsigned char)at[2]) ? at : line;
    if (line)
        *line = '\0';
    char *plain = demangle(function);
    free(function);
    return plain;
}

/*
 * Copies the name from left to right, and leaves out what a rebuild or another compiler may change:
 * pieces that the compiler made up, spaces, a suffix such as .cold or $_omp_fn$0, and lists of
 * parameters. The function's own list stays if `keeps_parameters` asks for it. One that is followed
 * by :: belongs to an enclosing function, and always goes. The brackets in the name of an operator,
 * such as operator() or operator<, open no list.
 */
char *stable_name(const char *name, bool keeps_parameters)
{
    char *whole = function_of_region(name), *result = must(strdup(whole)), *end = result;
    int depth = 0; /* in lists of template arguments and of parameters */
    for (const char *at = whole; *at;) {
        bool is_name = is_operator(whole, at) && (*at != '(' || at[-1] == 'r');
        bool has_begun = end > result;
        const char *closing = *at == '(' && !is_name ? closing_bracket(whole, at) : NULL;
        if (made_up_length(at)) {
            at += made_up_length(at);
        } else if (!depth && has_begun && strchr(".$@", *at)) {
            break;
        } else if (closing && (depth ? prefix_length(closing, ")::") != 0
                                     : !keeps_parameters || strstr(closing, "::"))) {
            at = closing + 1 + prefix_length(closing + 1, " const");
        } else {
            depth += is_name ? 0 : (*at == '<' || closing) - (depth && (*at == '>' || *at == ')'));
            if (*at != ' ')
                *end++ = *at;
            at++;
        }
    }
    *end = '\0';
    free(whole);
    return result;
}

/*
 * The last * or & of a parameter, or NULL. The parameters are the last list in the name, so it is
 * read from its end.
 */
static const char *pointer_mark(const char *name, long long index)
{
    const char *end = name + strlen(name), *opening = end;
    if (end == name || end[-1] != ')')
        return NULL;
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
    return NULL;
}

bool signature_has_pointer(const char *name, long long index)
{
    return pointer_mark(name, index);
}

bool signature_points_to_const(const char *name, long long index)
{
    const char *mark = pointer_mark(name, index);
    size_t length = strlen(" const");
    return mark && (size_t)(mark - name) > length && prefix_length(mark - length, " const");
}
