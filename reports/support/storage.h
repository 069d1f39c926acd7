/* An arena: it owns all the memory of one report, and frees it in one step. */
#pragma once

#include <stddef.h>

struct storage;

struct storage *storage_new(void);
void storage_free(struct storage *storage);
/* The memory is zeroed. */
void *storage_allocate(struct storage *storage, size_t count, size_t size);
void *storage_copy(struct storage *storage, const void *bytes, size_t size);
/* Takes over memory from malloc, and returns it. */
void *storage_adopt(struct storage *storage, void *allocation);

/* These three give valid UTF-8, in which other bytes have become U+FFFD. NULL stays NULL. */
const char *storage_text(struct storage *storage, const char *text);
/* Frees the text that it is given. */
const char *storage_take_text(struct storage *storage, char *text);
const char *storage_format(struct storage *storage, const char *pattern, ...)
    __attribute__((format(printf, 2, 3)));

/* For caches, which last as long as the command. */
struct storage *storage_permanent(void);
