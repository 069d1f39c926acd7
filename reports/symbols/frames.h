/* Symbolised frames, and what the built-in rules say of each. They are kept across records. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

struct frame {
    json_t *json;
    bool is_runtime, is_framework, is_plumbing, is_filler, is_interpreter, is_startup, makes_handle;
    bool is_named_like_api;                    /* and has no line to show whose it is */
    const char *library;                       /* the vendor's, or NULL */
    const char *memory_owner, *resource_owner; /* who keeps what is made under it, or NULL */
};

struct frames {
    size_t count; /* more than one where code was inlined */
    struct frame items[];
};

struct object_file {
    const char *path;
    struct binary *binary; /* NULL if it is missing, or was rebuilt */
};

/* The file of a record's module, or the copy that the process made of it. */
const struct object_file *frames_open(const json_t *module);
/* The file may be NULL. */
const struct frames *frames_at(const struct object_file *file, json_int_t address);
/* For a frame that the record gives by its line. */
const struct frames *frames_of_source(const json_t *source);
