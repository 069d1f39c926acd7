/* Builds Jansson's values from the tables of fields, and lets Jansson print them. */
#include "reports/support/json_writing.h"

#include "core/interface/spaces.h"
#include "reports/support/fail.h"
#include "reports/support/json_building.h"

#include <jansson.h>
#include <string.h>

static json_t *json_of(const struct type *type, const void *value, enum presence presence);

static json_t *json_of_string(const char *text)
{
    json_t *string = text ? json_string(text) : NULL;
    if (text && !string)
        fail("the report holds text that JSON cannot");
    return string;
}

static void add_path_bytes(json_t *object, const char *key, const struct path *path)
{
    if (same_text(path->text, path->bytes))
        return;
    char *hex_key = format("%s_hex", key), *digits = must(calloc(2 * strlen(path->bytes) + 1, 1));
    for (size_t i = 0; path->bytes[i]; i++)
        snprintf(digits + 2 * i, 3, "%02x", (unsigned char)path->bytes[i]);
    json_object_set_new(object, hex_key, json_string(digits));
    free(digits);
    free(hex_key);
}

/* The items of a field of the struct. There are none unless it is a list. */
static struct any_list items_of(const struct field *field, const char *value)
{
    struct any_list list = {0};
    if (field->type && field->type->shape == SHAPE_LIST)
        memcpy(&list, value + field->offset, sizeof list);
    return list;
}

/* An outline has null in the place of each of its own lists that has items. */
static json_t *json_of_struct(const struct type *type, const char *value, bool is_outline)
{
    json_t *object = json_object();
    for (const struct field *field = type->fields; field->type; field++) {
        const void *member = value + field->offset;
        if (field->presence == INTERNAL)
            continue;
        json_t *json = is_outline && items_of(field, value).count
                           ? json_null()
                           : json_of(field->type, member, field->presence);
        if (json && field->key)
            json_object_set(object, field->key, json);
        else if (json)
            json_object_update_missing(object, json);
        if (json && field->type->shape == SHAPE_PATH)
            add_path_bytes(object, field->key, member);
        json_decref(json);
    }
    return object;
}

static json_t *json_of_list(const struct type *element, const void *value, enum presence presence)
{
    struct any_list list;
    memcpy(&list, value, sizeof list);
    if (!list.count && !list.is_present && presence == OPTIONAL)
        return NULL;
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++)
        json_array_append_new(array, json_of(element, list.items + i * element->size, ALWAYS));
    return array;
}

static json_t *json_of_named(const struct named_values *values)
{
    json_t *object = values->count || values->is_present ? json_object() : NULL;
    FOR_EACH(each, *values) {
        json_object_set_new(object, each->name,
                            each->text ? json_of_string(each->text) : json_integer(each->number));
    }
    return object;
}

static json_t *json_of_choice(const struct type *type, const void *value)
{
    int choice = 0;
    memcpy(&choice, value, sizeof choice);
    return json_of_string(type->name_of(choice));
}

static json_t *json_of_pointer(const struct type *element, const void *value)
{
    const void *target = NULL;
    memcpy(&target, value, sizeof target);
    return target ? json_of(element, target, ALWAYS) : NULL;
}

/* NULL for a value that is left out. */
static json_t *json_of(const struct type *type, const void *value, enum presence presence)
{
    const struct optional *optional = value;
    const char *const *text = (const char *const *)value;
    switch (type->shape) {
    case SHAPE_NUMBER:
        return json_integer(*(const long long *)value);
    case SHAPE_OPTIONAL:
        return optional->is_set ? json_integer(optional->value) : NULL;
    case SHAPE_FLAG:
        return *(const bool *)value ? json_true() : presence == OPTIONAL ? NULL : json_false();
    case SHAPE_TEXT:
        return json_of_string(presence == OPTIONAL ? *text : or_empty(*text));
    case SHAPE_PATH:
        return json_of_string(((const struct path *)value)->text);
    case SHAPE_DEVICE:
        return *(const int *)value == NO_DEVICE ? NULL : json_integer(*(const int *)value);
    case SHAPE_CHOICE:
        return json_of_choice(type, value);
    case SHAPE_STRUCT:
        return json_of_struct(type, value, false);
    case SHAPE_POINTER:
        return json_of_pointer(type->element, value);
    case SHAPE_LIST:
        return json_of_list(type->element, value, presence);
    case SHAPE_NAMED:
        return json_of_named(value);
    case SHAPE_UNKNOWN:
        return *text ? json_loads(*text, 0, NULL) : NULL;
    case SHAPE_ADDRESS: /* only raw records have these two, and the library writes those */
    case SHAPE_EITHER:
        break;
    }
    return NULL;
}

static void write_items(FILE *out, const struct type *element, struct any_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        fputs(i ? ",\n  " : "[\n  ", out);
        json_print_nested(out, json_of(element, list.items + i * element->size, ALWAYS), 2);
    }
    fputs("\n ]", out);
}

/* Jansson's values take many times the room of their text, so lists go out an item at a time. */
void json_write(FILE *out, const struct type *type, const void *value)
{
    json_t *outline = json_of_struct(type, value, true), *member = NULL;
    const char *key = NULL, *separator = "\n ";
    fputc('{', out);
    json_object_foreach(outline, key, member) {
        const struct field *field = type->fields;
        while (field->type && !(field->key && strcmp(field->key, key) == 0))
            field++;
        fputs(separator, out);
        json_print_nested(out, json_of_string(key), 1);
        fputs(": ", out);
        if (items_of(field, value).count)
            write_items(out, field->type->element, items_of(field, value));
        else
            json_print_nested(out, json_incref(member), 1);
        separator = ",\n ";
    }
    fputs("\n}\n", out);
    json_decref(outline);
}

static void *allocate(size_t size)
{
    return must(malloc(size));
}

void json_fail_without_memory(void)
{
    json_set_alloc_funcs(allocate, free);
}
