/* spacesan report: shows a raw record or a stored report. */
#include "core/record.h"
#include "reports/build.h"
#include "reports/commands.h"
#include "reports/fail.h"
#include "reports/fields.h"
#include "reports/output.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>

static const char usage[] =
    "Usage: spacesan report [--json PATH] FILE\n"
    "Prints a raw record or a JSON report as text. FILE may be - for standard input.\n\n"
    "  --json PATH   also write the report as JSON\n";

static json_t *load(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!file)
        fail("cannot read %s: %s", path, strerror(errno));
    json_error_t error;
    json_t *document = json_loadf(file, 0, &error);
    if (!document && json_error_code(&error) == json_error_premature_end_of_input)
        fail("%s is cut short: it ends at line %d", path, error.line);
    if (!document)
        fail("%s is not JSON: line %d, column %d", path, error.line, error.column);
    fclose(file);

    bool is_record = has(document, "spacesan_record");
    json_int_t version = number_of(document, is_record ? "spacesan_record" : "schema");
    if (version > (is_record ? RECORD_FORMAT : REPORT_SCHEMA))
        fail("%s has format %lld, which needs a newer spacesan", path, version);
    if (version < 1 || !json_is_array(json_object_get(document, "findings")) ||
        !has(document, "totals"))
        fail("%s is neither a record nor a report of spacesan", path);
    return document;
}

int command_report(int count, char **arguments)
{
    static const struct option flags[] = {
        {"json", required_argument, NULL, 'j'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *json = NULL;
    for (int flag; (flag = getopt_long(count, arguments, "h", flags, NULL)) != -1;) {
        if (flag != 'j') {
            fputs(usage, flag == 'h' ? stdout : stderr);
            return flag == 'h' ? 0 : EXIT_TROUBLE;
        }
        json = optarg;
    }
    if (optind != count - 1)
        fail("report takes one file; see spacesan report --help");

    /* It would fetch debug information over the network while a program waits to end. */
    unsetenv("DEBUGINFOD_URLS");
    const char *path = arguments[optind];
    json_t *document = load(path);
    json_t *report = has(document, "spacesan_record") ? report_build(document) : document;
    /* Only the library, which pipes its record in, has siblings that write at the same time. */
    if (json)
        output_json(report, json, strcmp(path, "-") == 0 ? number_of(document, "run_start") : 0);
    output_text(report);
    return 0;
}
