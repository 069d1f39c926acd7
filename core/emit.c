/* An async-signal-safe JSON emitter. */
#include "core/emit.h"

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
