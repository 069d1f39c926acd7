/*
 * Describes C types to the code that reads, writes and copies them, so that each struct has one
 * table of fields for all three. See reports/model/report_types.c for the tables.
 */
#pragma once

#include "reports/support/values.h"

enum shape {
    SHAPE_NUMBER,   /* long long, never negative */
    SHAPE_OPTIONAL, /* struct optional */
    SHAPE_FLAG,     /* bool */
    SHAPE_TEXT,     /* const char * */
    SHAPE_PATH,     /* struct path; KEY_hex holds the bytes of one that is not UTF-8 */
    SHAPE_DEVICE,   /* int, which is NO_DEVICE when absent */
    SHAPE_ADDRESS,  /* struct address: a JSON array of the module, if it has one, and the offset */
    SHAPE_CHOICE,   /* an enum, which JSON has by name */
    SHAPE_STRUCT,   /* a JSON object */
    SHAPE_POINTER,  /* to a struct, or NULL */
    SHAPE_LIST,     /* see DECLARE_LIST */
    SHAPE_EITHER,   /* a struct of two fields: a JSON array fills the first, an object the second */
    SHAPE_NAMED,    /* struct named_values: a JSON object of any numbers and texts */
    SHAPE_UNKNOWN,  /* const char *: the JSON of all members that no earlier field has taken */
};

struct type {
    enum shape shape;
    size_t size;
    const struct field *fields;         /* of a struct; the last has no type */
    void (*after_reading)(void *value); /* optional, for a struct */
    const struct type *element;         /* of a list or a pointer */
    /* The name of each value of a choice. The value whose name is NULL stands for absence. */
    const char *(*name_of)(int value);
    int choices;
};

enum presence {
    OPTIONAL, /* left out if it is NULL, false or absent; numbers never are */
    ALWAYS,   /* written even if it is false or empty, though a file may lack it */
    REQUIRED, /* always written, and a file that lacks it is damaged */
    INTERNAL, /* only copied */
};

struct field {
    /* Without a key, this struct's fields lie in the JSON object of the outer struct. */
    const char *key;
    size_t offset;
    const struct type *type;
    enum presence presence;
};

struct named_value {
    const char *name;
    const char *text; /* NULL if it is a number */
    long long number;
};
DECLARE_LIST(named_values, struct named_value);

extern const struct type number_type, optional_type, flag_type, text_type, path_type, device_type,
    address_type, texts_type, numbers_type, named_values_type, unknown_type;

/* clang-format off */
/* The compiler picks the description of a plain type, so the two cannot disagree. */
#define TYPE_OF(value) _Generic(value,    \
    long long: &number_type,              \
    struct optional: &optional_type,      \
    bool: &flag_type,                     \
    const char *: &text_type,             \
    struct path: &path_type,              \
    int: &device_type,                    \
    struct address: &address_type,        \
    struct texts: &texts_type,            \
    struct numbers: &numbers_type,        \
    struct named_values: &named_values_type)

/* The rows of a table. Each may end with a presence. The first is for a member of any type. */
#define TYPED(key, owner, member, type, ...) {key, offsetof(struct owner, member), type, __VA_ARGS__}
#define KEYED(key, owner, member, ...) \
    TYPED(key, owner, member, TYPE_OF(((struct owner *)0)->member), __VA_ARGS__)
#define FIELD(owner, member, ...) KEYED(#member, owner, member, __VA_ARGS__)
/* clang-format on */

#define FIELDS(...) .fields = ((const struct field[]){__VA_ARGS__, {0}})
#define STRUCT(name, ...) .shape = SHAPE_STRUCT, .size = sizeof(struct name), FIELDS(__VA_ARGS__)
#define LIST_OF(of) (&(const struct type){SHAPE_LIST, sizeof(struct any_list), .element = &(of)})
#define POINTER_TO(of) (&(const struct type){SHAPE_POINTER, sizeof(void *), .element = &(of)})
#define CHOICE(name, count) SHAPE_CHOICE, sizeof(int), .name_of = (name), .choices = (count)

/* What every list looks like. It is moved with memcpy, since the types of the items differ. */
DECLARE_LIST(any_list, char);

/* Copies all that the value points to into the storage, so that it outlasts its present owner. */
void type_relocate(struct storage *storage, const struct type *type, void *value);
