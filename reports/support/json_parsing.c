/*
 * Jansson's values take some twenty times the room of their text, so a large file is never held as
 * values all at once:
 * - Jansson parses any value that is short.
 * - Of a long object or list, this file reads the brackets, colons and commas, and treats each
 *   member or item in the same way.
 * - A short object in a long list is parsed only to check it. The list keeps it packed: as a string
 *   that holds a zero byte and then the object's text. Jansson refuses such a string in a file, so
 *   it cannot be mistaken for another. json_item parses it again when it is needed.
 */
#include "reports/support/json_parsing.h"

#include "reports/support/fail.h"

#include <errno.h>
#include <jansson.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_SHORT = 64 << 10, DEEPEST_SPLIT = 8 };

/* After a failure, it stands at the fault. */
struct cursor {
    const char *at, *end;
};

static void skip_space(struct cursor *text)
{
    while (text->at < text->end && *text->at && strchr(" \t\r\n", *text->at))
        text->at++;
}

static bool take(struct cursor *text, char mark)
{
    skip_space(text);
    bool is_next = text->at < text->end && *text->at == mark;
    text->at += is_next;
    return is_next;
}

/* The next value, if it ends within this many bytes. */
static json_t *parse_within(struct cursor *text, size_t length)
{
    json_error_t error;
    json_t *value = json_loadb(text->at, length, JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY, &error);
    text->at += error.position;
    return value;
}

static json_t *parse_value(struct cursor *text, int depth);

static bool parse_member(struct cursor *text, int depth, json_t *object)
{
    json_t *key = parse_within(text, text->end - text->at);
    json_t *value = json_is_string(key) && take(text, ':') ? parse_value(text, depth) : NULL;
    bool is_added = value && json_object_set_new(object, json_string_value(key), value) == 0;
    json_decref(key);
    return is_added;
}

static bool parse_item(struct cursor *text, int depth, json_t *list)
{
    const char *start = text->at;
    json_t *item = parse_value(text, depth);
    if (json_is_object(item) && text->at - start <= LONGEST_SHORT) {
        json_decref(item);
        item = must(json_sprintf("%c%.*s", '\0', (int)(text->at - start), start));
    }
    return item && json_array_append_new(list, item) == 0;
}

/* An object or a list, whose opening bracket is next. */
static json_t *parse_in_parts(struct cursor *text, int depth)
{
    bool is_object = *text->at++ == '{', is_sound = false;
    char closing = is_object ? '}' : ']';
    json_t *value = is_object ? json_object() : json_array();
    if (take(text, closing))
        return value;
    do
        is_sound = (is_object ? parse_member : parse_item)(text, depth + 1, value);
    while (is_sound && take(text, ','));
    if (is_sound && take(text, closing))
        return value;
    json_decref(value);
    return NULL;
}

static json_t *parse_value(struct cursor *text, int depth)
{
    skip_space(text);
    struct cursor start = *text;
    size_t rest = text->end - text->at;
    if (rest <= LONGEST_SHORT || depth == DEEPEST_SPLIT || (*text->at != '{' && *text->at != '['))
        return parse_within(text, rest);
    json_t *value = parse_within(text, LONGEST_SHORT);
    if (value)
        return value;
    *text = start;
    return parse_in_parts(text, depth);
}

static char *describe_fault(const char *start, struct cursor fault, const char *path)
{
    size_t line = 1, column = 0;
    for (const char *at = start; at < fault.at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 0 : column + ((*at & 0xc0) != 0x80);
    }
    struct cursor whole = {start, fault.end};
    skip_space(&whole);
    if (fault.at == fault.end && (whole.at == whole.end || take(&whole, '{') || take(&whole, '[')))
        return format("%s is cut short: it ends at line %zu", path, line);
    return format("%s is not JSON: line %zu, column %zu", path, line, column);
}

json_t *json_of_text(const char *text, size_t length, const char *path, char **problem)
{
    bool has_byte_order_mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0;
    const char *start = has_byte_order_mark ? text + 3 : text;
    struct cursor cursor = {start, text + length};
    json_t *document = parse_value(&cursor, 0);
    if (document)
        skip_space(&cursor);
    if (document && cursor.at == cursor.end)
        return document;
    json_decref(document);
    *problem = describe_fault(start, cursor, path);
    return NULL;
}

json_t *json_of_file(const char *path, char **problem)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    char *text = NULL;
    size_t size = 0;
    ssize_t length = file ? getdelim(&text, &size, '\0', file) : -1;
    json_t *document = NULL;
    if (!file || ferror(file) || (length < 0 && !feof(file)))
        *problem = format("cannot read %s: %s", path, strerror(errno));
    else if (length <= 0)
        *problem = format("%s is cut short: it is empty", path);
    else
        document = json_of_text(text, length, path, problem);
    if (file)
        fclose(file);
    free(text);
    return document;
}

void json_close(json_t *document)
{
    json_decref(document);
}

json_t *json_item(json_t *list, size_t index)
{
    json_t *item = json_array_get(list, index);
    const char *text = json_string_length(item) ? json_string_value(item) : NULL;
    return text && !*text ? must(json_loads(text + 1, 0, NULL)) : json_incref(item);
}

static void unpack_all(json_t *json)
{
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach(json, key, member) {
        unpack_all(member);
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        json_array_set_new(json, i, json_item(json, i));
        unpack_all(json_array_get(json, i));
    }
}

char *json_text_of(json_t *part)
{
    unpack_all(part);
    return json_dumps(part, JSON_COMPACT);
}
