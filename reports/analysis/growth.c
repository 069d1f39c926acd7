/*
 * The sites of one line of the program are added up, window by window. Each window has the least
 * that was held in it, so temporaries do not count. The line has grown if all of these hold:
 *
 *  - Its loop went on to the end of the run. If not, what it made was not used again afterwards,
 *    which tells a leak in a training loop from the weights that a constructor makes.
 *  - It was still rising in the last steps of that loop, so it has not levelled off.
 *  - It rose in each quarter of the loop, by a fair share of the whole.
 *  - If the loop may be a package's, it freed temporaries as it went. An optimiser that sets up its
 *    state for each weight does not.
 *  - None of its sites first allocated near the end. One pass through a deep model piles up
 *    activations too, but ends in layers that it has not been through before.
 */
#include "reports/analysis/growth.h"

#include "core/interface/record_format.h"
#include "reports/support/fail.h"

enum { QUARTERS = 4, FIRST_STEPS = 3, MOST_WINDOWS = 1024 };

/* The sums of a line's sites. Times are in ticks. */
struct line {
    const struct growing_site *largest;
    long long bytes, blocks, bytes_reused;
    long long steady_bytes, steady_blocks; /* of the sites that rose often */
    /* The fewest rises among the sites that rose often. The others rise once for each layer. */
    long long steps;
    long long began_at, rose_at, loop_ended_at, newest_site_at;
    long long window;
    struct numbers floors;
};
DECLARE_LIST(lines, struct line);

static void add_floors(struct storage *storage, struct line *line, const struct raw_trend *trend)
{
    line->window = larger_of(line->window, trend->window); /* which is the same for all sites */
    for (size_t i = 0; i < trend->floors.count && i < MOST_WINDOWS; i++) {
        if (i == line->floors.count)
            APPEND(storage, line->floors, 0);
        line->floors.items[i] = sum_of(line->floors.items[i], trend->floors.items[i]);
    }
}

static bool may_only_set_up(const struct growing_site *site)
{
    FOR_EACH(frame, site->finding.folded) {
        if (frame->language == FRAME_PYTHON)
            return site->trend->rises_after_frees < site->trend->rises / 2;
    }
    return false;
}

static void add_site(struct storage *storage, struct line *line, const struct growing_site *site)
{
    const struct finding *finding = &site->finding;
    const struct raw_trend *trend = site->trend;
    line->bytes = sum_of(line->bytes, finding->bytes);
    line->blocks = sum_of(line->blocks, finding->count);
    line->bytes_reused = sum_of(line->bytes_reused, finding_detail_number(finding, "bytes_reused"));
    if (trend->first_made_at < line->began_at)
        line->began_at = trend->first_made_at;
    line->newest_site_at = larger_of(line->newest_site_at, trend->first_made_at);
    add_floors(storage, line, trend);
    if (trend->rises < GROWTH_FEWEST_STEPS || !finding->bytes || may_only_set_up(site))
        return;
    if (!line->steps || finding->bytes > line->largest->finding.bytes)
        line->largest = site;
    line->steady_bytes = sum_of(line->steady_bytes, finding->bytes);
    line->steady_blocks = sum_of(line->steady_blocks, finding->count);
    if (!line->steps || trend->rises < line->steps)
        line->steps = trend->rises;
    line->rose_at = larger_of(line->rose_at, trend->rose_at);
    line->loop_ended_at =
        larger_of(line->loop_ended_at, finding_detail_number(finding, "loop_ended_at"));
}

static long long floor_at(const struct line *line, long long tick)
{
    size_t index = (size_t)(tick / line->window);
    return line->floors.items[index < line->floors.count ? index : line->floors.count - 1];
}

static bool rose_steadily(const struct line *line)
{
    long long quarter = (line->rose_at - line->began_at) / QUARTERS;
    long long rise = floor_at(line, line->rose_at) - floor_at(line, line->began_at);
    for (long long i = 0, tick = line->began_at; i < QUARTERS; i++, tick += quarter)
        if (floor_at(line, tick + quarter) - floor_at(line, tick) <= rise / QUARTERS / 8)
            return false;
    return rise > 0 && line->bytes >= floor_at(line, line->rose_at) / 2;
}

static bool has_grown(const struct line *line)
{
    long long ticks = line->largest->trend->ticks, span = line->rose_at - line->began_at;
    if (!line->steps || !line->floors.count || !line->window || span <= 0)
        return false;
    long long slack = larger_of(span / 8, span / line->steps * 2);
    bool lasted_to_the_end = ticks - line->rose_at <= slack;
    bool was_dropped =
        line->loop_ended_at - line->rose_at <= slack && line->bytes_reused < line->bytes / 2;
    bool is_one_pass = line->rose_at - line->newest_site_at < span / 8;
    return (lasted_to_the_end || was_dropped) && !is_one_pass && rose_steadily(line);
}

static struct finding finding_of(struct storage *storage, const struct line *line)
{
    struct finding finding = line->largest->finding;
    long long step = larger_of(line->steady_bytes / line->steps, 1);
    /* The first steps may take another path. More than that is made once, such as a workspace. */
    bool is_all_growth = (line->bytes - line->steady_bytes) / FIRST_STEPS <= step;
    finding.bytes = is_all_growth ? line->bytes : line->steady_bytes;
    finding.count = larger_of(is_all_growth ? line->blocks : line->steady_blocks, 1);
    finding.nanoseconds = (struct optional){0};
    finding.details = (struct named_values){.is_present = true};
    APPEND(storage, finding.details, (struct named_value){.name = "step", .number = step});
    APPEND(storage, finding.details,
           (struct named_value){.name = "steps", .number = finding.bytes / step});
    return finding;
}

static char *key_of(const struct finding *finding)
{
    struct stack top = finding->stacks[ROLE_AT];
    TRUNCATE(top, 1);
    struct text_stream key;
    fprintf(text_stream_open(&key), "%d;%d;", finding->subject->place.space,
            finding->subject->place.device);
    stack_write_key(key.out, top);
    return text_stream_close(&key);
}

void growth_judge_lines(struct storage *storage, struct growing_sites sites,
                        struct findings *findings)
{
    struct lines lines = {0};
    struct index index = {0};
    FOR_EACH(site, sites) {
        if (!site->finding.subject)
            continue;
        size_t at = index_enter(&index, key_of(&site->finding));
        if (at >= lines.count)
            APPEND(storage, lines,
                   (struct line){.largest = site, .began_at = site->trend->first_made_at});
        add_site(storage, &lines.items[at], site);
    }
    index_clear(&index);
    FOR_EACH(line, lines) {
        if (has_grown(line))
            APPEND(storage, *findings, finding_of(storage, line));
    }
}
