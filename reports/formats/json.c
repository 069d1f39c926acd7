/* The tables in reports/model/report_types.c decide the form. */
#include "reports/formats/json.h"

#include "reports/model/report_types.h"
#include "reports/support/json_writing.h"

void json_render(struct showing showing, FILE *out)
{
    if (showing.changes)
        json_write(out, &changes_type, showing.changes);
    else
        json_write(out, &report_type, showing.report);
}
