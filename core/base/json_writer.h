/* Emits JSON through a writer. A NULL key stands for an element of an array. */
#pragma once

#include "core/base/writer.h"

#include <stdint.h>

struct emitter {
    struct writer writer;
    bool needs_comma;
};

/* The bracket is one of { [ and } ]. */
void emit_open(struct emitter *out, const char *key, char bracket);
void emit_close(struct emitter *out, char bracket);
/* Numbers past INT64_MAX, which many parsers refuse, are written as INT64_MAX. */
void emit_number(struct emitter *out, const char *key, uint64_t value);
void emit_address(struct emitter *out, const char *key, uintptr_t address);
void emit_boolean(struct emitter *out, const char *key, bool value);
/* Emits nothing for NULL. */
void emit_string(struct emitter *out, const char *key, const char *text);
/* JSON holds only UTF-8, so any other path is also given exactly, under the key plus "_hex". */
void emit_path(struct emitter *out, const char *key, const char *path);
void emit_hex(struct emitter *out, const char *key, const void *bytes, size_t size);
