/* Escapes text as JSON requires, and replaces what is not UTF-8. Safe in a signal handler. */
#include "core/base/json_writer.h"

#include "core/base/writer.h"

#include <string.h>

static void begin_value(struct emitter *out, const char *key)
{
    writer_bytes(&out->writer, ",", out->needs_comma);
    if (key)
        writer_format(&out->writer, "\"%s\":", key);
    out->needs_comma = true;
}

void emit_open(struct emitter *out, const char *key, char bracket)
{
    begin_value(out, key);
    writer_bytes(&out->writer, &bracket, 1);
    out->needs_comma = false;
}

void emit_close(struct emitter *out, char bracket)
{
    writer_bytes(&out->writer, &bracket, 1);
    out->needs_comma = true;
}

void emit_number(struct emitter *out, const char *key, uint64_t value)
{
    begin_value(out, key);
    writer_format(&out->writer, "%lu", value > INT64_MAX ? INT64_MAX : value);
}

void emit_address(struct emitter *out, const char *key, uintptr_t address)
{
    begin_value(out, key);
    writer_format(&out->writer, "\"0x%lx\"", address);
}

void emit_boolean(struct emitter *out, const char *key, bool value)
{
    begin_value(out, key);
    writer_format(&out->writer, "%s", value ? "true" : "false");
}

void emit_string(struct emitter *out, const char *key, const char *text)
{
    if (!text)
        return;
    begin_value(out, key);
    writer_format(&out->writer, "\"");
    while (*text) {
        unsigned long byte = (unsigned char)*text;
        size_t length = utf8_length(text);
        if (byte < ' ' || byte == '"' || byte == '\\')
            writer_format(&out->writer, "\\u00%lx%lx", byte / 16, byte % 16);
        else if (length)
            writer_bytes(&out->writer, text, length);
        else
            writer_format(&out->writer, UTF8_REPLACEMENT);
        text += length ? length : 1;
    }
    writer_format(&out->writer, "\"");
}

void emit_hex(struct emitter *out, const char *key, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    begin_value(out, key);
    writer_format(&out->writer, "\"");
    for (const unsigned char *byte = bytes; size--; byte++)
        writer_bytes(&out->writer, (char[]){digits[*byte / 16], digits[*byte % 16]}, 2);
    writer_format(&out->writer, "\"");
}

void emit_path(struct emitter *out, const char *key, const char *path)
{
    emit_string(out, key, path);
    const char *rest = path ? path : "";
    while (*rest && utf8_length(rest))
        rest += utf8_length(rest);
    if (!*rest)
        return;
    char exact_key[32];
    struct writer name = writer_open(exact_key, sizeof exact_key, WRITER_NO_FILE);
    writer_format(&name, "%s_hex", key);
    emit_hex(out, exact_key, path, strlen(path));
}
