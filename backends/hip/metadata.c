/* Walks amdhsa.kernels in a code object's note. */
#include "backends/hip/metadata.h"

#include "backends/common/real_function.h"
#include "backends/hip/bundles.h"
#include "core/events/events.h"
#include "shim/loader/hook_table.h"

#include <stdlib.h>
#include <string.h>

#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#else
#include <amd_comgr.h>
#endif

typedef amd_comgr_metadata_node_t node;

/* NULL while comgr is not loaded, which a runtime may leave until it has a code object to read. */
static void *find_in_comgr(const char *name)
{
    return hook_find_next(name, NULL);
}

/* Calls a function of comgr, and says whether it succeeded. */
#define COMGR(name, ...)                                                                     \
    __extension__({                                                                          \
        __auto_type found =                                                                  \
            REAL_FUNCTION(__typeof__(&amd_comgr_##name), find_in_comgr, "amd_comgr_" #name); \
        found ? found(__VA_ARGS__) == AMD_COMGR_STATUS_SUCCESS : false;                      \
    })

/* Numbers come as text too. A missing field reads as "". To be freed; NULL without memory. */
static char *text_field(node map, const char *key)
{
    node value;
    size_t size = 0;
    if (!COMGR(metadata_lookup, map, key, &value))
        return strdup("");
    char *text = COMGR(get_metadata_string, value, &size, NULL) ? calloc(1, size + 1) : NULL;
    if (text)
        COMGR(get_metadata_string, value, &size, text);
    COMGR(destroy_metadata, value);
    return text;
}

static uint32_t number_field(node map, const char *key)
{
    char *text = text_field(map, key);
    uint32_t number = text ? strtoul(text, NULL, 10) : 0;
    free(text);
    return number;
}

/* Returns false if the map has no such list. */
static bool visit_list(node map, const char *key, void (*visit)(node, void *), void *data)
{
    node list, element;
    size_t count = 0;
    if (!COMGR(metadata_lookup, map, key, &list))
        return false;
    COMGR(get_metadata_list_size, list, &count);
    for (size_t i = 0; i < count && COMGR(index_list_metadata, list, i, &element); i++) {
        visit(element, data);
        COMGR(destroy_metadata, element);
    }
    COMGR(destroy_metadata, list);
    return true;
}

struct reading {
    kernel_visitor *visit;
    void *data;
    uint64_t architecture;
    size_t count;
    struct parameter parameters[MOST_PARAMETERS + 1];
};

static void read_parameter(node argument, void *data)
{
    struct reading *reading = data;
    char *kind = text_field(argument, ".value_kind");
    /* The runtime fills the hidden ones in itself. */
    if (kind && strncmp(kind, "hidden_", 7) != 0 && reading->count <= MOST_PARAMETERS)
        reading->parameters[reading->count++] = (struct parameter){
            number_field(argument, ".offset"), number_field(argument, ".size"),
            strcmp(kind, "global_buffer") == 0 ? PARAMETER_POINTER : PARAMETER_VALUE};
    free(kind);
}

static void read_kernel(node description, void *data)
{
    struct reading *reading = data;
    char *name = text_field(description, ".name");
    reading->count = 0;
    visit_list(description, ".args", read_parameter, reading);
    struct kernel head = {.name = name,
                          .most_threads = number_field(description, ".max_flat_workgroup_size"),
                          .shared_bytes = number_field(description, ".group_segment_fixed_size"),
                          .architecture = reading->architecture};
    const struct kernel *kernel = kernel_described(head, reading->parameters, reading->count);
    if (kernel && kernel->name)
        reading->visit(reading->data, kernel);
    free(name);
}

bool metadata_visit_kernels(const char *image, size_t size, const char *architecture,
                            kernel_visitor *visit, void *data)
{
    struct code_object object = bundle_open(image, size, architecture);
    struct reading reading = {.visit = visit,
                              .data = data,
                              .architecture = object.is_a_guess ? 0 : metadata_hash(architecture)};
    amd_comgr_data_t file;
    node root;
    bool read = false;
    if (object.bytes && COMGR(create_data, AMD_COMGR_DATA_KIND_EXECUTABLE, &file)) {
        if (COMGR(set_data, file, object.size, object.bytes) &&
            COMGR(get_data_metadata, file, &root)) {
            read = visit_list(root, "amdhsa.kernels", read_kernel, &reading);
            COMGR(destroy_metadata, root);
        }
        COMGR(release_data, file);
    }
    free(object.inflated);
    return read;
}
