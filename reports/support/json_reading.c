/* Walks a parsed document, and puts each value where the tables of fields say. */
#include "reports/support/json_reading.h"

#include "core/interface/spaces.h"
#include "reports/support/fail.h"
#include "reports/support/json_parsing.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>

bool json_has(const json_t *document, const char *key, enum shape shape)
{
    const json_t *member = json_object_get(document, key);
    return shape == SHAPE_LIST     ? json_is_array(member)
           : shape == SHAPE_STRUCT ? json_is_object(member)
                                   : json_is_integer(member);
}

/*
 * Each function below returns NULL or a problem. A problem begins as " is not a list", and each
 * level on the way out puts its own key or index in front.
 */
static char *read_value(struct storage *storage, json_t *json, const struct type *type,
                        void *value);

static char *inside(const char *key, char *problem)
{
    char *longer = problem ? format(".%s%s", key, problem) : NULL;
    free(problem);
    return longer;
}

static char *read_number(const json_t *json, long long most, long long *number)
{
    *number = json_integer_value(json);
    if (!json_is_integer(json))
        return format(" is not a whole number");
    return *number < 0 || *number > most ? format(" is out of range") : NULL;
}

static char *read_device(const json_t *json, int *device)
{
    long long number = NO_DEVICE;
    char *problem = json ? read_number(json, INT_MAX, &number) : NULL;
    *device = (int)number;
    return problem;
}

static char *read_address(const json_t *array, struct address *address)
{
    size_t count = json_array_size(array);
    if (!json_is_array(array) || count > 2)
        return format(" is not an address");
    long long module = 0;
    char *problem = count == 2 ? read_number(json_array_get(array, 0), INT_MAX, &module) : NULL;
    *address =
        (struct address){.module = (int)module, .is_present = true, .has_module = count == 2};
    if (problem || !count)
        return problem;
    return read_number(json_array_get(array, count - 1), LLONG_MAX, &address->offset);
}

static char *read_choice(const json_t *json, const struct type *type, void *value)
{
    for (int choice = 0; choice < type->choices; choice++) {
        const char *name = type->name_of(choice);
        if (name ? same_text(name, json_string_value(json)) : !json) {
            memcpy(value, &choice, sizeof choice);
            return NULL;
        }
    }
    return format(json ? " has an unknown value" : " is missing");
}

static char *read_list(struct storage *storage, json_t *array, const struct type *element,
                       void *value)
{
    if (!json_is_array(array))
        return format(" is not a list");
    size_t count = json_array_size(array);
    struct any_list list = {.items = storage_allocate(storage, count, element->size),
                            .count = count,
                            .capacity = count,
                            .is_present = true};
    memcpy(value, &list, sizeof list);
    for (size_t i = 0; i < count; i++) {
        json_t *item = json_item(array, i);
        char *problem = read_value(storage, item, element, list.items + i * element->size);
        json_close(item);
        if (problem)
            return format("[%zu]%s", i, (char *)storage_adopt(storage, problem));
    }
    return NULL;
}

static char *read_named(struct storage *storage, json_t *object, struct named_values *values)
{
    if (!json_is_object(object))
        return format(" is not an object");
    const char *key = NULL;
    json_t *member = NULL;
    values->is_present = true;
    json_object_foreach(object, key, member) {
        struct named_value named = {storage_text(storage, key),
                                    storage_text(storage, json_string_value(member))};
        if (!named.text && !json_is_integer(member))
            return format(" holds what is neither a whole number nor a text");
        named.number = json_integer_value(member);
        APPEND(storage, *values, named);
    }
    return NULL;
}

static void read_path_bytes(struct storage *storage, json_t *object, const char *key,
                            struct path *path)
{
    char *hex_key = format("%s_hex", key);
    const char *digits = json_string_value(json_object_get(object, hex_key));
    size_t size = 0;
    if (digits && *digits && path->text)
        path->bytes = storage_adopt(storage, bytes_of_hex(digits, &size));
    json_object_del(object, hex_key);
    free(hex_key);
}

static char *read_field(struct storage *storage, json_t *object, const struct field *field,
                        void *value)
{
    enum shape shape = field->type->shape;
    json_t *member = json_object_get(object, field->key);
    char *problem = NULL;
    if (!member && field->presence == REQUIRED)
        problem = format(" is missing");
    else if (member || shape == SHAPE_DEVICE || shape == SHAPE_CHOICE) /* zero is a real value */
        problem = read_value(storage, member, field->type, value);
    if (shape == SHAPE_PATH)
        read_path_bytes(storage, object, field->key, value);
    json_object_del(object, field->key);
    return inside(field->key, problem);
}

static bool has_field(const struct type *type, const char *key)
{
    for (const struct field *field = type ? type->fields : NULL; field && field->type; field++)
        if (field->key && strcmp(field->key, key) == 0)
            return true;
    return false;
}

/* If an outer type shares the object, the keys that both types have are left to the outer one. */
static char *read_struct(struct storage *storage, json_t *object, const struct type *type,
                         const struct type *outer, char *value)
{
    char *problem = json_is_object(object) ? NULL : format(" is not an object");
    for (const struct field *field = type->fields; field->type && !problem; field++) {
        void *member = value + field->offset;
        if (field->type->shape == SHAPE_UNKNOWN && json_object_size(object))
            *(const char **)member = storage_adopt(storage, json_text_of(object));
        else if (field->type->shape == SHAPE_STRUCT && !field->key)
            problem = read_struct(storage, object, field->type, type, member);
        else if (field->key && field->presence != INTERNAL && !has_field(outer, field->key))
            problem = read_field(storage, object, field, member);
    }
    if (!problem && type->after_reading)
        type->after_reading(value);
    return problem;
}

static char *read_pointer(struct storage *storage, json_t *json, const struct type *element,
                          void *value)
{
    void *target = storage_allocate(storage, 1, element->size);
    memcpy(value, &target, sizeof target);
    return read_value(storage, json, element, target);
}

static char *read_value(struct storage *storage, json_t *json, const struct type *type, void *value)
{
    switch (type->shape) {
    case SHAPE_NUMBER:
        return read_number(json, LLONG_MAX, value);
    case SHAPE_OPTIONAL:
        ((struct optional *)value)->is_set = true;
        return read_number(json, LLONG_MAX, &((struct optional *)value)->value);
    case SHAPE_FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json) ? NULL : format(" is neither true nor false");
    case SHAPE_TEXT:
    case SHAPE_UNKNOWN:
        *(const char **)value = storage_text(storage, json_string_value(json));
        return json_is_string(json) ? NULL : format(" is not a text");
    case SHAPE_PATH:
        *(struct path *)value = path_of(storage, json_string_value(json));
        return json_is_string(json) ? NULL : format(" is not a text");
    case SHAPE_DEVICE:
        return read_device(json, value);
    case SHAPE_ADDRESS:
        return read_address(json, value);
    case SHAPE_CHOICE:
        return read_choice(json, type, value);
    case SHAPE_STRUCT:
        return read_struct(storage, json, type, NULL, value);
    case SHAPE_POINTER:
        return read_pointer(storage, json, type->element, value);
    case SHAPE_LIST:
        return read_list(storage, json, type->element, value);
    case SHAPE_NAMED:
        return read_named(storage, json, value);
    case SHAPE_EITHER:
        break;
    }
    const struct field *chosen = &type->fields[json_is_array(json) ? 0 : 1];
    return read_value(storage, json, chosen->type, (char *)value + chosen->offset);
}

char *json_read(struct storage *storage, json_t *document, const struct type *type, void *value)
{
    char *problem = read_value(storage, document, type, value);
    if (problem) /* without the dot in front of the first key */
        memmove(problem, problem + 1, strlen(problem));
    return problem;
}
