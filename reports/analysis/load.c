/* Tells a record from a report, and says what is wrong with a file that is neither. */
#include "reports/analysis/load.h"

#include "core/interface/record_format.h"
#include "reports/analysis/assemble.h"
#include "reports/model/record_types.h"
#include "reports/model/report_types.h"
#include "reports/support/fail.h"
#include "reports/support/json_parsing.h"
#include "reports/support/json_reading.h"

#include <stdlib.h>
#include <string.h>

/* It is read first, since the rest of a newer format may have any form. */
struct header {
    struct optional spacesan_record, schema;
};
static const struct type header_type = {
    STRUCT(header, FIELD(header, spacesan_record), FIELD(header, schema))};

static char *check_header(struct storage *storage, struct json_t *json, const char *path,
                          struct header *header)
{
    free(json_read(storage, json, &header_type, header)); /* what cannot be read stays 0 */
    bool is_record = header->spacesan_record.is_set;
    long long version = is_record ? header->spacesan_record.value : header->schema.value;
    if (version > (is_record ? RECORD_FORMAT : REPORT_SCHEMA))
        return format("%s has format %lld, which needs a newer spacesan", path, version);
    if (version < 1 || !json_has(json, "findings", SHAPE_LIST) ||
        !json_has(json, "totals", SHAPE_STRUCT))
        return format("%s is neither a record nor a report of spacesan", path);
    return NULL;
}

static char *read_output_path(struct document *document, struct json_t *json,
                              const struct option *option)
{
    const char *key = storage_format(document->storage, "%s" RECORD_OUTPUT_SUFFIX, option->name);
    const struct type type = {STRUCT(output_path, KEYED(key, output_path, path))};
    struct output_path output = {.option = option};
    char *damage = json_read(document->storage, json, &type, &output);
    if (output.path.bytes)
        APPEND(document->storage, document->outputs, output);
    return damage;
}

static char *read_record(struct document *document, struct json_t *json)
{
    FOR_EACH_OPTION(option) {
        char *damage = option_is_output(option) ? read_output_path(document, json, option) : NULL;
        if (damage)
            return damage;
    }
    document->record = storage_allocate(document->storage, 1, sizeof *document->record);
    return json_read(document->storage, json, &record_type, document->record);
}

static char *read_report(struct document *document, struct json_t *json, long long schema)
{
    document->report = storage_allocate(document->storage, 1, sizeof *document->report);
    *document->report = (struct report){.storage = document->storage, .schema = schema};
    return json_read(document->storage, json, &report_type, document->report);
}

/* Closes the JSON, which may be NULL. */
static struct document read_document(struct json_t *json, const char *path, char **problem)
{
    if (!json)
        return (struct document){0};
    struct document document = {.storage = storage_new()};
    struct header header = {0};
    char *damage = NULL;
    *problem = check_header(document.storage, json, path, &header);
    if (!*problem)
        damage = header.spacesan_record.is_set ? read_record(&document, json)
                                               : read_report(&document, json, header.schema.value);
    if (damage)
        *problem = format("%s is damaged: %s", path, damage);
    free(damage);
    json_close(json);
    if (!*problem)
        return document;
    storage_free(document.storage);
    return (struct document){0};
}

struct document load_document(const char *path, char **problem)
{
    return read_document(json_of_file(path, problem), path, problem);
}

struct document load_text(const char *text, char **problem)
{
    return read_document(json_of_text(text, strlen(text), "the text", problem), "the text",
                         problem);
}

struct report *load_as_report(struct document document)
{
    return document.record ? report_build(document.storage, document.record) : document.report;
}

struct document load_or_fail(const char *path)
{
    char *problem = NULL;
    struct document document = load_document(path, &problem);
    if (!document.storage)
        fail("%s", problem);
    return document;
}
