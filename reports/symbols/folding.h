/* Turns the raw stacks of a record into the frames that a report shows. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct resolver {
    json_t *modules; /* by index */
    json_t *notices, *calls;
};

struct resolved {
    json_t *frames;      /* the program's own, innermost first */
    const char *call;    /* the function that the program called */
    const char *library; /* the vendor library that the call was made in, or NULL */
    bool made_handle;    /* the library's call gave the program a handle to destroy */
    bool is_in_framework;
    const char *memory_owner, *resource_owner; /* who keeps what the call makes, or NULL */
};

/* Problems with the files are appended to the notices. */
struct resolver resolver_open(const json_t *modules, json_t *notices);
void resolver_close(struct resolver *resolver);
/* The frames that are folded away are appended to `folded`, unless that is NULL. */
struct resolved resolver_stack(struct resolver *resolver, const json_t *raw, json_t *folded);
/* The name of the variable at a raw address, to be freed. */
char *resolver_variable(struct resolver *resolver, const json_t *raw);
/* The same, but NULL where no symbol says it. */
char *resolver_symbol(struct resolver *resolver, const json_t *raw);
bool resolver_is_in_library(struct resolver *resolver, const json_t *raw);
