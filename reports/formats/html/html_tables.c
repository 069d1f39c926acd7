/* Memory over time, who held it, traffic, and ranks. */
#include "reports/formats/html/html_tables.h"

#include "reports/formats/html/markup.h"
#include "reports/support/json.h"
#include "reports/wording/captions.h"
#include "reports/wording/wording.h"

enum { MOST_SITES = 15 };

static double percent(json_int_t part, json_int_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void write_bar(FILE *out, json_int_t bytes, json_int_t most)
{
    markup(out, "<td class='number bar' style='background-size:@g% 70%'>@z</td>",
           percent(bytes, most), bytes);
}

/* How many copies were of each size. */
static void write_histogram(FILE *out, const json_t *site)
{
    static const char *const classes[] = {"up to 256 B", "up to 4 KiB",  "up to 64 KiB",
                                          "up to 1 MiB", "up to 16 MiB", "up to 256 MiB",
                                          "larger"};
    markup(out, "<td>@s</td><td class=number>@s</td><td class=sizes>", text_of(site, "manner"),
           number_of(site, "nanoseconds") ? wording_time(number_of(site, "nanoseconds")).text : "");
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        json_int_t count = json_integer_value(json_array_get(json_object_get(site, "sizes"), i));
        markup(out, "<i style='height:@gpx' title='@s: @n'></i>",
               1 + percent(count, number_of(site, "copies")) / 7, classes[i], count);
    }
    markup(out, "</td>");
}

void html_sites(FILE *out, const json_t *sites)
{
    const json_t *largest = json_array_get(sites, 0);
    markup(out, "<div class=wide><table><tr><th class=number>bytes<th>where<th>what");
    markup(out, has(largest, "copies") ? "<th>how<th class=number>host time<th>sizes\n" : "\n");
    for (size_t i = 0; i < json_array_size(sites) && i < MOST_SITES; i++) {
        const json_t *site = json_array_get(sites, i),
                     *frame = json_array_get(json_object_get(site, "stack"), 0);
        markup(out, "<tr>");
        write_bar(out, number_of(site, "bytes"), number_of(largest, "bytes"));
        markup(out, "<td><code>@f</code> <span class=dim>@f</span><td>@f",
               caption_of_position(frame), caption_of_function(frame), caption_of_site(site));
        if (has(site, "copies"))
            write_histogram(out, site);
    }
    markup(out, "</table></div>\n");
}

static void write_chart(FILE *out, const json_t *usage)
{
    const json_t *timeline = json_object_get(usage, "timeline"),
                 *steps = json_object_get(timeline, "bytes");
    if (!json_array_size(steps))
        return;
    markup(out,
           "<figure><figcaption>@z</figcaption><svg role=img aria-label='memory over time' "
           "preserveAspectRatio=none viewBox='0 0 @n 100'><path d='M0 100",
           number_of(usage, "peak"), (json_int_t)json_array_size(steps));
    FOR_EACH(bytes, steps) {
        markup(out, "V@gh1", 100 - percent(json_integer_value(bytes), number_of(usage, "peak")));
    }
    markup(out,
           "V100z'/></svg><figcaption><span>first allocation</span><span>@g s "
           "later</span></figcaption></figure>\n",
           (double)number_of(timeline, "step_milliseconds") * (double)json_array_size(steps) /
               1000);
}

void html_memory(FILE *out, const json_t *report)
{
    FOR_EACH(usage, json_object_get(report, "memory")) {
        markup(out,
               "<section class=memory><h2>Memory: @f@s</h2><p>The peak was @z, and @z was left at "
               "the end.",
               caption_of_place(usage, "space", "device"),
               has(report, "job") ? ", in the fullest process" : "", number_of(usage, "peak"),
               number_of(usage, "at_exit"));
        FOR_EACH(owner, json_object_get(usage, "owners")) {
            markup(out, owner_index ? ", @s @z" : " At the peak: @s @z", text_of(owner, "owner"),
                   number_of(owner, "bytes"));
        }
        markup(out, "</p>");
        write_chart(out, usage);
        markup(out, "<h3>Who held the peak</h3>");
        html_sites(out, json_object_get(usage, "peak_holders"));
        markup(out, "</section>\n");
    }
}

/* Rows by source, then by target. Each place is a source, even if nothing comes from it. */
static json_t *matrix_of(const json_t *rows)
{
    json_t *matrix = json_object();
    FOR_EACH(row, rows) {
        char *places[] = {caption_of_place(row, "from", "from_device"),
                          caption_of_place(row, "to", "to_device")};
        for (int i = 0; i < 2; i++)
            if (!has(matrix, places[i]))
                json_object_set_new(matrix, places[i], json_object());
        json_object_set(json_object_get(matrix, places[0]), places[1], row);
        free(places[0]);
        free(places[1]);
    }
    return matrix;
}

static void write_matrix(FILE *out, const json_t *rows)
{
    json_t *matrix = matrix_of(rows), *targets = NULL, *unused = NULL;
    const char *from = NULL, *to = NULL;
    markup(out, "<div class=wide><table class=matrix><tr><th>from &darr; to &rarr;");
    json_object_foreach(matrix, to, unused) {
        markup(out, "<th class=number>@s", to);
    }
    json_object_foreach(matrix, from, targets) {
        markup(out, "<tr><th>@s", from);
        json_object_foreach(matrix, to, unused) {
            const json_t *cell = json_object_get(targets, to);
            markup(out,
                   cell ? "<td class=number style='background:rgb(60 130 220/@g%)'>@z <span "
                          "class=dim>@s</span>"
                        : "<td>",
                   8 + 0.4 * percent(number_of(cell, "bytes"),
                                     number_of(json_array_get(rows, 0), "bytes")),
                   number_of(cell, "bytes"), wording_count(number_of(cell, "copies"), "time").text);
        }
    }
    markup(out, "</table></div>\n");
    json_decref(matrix);
}

void html_traffic(FILE *out, const json_t *report)
{
    if (!json_array_size(json_object_get(report, "traffic_sites")))
        return;
    markup(out, "<section class=traffic><h2>Copies</h2>");
    write_matrix(out, json_object_get(report, "traffic_by_device"));
    markup(out, "<h3>Who copied most</h3>");
    html_sites(out, json_object_get(report, "traffic_sites"));
    markup(out, "</section>\n");
}

static json_int_t highest(const json_t *rows, const char *key)
{
    json_int_t most = 0;
    FOR_EACH(row, rows) {
        most = number_of(row, key) > most ? number_of(row, key) : most;
    }
    return most;
}

void html_job(FILE *out, const json_t *job)
{
    const json_t *members = json_object_get(job, "members");
    if (!number_of(job, "processes"))
        return;
    markup(out,
           "<section class=job><h2>Over @s</h2><div class=wide><table><tr><th><th "
           "class=number>minimum<th class=number>median<th class=number>maximum<th>outlier",
           wording_count(number_of(job, "processes"), "process").text);
    FOR_EACH(row, json_object_get(job, "spread")) {
        markup(out, "<tr><th>@s<td class=number>@z<td class=number>@z<td class=number>@z<td>@s",
               text_of(row, "name"), number_of(row, "minimum"), number_of(row, "median"),
               number_of(row, "maximum"), text_of(row, "outlier"));
    }
    markup(out,
           members ? "</table><table><tr><th><th class=number>peak of device<th class=number>copied"
                   : "");
    FOR_EACH(member, members) {
        markup(out, "<tr><th>@s</th>", text_of(member, "name"));
        write_bar(out, number_of(member, "device_peak"), highest(members, "device_peak"));
        write_bar(out, number_of(member, "copied"), highest(members, "copied"));
    }
    markup(out, "</table></div></section>\n");
}
