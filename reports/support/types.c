/* The plain types, and the deep copy of any type. */
#include "reports/support/types.h"

#include <string.h>

const struct type number_type = {SHAPE_NUMBER, sizeof(long long)};
const struct type optional_type = {SHAPE_OPTIONAL, sizeof(struct optional)};
const struct type flag_type = {SHAPE_FLAG, sizeof(bool)};
const struct type text_type = {SHAPE_TEXT, sizeof(const char *)};
const struct type path_type = {SHAPE_PATH, sizeof(struct path)};
const struct type device_type = {SHAPE_DEVICE, sizeof(int)};
const struct type address_type = {SHAPE_ADDRESS, sizeof(struct address)};
const struct type texts_type = {SHAPE_LIST, sizeof(struct texts), .element = &text_type};
const struct type numbers_type = {SHAPE_LIST, sizeof(struct numbers), .element = &number_type};
const struct type unknown_type = {SHAPE_UNKNOWN, sizeof(const char *)};

static const struct type named_value_type = {
    STRUCT(named_value, FIELD(named_value, name), FIELD(named_value, text))};
const struct type named_values_type = {SHAPE_NAMED, sizeof(struct named_values),
                                       .element = &named_value_type};

static void relocate_list(struct storage *storage, const struct type *element, void *value)
{
    struct any_list list;
    memcpy(&list, value, sizeof list);
    list.items = storage_copy(storage, list.items, list.count * element->size);
    list.capacity = list.count;
    for (size_t i = 0; i < list.count; i++)
        type_relocate(storage, element, list.items + i * element->size);
    memcpy(value, &list, sizeof list);
}

static void relocate_pointer(struct storage *storage, const struct type *element, void *value)
{
    void *target = NULL;
    memcpy(&target, value, sizeof target);
    if (!target)
        return;
    target = storage_copy(storage, target, element->size);
    type_relocate(storage, element, target);
    memcpy(value, &target, sizeof target);
}

void type_relocate(struct storage *storage, const struct type *type, void *value)
{
    switch (type->shape) {
    case SHAPE_TEXT:
    case SHAPE_UNKNOWN:
        *(const char **)value = storage_text(storage, *(const char **)value);
        break;
    case SHAPE_PATH:
        *(struct path *)value = path_of(storage, ((struct path *)value)->bytes);
        break;
    case SHAPE_STRUCT:
    case SHAPE_EITHER:
        for (const struct field *field = type->fields; field->type; field++)
            type_relocate(storage, field->type, (char *)value + field->offset);
        break;
    case SHAPE_POINTER:
        relocate_pointer(storage, type->element, value);
        break;
    case SHAPE_LIST:
    case SHAPE_NAMED:
        relocate_list(storage, type->element, value);
        break;
    case SHAPE_NUMBER:
    case SHAPE_OPTIONAL:
    case SHAPE_FLAG:
    case SHAPE_DEVICE:
    case SHAPE_ADDRESS:
    case SHAPE_CHOICE:
        break;
    }
}
