/* Finds the words that could be addresses in what a kernel is given. Needs the engine's lock. */
#pragma once

#include "core/launches.h"

enum word_origin {
    WORD_ARGUMENT, /* a whole argument */
    WORD_MEMBER,   /* inside one */
    WORD_STAGED,   /* in a functor that was uploaded to a variable or a buffer */
    WORD_TABLE,    /* in a small upload to a block that the kernel is given */
};

struct word {
    uintptr_t value;
    uint32_t offset;
    uint16_t argument;
    uint8_t origin, kind; /* a word_origin, and for an argument its parameter_kind */
};

enum { MOST_WORDS = 640 };
/* How far in front of its block the address of an array with a lower bound may lie. */
#define LARGEST_SHIFT ((uintptr_t)1 << 32)

struct words {
    struct word *items;
    uint32_t count, capacity;
    bool is_partial; /* the kernel may have been given more */
};

void words_add(struct words *words, struct word word);
/* The model gives all but the value, and the offset of the first byte. */
void words_scan(struct words *words, const void *bytes, size_t size, struct word model);
void words_of_arguments(struct words *words, const struct launch *launch);

/* A copy in the arena, of just the right size. */
struct words words_keep(const struct words *words);
void words_free(struct words *words);
