/* Says what is wrong with a file that is neither. */
#include "reports/analysis/load.h"

#include "core/interface/record_format.h"
#include "reports/analysis/assemble.h"
#include "reports/support/fail.h"
#include "reports/support/json.h"

#include <errno.h>
#include <string.h>

static char *check(const json_t *document, const char *path)
{
    bool is_record = has(document, "spacesan_record");
    json_int_t version = number_of(document, is_record ? "spacesan_record" : "schema");
    if (version > (is_record ? RECORD_FORMAT : REPORT_SCHEMA))
        return format("%s has format %lld, which needs a newer spacesan", path, version);
    if (version < 1 || !json_is_array(json_object_get(document, "findings")) ||
        !json_is_object(json_object_get(document, "totals")))
        return format("%s is neither a record nor a report of spacesan", path);
    return NULL;
}

json_t *load_document(const char *path, char **problem)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    char *text = NULL;
    size_t size = 0;
    ssize_t length = file ? getdelim(&text, &size, '\0', file) : -1;
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *document = NULL;
    if (!file || ferror(file) || (length < 0 && !feof(file)))
        *problem = format("cannot read %s: %s", path, strerror(errno));
    else if (length <= 0)
        *problem = format("%s is cut short: it is empty", path);
    else if ((document = json_loadb(text + mark, length - mark, 0, &error)))
        *problem = check(document, path);
    else if (json_error_code(&error) == json_error_premature_end_of_input ||
             (error.position + mark >= (size_t)length && text[mark] == '{'))
        *problem = format("%s is cut short: it ends at line %d", path, error.line);
    else
        *problem = format("%s is not JSON: line %d, column %d", path, error.line, error.column);
    if (file)
        fclose(file);
    free(text);
    if (!*problem)
        return document;
    json_decref(document);
    return NULL;
}

json_t *load_as_report(json_t *document)
{
    if (!has(document, "spacesan_record"))
        return document;
    json_t *report = report_build(document);
    json_decref(document);
    return report;
}

json_t *load_report(const char *path)
{
    char *problem = NULL;
    json_t *document = load_document(path, &problem);
    if (!document)
        fail("%s", problem);
    return load_as_report(document);
}
