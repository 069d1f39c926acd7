/* Skips space and comments, and keeps words, literals and the commonest operators whole. */
#include "reports/symbols/tokens.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_FILE = 1 << 24 };

bool is_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

const char *past(const char *at, const char *mark)
{
    const char *found = strstr(at, mark);
    return found ? found + strlen(mark) : at + strlen(at);
}

bool is_among(struct token token, const char *choices)
{
    for (const char *at = choices; at[1]; at = strchr(at + 1, ' '))
        if (strncmp(at + 1, token.start, token.length) == 0 && at[1 + token.length] == ' ')
            return true;
    return false;
}

struct token token_after(struct token token)
{
    const char *at = token.start + token.length;
    while (isspace((unsigned char)*at) || (*at == '/' && (at[1] == '/' || at[1] == '*')))
        at = *at != '/' ? at + 1 : past(at + 2, at[1] == '/' ? "\n" : "*/");
    const char *end = at + (*at != '\0');
    if (is_letter(*at)) {
        while (is_letter(*end) || (*end == '.' && isdigit((unsigned char)*at)))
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

bool is_same(struct token a, struct token b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

const char *line_at(const char *text, long line)
{
    while (--line > 0 && *text)
        text = past(text, "\n");
    return text;
}

struct region region_at(const char *text, long line)
{
    text = line_at(text, line);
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

char *read_source(const char *path)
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
