/* docs/architecture.md has the steps to add a format. */
#include "reports/formats/formats.h"

#include "core/base/compiler.h"
#include "reports/analysis/suppressions.h"
#include "reports/formats/html/html.h"
#include "reports/formats/json.h"
#include "reports/formats/junit.h"
#include "reports/formats/markdown.h"
#include "reports/formats/sarif.h"
#include "reports/support/fail.h"

#define OPTION(name) offsetof(struct options, name)

static void render_suppressions(struct showing showing, FILE *out)
{
    suppressions_generate(showing.report, showing.settings, out);
}

static const struct {
    size_t option;
    renderer *render;
} formats[] = {
    {OPTION(json), json_render},         {OPTION(html), html_render},
    {OPTION(sarif), sarif_render},       {OPTION(junit), junit_render},
    {OPTION(markdown), markdown_render}, {OPTION(gen_suppressions), render_suppressions},
};
_Static_assert(LENGTH(formats) == OUTPUT_COUNT, "each output among the options needs a renderer");

renderer *format_renderer(const struct option *output)
{
    for (size_t i = 0; i < LENGTH(formats); i++)
        if (formats[i].option == output->offset)
            return formats[i].render;
    fail("there is no format for the option %s", output->name);
}
