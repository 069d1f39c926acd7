/* Reads a source file as tokens of C or C++, without parsing it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct token {
    const char *start;
    size_t length; /* 0 at the end of the text */
};

/* The clauses of a pragma lie between its start and its statement. */
struct region {
    const char *pragma, *statement;
};

/* To be freed, or NULL. A report may name any path, so only a regular file is opened. */
char *read_source(const char *path);
/* The start of the line, counted from 1, or else the end of the text. */
const char *line_at(const char *text, long line);
/* Empty unless the line is a target directive: the file may have changed since the build. */
struct region region_at(const char *text, long line);

bool is_letter(char letter);
/* Just behind the next such mark, or else at the end of the text. */
const char *past(const char *at, const char *mark);
struct token token_after(struct token token);
/* `choices` has a space around each. */
bool is_among(struct token token, const char *choices);
bool is_same(struct token a, struct token b);
