/* The plain values that reports are made of. A text that is absent is NULL. */
#pragma once

#include "reports/support/lists.h"

#include <stdio.h>

DECLARE_LIST(texts, const char *);
DECLARE_LIST(numbers, long long);

/* A number that may be absent. Its value is then 0. */
struct optional {
    bool is_set;
    long long value;
};

/* Where code or a variable lay in the process that wrote a record. */
struct address {
    long long offset; /* within the module, or the whole address if no module holds it */
    int module;       /* its index in the record */
    bool is_present, has_module;
};

/*
 * A file's name may be any bytes, but JSON and terminals take only UTF-8. An absent path has NULL
 * in both members.
 */
struct path {
    const char *text;  /* to show */
    const char *bytes; /* to open */
};

static inline struct optional optional_of(long long value)
{
    return (struct optional){true, value};
}

/* The sum stops at the largest number, since a damaged file may hold any. */
long long sum_of(long long a, long long b);
void optional_add(struct optional *sum, struct optional part);
long long larger_of(long long a, long long b);
/* For comparisons that put the smaller first, and the larger first. */
int ascending(long long a, long long b);
int descending(long long a, long long b);

const char *or_empty(const char *text);
/* An absent text counts as an empty one. */
bool same_text(const char *a, const char *b);
bool begins_with(const char *text, const char *start);
bool texts_contain(struct texts texts, const char *text);
void texts_add(struct storage *storage, struct texts *texts, const char *pattern, ...)
    __attribute__((format(printf, 3, 4)));
void texts_add_once(struct storage *storage, struct texts *texts, const char *text);
/* NULL gives the absent path. */
struct path path_of(struct storage *storage, const char *bytes);
/* The bytes that hexadecimal digits spell, and a zero after them. To be freed. */
char *bytes_of_hex(const char *digits, size_t *size);

/* Collects what is written to `out`. It must stay in its place while it is open. */
struct text_stream {
    FILE *out;
    char *text;
    size_t length, capacity;
};
FILE *text_stream_open(struct text_stream *stream);
/* Returns the text, to be freed. */
char *text_stream_close(struct text_stream *stream);

/* A list of constant texts that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
