/* Reads a region as tokens of C or C++. Any use that is not plainly a comparison may be an access.
 */
#include "reports/region_text.h"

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

/* `outer` is the token in front of `before`. */
static bool is_comparison(struct token outer, struct token before, struct token after)
{
    static const char comparisons[] = " == != < > <= >= && || ";
    if (is_among(before, comparisons) || is_among(before, " ! "))
        return is_among(after, comparisons) || is_among(after, " ) ; , ? ");
    if (is_among(after, comparisons) || is_among(after, " ? "))
        return is_among(before, " ( = , ; { ? : ");
    return is_among(outer, " if while ") && is_among(before, " ( ") && is_among(after, " ) ");
}

static bool statement_only_compares(const char *text, struct token name)
{
    struct token outer = {text}, before = {text}, token = token_after(before);
    bool is_named = false;
    for (int depth = 0; token.length; outer = before, before = token, token = token_after(token)) {
        struct token after = token_after(token);
        if (token.length == name.length && memcmp(token.start, name.start, name.length) == 0) {
            if (!is_comparison(outer, before, after))
                return false;
            is_named = true;
        }
        depth += is_among(token, " ( { ") - is_among(token, " ) } ");
        if (depth <= 0 && is_among(token, " ; } ") && !is_among(after, " else while , ( "))
            return is_named;
    }
    return false;
}

/* NULL unless the line is a target directive: the file may have changed since the build. */
static const char *statement_under(const char *text, long line)
{
    while (--line > 0 && *text)
        text = past(text, "\n");
    struct token token = {text};
    for (const char *const *word =
             (const char *const[]){" # ", " pragma ", " omp ", " target ", NULL};
         *word; word++)
        if (!is_among(token = token_after(token), *word))
            return NULL;
    do
        text = past(text, "\n");
    while (*text && text[text[-2] == '\r' ? -3 : -2] == '\\');
    return text;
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
    const char *statement = text ? statement_under(text, line) : NULL;
    bool only_compares =
        statement && statement_only_compares(statement, (struct token){pointer, strlen(pointer)});
    free(text);
    return only_compares;
}
