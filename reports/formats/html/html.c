/* Fills the slots of page/page.html. What must show without JavaScript is written here. */
#include "reports/formats/html/html.h"

#include "core/base/compiler.h"
#include "core/base/embed.h"
#include "reports/formats/html/page_data.h"
#include "reports/support/fail.h"
#include "reports/support/files.h"
#include "reports/support/markup.h"
#include "reports/wording/remedies.h"

#include <string.h>

EMBED(page_template, DATA_FOLDER "/formats/html/page/page.html");
EMBED(page_style, DATA_FOLDER "/formats/html/page/page.css");
EMBED(page_script, PAGE_SCRIPT);

enum { MOST_WITHOUT_SCRIPT = 100 };

static void write_marks(FILE *out, const struct overview *overview)
{
    files_write_marks(out, overview->report->process.pid, overview->report->process.running);
}

static void write_standing(FILE *out, const struct overview *overview)
{
    static const char *const classes[] = {"passed", "doubtful", "failed"};
    fputs(classes[overview->standing], out);
}

static void write_headline(FILE *out, const struct overview *overview)
{
    markup_text(out, overview->headline);
}

static void write_summary(FILE *out, const struct overview *overview)
{
    markup_text(out, overview->summary);
}

static void write_notices(FILE *out, const struct overview *overview)
{
    FOR_EACH(notice, overview->report->notices) {
        markup(out, "<li>%s</li>\n", *notice);
    }
}

static void write_findings(FILE *out, const struct overview *overview)
{
    size_t count = 0;
    FOR_EACH(listed, overview->findings) {
        const struct finding *finding = listed->finding;
        if (listed_finding_is_open(listed) && count++ < MOST_WITHOUT_SCRIPT)
            markup(out, "<li><b>%s %s</b> at <code>%s</code>: %s<br>%s</li>\n",
                   severity_name(finding->severity), finding->kind_name,
                   overview_position(overview, listed->location), finding->message,
                   remedy_of(finding));
    }
}

static void write_style(FILE *out, const struct overview *overview)
{
    (void)overview;
    fputs(page_style, out);
}

static void write_script(FILE *out, const struct overview *overview)
{
    (void)overview;
    fputs(page_script, out);
}

static const struct slot {
    const char *name;
    void (*write)(FILE *out, const struct overview *overview);
} slots[] = {
    {"{{marks}}", write_marks},       {"{{standing}}", write_standing},
    {"{{headline}}", write_headline}, {"{{summary}}", write_summary},
    {"{{notices}}", write_notices},   {"{{findings}}", write_findings},
    {"{{style}}", write_style},       {"{{script}}", write_script},
    {"{{data}}", page_data_write},
};

static const struct slot *slot_at(const char *text)
{
    for (size_t i = 0; i < LENGTH(slots); i++)
        if (begins_with(text, slots[i].name))
            return &slots[i];
    fail("the page has an unknown slot at %.20s", text);
}

void html_render(struct showing showing, FILE *out)
{
    struct overview overview = overview_of(showing);
    const char *rest = page_template;
    for (const char *next; (next = strstr(rest, "{{"));) {
        const struct slot *slot = slot_at(next);
        fwrite(rest, 1, next - rest, out);
        slot->write(out, &overview);
        rest = next + strlen(slot->name);
    }
    fputs(rest, out);
    overview_free(&overview);
}
