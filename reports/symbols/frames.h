/* Symbolised frames, and what the built-in rules say of each. They are kept across records. */
#pragma once

#include "reports/model/record.h"

struct known_frame {
    struct frame frame;
    bool is_runtime, is_framework, is_plumbing, is_package, is_filler, is_interpreter, is_startup,
        makes_handle;
    bool is_named_like_api;                    /* and has no line to show whose it is */
    const char *library;                       /* the vendor's, or NULL */
    const char *memory_owner, *resource_owner; /* who keeps what is made under it, or NULL */
};
/* Those of one address: at least one, and more where code was inlined. */
DECLARE_LIST(known_frames, struct known_frame);

struct object_file {
    struct path path;
    struct binary *binary; /* NULL if it is missing, or was rebuilt */
};

/* The file of a record's module, or the copy that the process made of it. */
const struct object_file *frames_open(const struct raw_module *module);
/* The file may be NULL. */
struct known_frames frames_at(const struct object_file *file, long long address);
/* For a frame that the record gives by its line. */
struct known_frames frames_of_source(const struct frame *source);
