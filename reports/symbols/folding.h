/* Turns the raw stacks of a record into the frames that a report shows. */
#pragma once

#include "reports/model/record.h"

/* The stacks that have been resolved. A leak alone names the same one four times. */
struct shared_stacks {
    struct index index;
    DECLARE_LIST(stacks, struct stack) stacks;
};

/* What it returns lives in the report's storage. Problems with files go to the report's notices. */
struct resolver {
    struct report *report;
    struct raw_modules modules;
    struct shared_stacks *shared;
};

struct resolved {
    struct call_site site; /* with the program's own frames */
    const char *library;   /* the vendor library that the call was made in, or NULL */
    bool made_handle;      /* the library's call gave the program a handle to destroy */
    bool is_in_framework;
    const char *memory_owner, *resource_owner; /* who keeps what the call makes, or NULL */
};

/*
 * Equal stacks share their frames, so the caller must not change them. The frames that are folded
 * away are appended to `folded`, unless that is NULL.
 */
struct resolved resolver_stack(struct resolver resolver, const struct raw_stack *raw,
                               struct stack *folded);
/* The name of the variable at an address. */
const char *resolver_variable(struct resolver resolver, struct address address);
/* The same, but to be freed, and NULL where no symbol says it. */
char *resolver_symbol(struct resolver resolver, struct address address);
bool resolver_is_in_library(struct resolver resolver, struct address address);
