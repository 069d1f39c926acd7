/* The tables in reports/model/report_types.c decide the form. */
#include "reports/formats/json.h"

#include "reports/model/report_types.h"
#include "reports/support/json_writing.h"

void json_render(const struct report *report, const struct options *settings, FILE *out)
{
    (void)settings;
    json_write(out, &report_type, report);
}

void json_render_changes(const struct changes *changes, FILE *out)
{
    json_write(out, &changes_type, changes);
}
