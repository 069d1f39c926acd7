/*
 * Reads the statement under a pragma as tokens of C or C++, without parsing it. A window slides
 * over the tokens, and each use of the pointer is judged by its neighbours: beside ==, ! or the
 * like, or as a whole condition, it is a comparison. Any other use may be an access. Where the
 * compiler gave the pointer no name, the region must have no indexing, dereference or call that
 * could be of it. Every doubt counts as an access, so that a finding is dropped only when the
 * source is plain.
 */
#include "reports/symbols/region_text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_FILE = 1 << 24 };

struct token {
    const char *start;
    size_t length; /* 0 at the end of the text */
};

static bool is_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static const char *past(const char *at, const char *mark)
{
    const char *found = strstr(at, mark);
    return found ? found + strlen(mark) : at + strlen(at);
}

/* `choices` has a space around each. */
static bool is_among(struct token token, const char *choices)
{
    for (const char *at = choices; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, token.start, token.length) == 0 && at[1 + token.length] == ' ')
            return true;
    return false;
}

static struct token token_after(struct token token)
{
    const char *at = token.start + token.length;
    while (isspace((unsigned char)*at) || (*at == '/' && (at[1] == '/' || at[1] == '*')))
        at = *at != '/' ? at + 1 : past(at + 2, at[1] == '/' ? "\n" : "*/");
    const char *end = at + (*at != '\0');
    if (is_letter(*at)) {
        while (is_letter(*end))
            end++;
    } else if (*at == '"' || *at == '\'') {
        while (*end && *end != *at)
            end += *end == '\\' && end[1] ? 2 : 1;
        end += *end != '\0';
    } else if (*at && is_among((struct token){at, 2}, " == != <= >= && || -> << >> ++ -- ")) {
        end++;
    }
    return (struct token){at, end - at};
}

/* A token, with the two in front of it and the one behind. */
struct window {
    struct token outer, before, token, after;
    bool is_cast_to_number;
};

static bool is_same(struct token a, struct token b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* Moves on by one token. A cast in front of a name is passed over. */
static struct window advance(struct window at)
{
    at = (struct window){at.before, at.token, at.after};
    if (is_among(at.token, " ( ") && !is_letter(*at.before.start)) {
        struct token last = at.token, next = token_after(last);
        for (; is_letter(*next.start) || is_among(next, " * "); next = token_after(next))
            last = next;
        bool is_number = is_among(last, " uintptr_t intptr_t uint64_t size_t long ");
        if ((is_number || is_among(last, " * ")) && is_among(next, " ) ") &&
            is_letter(*token_after(next).start)) {
            at.token = token_after(next);
            at.is_cast_to_number = is_number;
        }
    }
    at.after = token_after(at.token);
    return at;
}

static bool is_comparison(struct window at)
{
    static const char comparisons[] = " == != < > <= >= && || ";
    bool is_whole = is_among(at.after, comparisons) || is_among(at.after, " ) ; , ? ");
    if (is_among(at.before, comparisons) || is_among(at.before, " ! ") ||
        (at.is_cast_to_number && is_among(at.before, " = ")))
        return is_whole;
    if (is_among(at.after, comparisons) || is_among(at.after, " ? "))
        return is_among(at.before, " ( = , ; { ? : ");
    return is_among(at.outer, " if while ") && is_among(at.before, " ( ") && is_whole;
}

/* The clauses of a pragma lie between its start and its statement. */
struct region {
    const char *pragma, *statement;
};

static bool is_in_clause(struct region region, struct token name)
{
    for (struct token token = {region.pragma}; token.start < region.statement;
         token = token_after(token))
        if (is_same(token, name))
            return true;
    return false;
}

/* Whether the token may follow a pointer that no clause names, or pass one to a function. */
static bool may_access(struct region region, struct window at)
{
    bool follows_word = is_letter(*at.before.start);
    if (is_among(at.token, " [ -> "))
        return !follows_word || !is_in_clause(region, at.before);
    if (is_among(at.token, " ( "))
        return follows_word ? !is_among(at.before, " if while for ")
                            : is_among(at.before, " > ) ] ");
    return is_among(at.token, " * ");
}

/* Without a name for the pointer, all that may be it counts. */
static bool only_compares(struct region region, struct token name)
{
    struct token start = {region.statement};
    struct window at = advance((struct window){start, start, start, token_after(start)});
    bool compares = false;
    for (int depth = 0; at.token.length; at = advance(at)) {
        if (name.length ? is_same(at.token, name) && !is_comparison(at) : may_access(region, at))
            return false;
        compares |= name.length ? is_same(at.token, name) : is_among(at.token, " == != ! ");
        depth += is_among(at.token, " ( { ") - is_among(at.token, " ) } ");
        if (depth <= 0 && is_among(at.token, " ; } ") && !is_among(at.after, " else while , ( "))
            return compares;
    }
    return false;
}

/* Empty unless the line is a target directive: the file may have changed since the build. */
static struct region region_at(const char *text, long line)
{
    while (--line > 0 && *text)
        text = past(text, "\n");
    struct token token = {text};
    for (const char *const *word =
             (const char *const[]){" # ", " pragma ", " omp ", " target ", NULL};
         *word; word++)
        if (!is_among(token = token_after(token), *word))
            return (struct region){0};
    const char *pragma = text;
    do
        text = past(text, "\n");
    while (*text && text[text[-2] == '\r' ? -3 : -2] == '\\');
    return (struct region){pragma, text};
}

/* To be freed, or NULL. A report may name any path, so only a regular file is opened. */
static char *read_source(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LONGEST_FILE)
        return NULL;
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = calloc(status.st_size + 1, 1);
    if (text)
        text[fread(text, 1, status.st_size, file)] = '\0';
    fclose(file);
    return text;
}

bool region_only_compares(const char *path, long line, const char *pointer)
{
    char *text = read_source(path);
    struct region region = text ? region_at(text, line) : (struct region){0};
    bool answer = region.pragma && only_compares(region, (struct token){pointer, strlen(pointer)});
    free(text);
    return answer;
}
