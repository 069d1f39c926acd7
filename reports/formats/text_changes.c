/* The findings first, then the figures, and last what counts as a regression. */
#include "reports/formats/text_changes.h"

#include "reports/formats/text_findings.h"
#include "reports/support/terminal.h"
#include "reports/wording/wording.h"

enum { MOST_SITES = 10 };

static void print_findings(FILE *out, const char *prefix, struct findings findings)
{
    FOR_EACH(finding, findings) {
        text_finding(out, prefix, finding);
    }
}

static void print_grown(FILE *out, struct grown_sites grown)
{
    struct holder largest[MOST_SITES];
    struct holders holders = {.items = largest};
    for (; holders.count < grown.count && holders.count < MOST_SITES; holders.count++)
        largest[holders.count] = grown.items[holders.count].holder;
    if (holders.count)
        coloured_line(out, BOLD, "These sites hold more than before, by");
    text_holders(out, holders, MOST_SITES);
}

void text_render_changes(const struct changes *changes, FILE *out)
{
    print_findings(out, "NEW", changes->new);
    print_findings(out, "WORSE", changes->worse);
    print_findings(out, "FIXED", changes->fixed);
    print_findings(out, "NOT CHECKED", changes->unchecked);
    if (changes->figures.count)
        coloured_line(out, BOLD, "%-24s %10s %10s", "Changed", "old", "new");
    FOR_EACH(figure, changes->figures) {
        line(out, "%-24s %10s %10s", figure->name, wording_size(figure->old).text,
             wording_size(figure->new).text);
    }
    print_grown(out, changes->grown);
    FOR_EACH(regression, changes->regressions) {
        coloured_line(out, RED, "REGRESSION %s", *regression);
    }
    line(out, "SUMMARY %zu new, %zu worse, %zu fixed; %s", changes->new.count, changes->worse.count,
         changes->fixed.count,
         wording_count((long long)changes->regressions.count, "regression").text);
}
