/* Memory over time, who held it, traffic, and ranks. */
#include "reports/formats/html/html_tables.h"

#include "core/base/compiler.h"
#include "reports/formats/html/markup.h"
#include "reports/wording/captions.h"
#include "reports/wording/wording.h"

#define SITES_HEAD "<div class=wide><table><tr><th class=number>bytes<th>where<th>what"

enum { MOST_SITES = 15 };

DECLARE_LIST(places, struct place);

static double percent(long long part, long long whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void write_bar(FILE *out, long long bytes, long long most)
{
    markup(out, "<td class='number bar' style='background-size:@g% 70%'>@z</td>",
           percent(bytes, most), bytes);
}

/* Frees the caption. */
static void write_site(FILE *out, long long bytes, long long most, struct stack stack,
                       char *caption)
{
    markup(out, "<tr>");
    write_bar(out, bytes, most);
    markup(out, "<td><code>@f</code> <span class=dim>@f</span><td>@f",
           caption_of_position(stack_top(stack)), caption_of_function(stack_top(stack)), caption);
}

void html_holders(FILE *out, struct holders holders)
{
    markup(out, SITES_HEAD "\n");
    TRUNCATE(holders, MOST_SITES);
    FOR_EACH(holder, holders) {
        write_site(out, holder->bytes, holders.items[0].bytes, holder->site.stack,
                   caption_of_holder(holder));
    }
    markup(out, "</table></div>\n");
}

/* How many copies were of each size. */
static void write_histogram(FILE *out, const struct traffic *traffic)
{
    static const char *const classes[] = {"up to 256 B", "up to 4 KiB",  "up to 64 KiB",
                                          "up to 1 MiB", "up to 16 MiB", "up to 256 MiB",
                                          "larger"};
    markup(out, "<td class=sizes>");
    for (size_t i = 0; i < LENGTH(classes); i++) {
        long long count = i < traffic->sizes.count ? traffic->sizes.items[i] : 0;
        markup(out, "<i style='height:@gpx' title='@s: @n'></i>",
               1 + percent(count, traffic->copies) / 7, classes[i], count);
    }
    markup(out, "</td>");
}

static void write_traffic_sites(FILE *out, struct traffic_sites rows)
{
    markup(out, SITES_HEAD "<th>how<th class=number>host time<th>sizes\n");
    TRUNCATE(rows, MOST_SITES);
    FOR_EACH(row, rows) {
        const struct traffic *traffic = &row->traffic;
        write_site(out, traffic->bytes, rows.items[0].traffic.bytes, row->site.stack,
                   caption_of_copiers((struct traffic_sites){.items = row, .count = 1}));
        markup(out, "<td>@s</td><td class=number>@s</td>", traffic_manner_name(traffic->manner),
               traffic->nanoseconds ? wording_time(traffic->nanoseconds).text : "");
        write_histogram(out, traffic);
    }
    markup(out, "</table></div>\n");
}

static void write_chart(FILE *out, const struct timeline *timeline, long long peak)
{
    if (!timeline || !timeline->bytes.count)
        return;
    markup(out,
           "<figure><figcaption>@z</figcaption><svg role=img aria-label='memory over time' "
           "preserveAspectRatio=none viewBox='0 0 @n 100'><path d='M0 100",
           peak, (long long)timeline->bytes.count);
    FOR_EACH(bytes, timeline->bytes) {
        markup(out, "V@gh1", 100 - percent(*bytes, peak));
    }
    markup(out,
           "V100z'/></svg><figcaption><span>first allocation</span><span>@g s "
           "later</span></figcaption></figure>\n",
           (double)timeline->step_milliseconds * (double)timeline->bytes.count / 1000);
}

void html_memory(FILE *out, const struct report *report)
{
    FOR_EACH(usage, report->memory) {
        markup(out,
               "<section class=memory><h2>Memory: @f@s</h2><p>The peak was @z, and @z was left at "
               "the end.",
               caption_of_place(usage->place), report->job ? ", in the fullest process" : "",
               usage->peak, usage->at_exit);
        FOR_EACH(share, usage->owners) {
            markup(out, share == usage->owners.items ? " At the peak: @s @z" : ", @s @z",
                   share->owner, share->bytes);
        }
        markup(out, "</p>");
        FOR_EACH(pool, usage->pools) {
            markup(out, "<p>@f.</p>", caption_of_pool(pool));
        }
        write_chart(out, usage->timeline, usage->peak);
        markup(out, "<h3>Who held the peak</h3>");
        html_holders(out, usage->peak_holders);
        markup(out, "</section>\n");
    }
}

static bool is_same_place(struct place a, struct place b)
{
    return a.space == b.space && a.device == b.device;
}

static void add_place_once(struct storage *storage, struct places *places, struct place place)
{
    FOR_EACH(each, *places) {
        if (is_same_place(*each, place))
            return;
    }
    APPEND(storage, *places, place);
}

/* The first row is the largest, and gets the strongest colour. */
static void write_cell(FILE *out, struct traffic_rows rows, struct place from, struct place to)
{
    FOR_EACH(row, rows) {
        if (is_same_place(row->from, from) && is_same_place(row->to, to)) {
            markup(out,
                   "<td class=number style='background:rgb(60 130 220/@g%)'>@z <span class=dim>@s"
                   "</span>",
                   8 + 0.4 * percent(row->bytes, rows.items[0].bytes), row->bytes,
                   wording_count(row->copies, "time").text);
            return;
        }
    }
    markup(out, "<td>");
}

/* Each place has a row and a column, even if nothing comes from it or goes to it. */
static void write_matrix(FILE *out, struct traffic_rows rows)
{
    struct storage *storage = storage_new();
    struct places places = {0};
    FOR_EACH(row, rows) {
        add_place_once(storage, &places, row->from);
        add_place_once(storage, &places, row->to);
    }
    markup(out, "<div class=wide><table class=matrix><tr><th>from &darr; to &rarr;");
    FOR_EACH(to, places) {
        markup(out, "<th class=number>@f", caption_of_place(*to));
    }
    FOR_EACH(from, places) {
        markup(out, "<tr><th>@f", caption_of_place(*from));
        FOR_EACH(to, places) {
            write_cell(out, rows, *from, *to);
        }
    }
    markup(out, "</table></div>\n");
    storage_free(storage);
}

void html_traffic(FILE *out, const struct report *report)
{
    if (!report->traffic_sites.count)
        return;
    markup(out, "<section class=traffic><h2>Copies</h2>");
    write_matrix(out, report->traffic[TRAFFIC_BY_DEVICE]);
    markup(out, "<h3>Who copied most</h3>");
    write_traffic_sites(out, report->traffic_sites);
    markup(out, "</section>\n");
}

static void write_members(FILE *out, struct job_members members)
{
    long long highest_peak = 0, most_copied = 0;
    FOR_EACH(member, members) {
        highest_peak = member->device_peak > highest_peak ? member->device_peak : highest_peak;
        most_copied = member->copied > most_copied ? member->copied : most_copied;
    }
    markup(out, "</table><table><tr><th><th class=number>peak of device<th class=number>copied");
    FOR_EACH(member, members) {
        markup(out, "<tr><th>@s</th>", member->name);
        write_bar(out, member->device_peak, highest_peak);
        write_bar(out, member->copied, most_copied);
    }
}

void html_job(FILE *out, const struct job *job)
{
    if (!job || !job->processes)
        return;
    markup(out,
           "<section class=job><h2>Over @s</h2><div class=wide><table><tr><th><th "
           "class=number>minimum<th class=number>median<th class=number>maximum<th>outlier",
           wording_count(job->processes, "process").text);
    FOR_EACH(row, job->spread) {
        markup(out, "<tr><th>@s<td class=number>@z<td class=number>@z<td class=number>@z<td>@s",
               row->name, row->minimum, row->median, row->maximum, row->outlier);
    }
    if (job->members.count)
        write_members(out, job->members);
    markup(out, "</table></div></section>\n");
}
