/*
 * A file is quoted only if the location of some stack shows it to be the source that ran, and none
 * shows otherwise. A report that misnames one file gets none quoted. A file is read once, at the
 * end, when all the lines that are wanted of it are known.
 */
#include "reports/formats/html/page_frames.h"

#include "reports/support/fail.h"
#include "reports/support/number_sets.h"
#include "reports/symbols/locations.h"
#include "reports/symbols/sources.h"
#include "reports/wording/captions.h"

#include <stdlib.h>
#include <string.h>

enum { CONTEXT_LINES = 2, LONGEST_LINE = 200 };

struct source_file {
    const struct frame *proof; /* or NULL */
    bool is_in_doubt;
    struct number_set lines;
};

struct page_frames {
    const struct overview *overview;
    struct json_t *list;
    struct index frame_index, file_index, proof_index;
    size_t frame_count;
    bool has_misnamed;
    DECLARE_LIST(source_files, struct source_file) files;
};

struct page_frames *page_frames_begin(const struct overview *overview)
{
    struct page_frames frames = {.overview = overview, .list = json_build("[]")};
    return storage_copy(overview->storage, &frames, sizeof frames);
}

static struct source_file *file_of(struct page_frames *frames, const struct frame *frame)
{
    size_t at = index_enter(&frames->file_index, format("%s", frame->file.bytes));
    if (at >= frames->files.count)
        APPEND(frames->overview->storage, frames->files, (struct source_file){0});
    return &frames->files.items[at];
}

static void want_lines(struct page_frames *frames, struct source_file *file, long long line)
{
    for (long long i = line > CONTEXT_LINES ? -CONTEXT_LINES : 1 - line; i <= CONTEXT_LINES; i++)
        number_set_add(frames->overview->storage, &file->lines, sum_of(line, i));
}

static void judge_source(struct page_frames *frames, const struct frame *frame)
{
    char *key = format("%s;%s;%s", or_empty(frame->source_hash), or_empty(frame->path.bytes),
                       frame->file.bytes);
    if (!index_add(&frames->proof_index, key))
        return;
    /* Without a hash, a line inside a kernel says nothing either way, since it has no binary. */
    if (!frame->source_hash && !frame->path.bytes && frame->language == FRAME_NATIVE)
        return;
    FILE *proved = sources_open(frame);
    if (proved) {
        file_of(frames, frame)->proof = frame;
        fclose(proved);
    } else if (sources_are_here(frame)) {
        file_of(frames, frame)->is_in_doubt = true;
        frames->has_misnamed |= sources_are_misnamed(frame);
    }
}

static struct json_t *json_of_frame(struct page_frames *frames, const struct frame *frame,
                                    bool is_quoted)
{
    struct frame plain = *frame;
    plain.via = NULL;
    /* clang-format off */
    struct json_t *json = json_build("{s:o, s:o*, s:s*, s:s*, s:b}",
        "position", json_take_text(caption_of_position(&plain)),
        "function", frame->function ? json_take_text(caption_of_function(frame)) : NULL,
        "file", overview_file(frames->overview, frame).text,
        "via", frame->via,
        "own", frame_is_own(frame));
    /* clang-format on */
    if (is_quoted && frame_has_source(frame)) {
        struct source_file *file = file_of(frames, frame);
        want_lines(frames, file, frame->line.value);
        json_put(json, "quote",
                 json_build("[I, I]", (long long)(file - frames->files.items), frame->line.value));
    }
    return json;
}

static long long number_of(struct page_frames *frames, const struct frame *frame, bool is_quoted)
{
    const char *where = frame->line.is_set ? frame->file.bytes : frame->path.bytes;
    char *key = format("%d;%lld;%s;%s;%s;%s", is_quoted, frame->line.value,
                       frame->line.is_set ? "" : or_empty(frame->offset), or_empty(frame->via),
                       or_empty(frame->function), or_empty(where));
    size_t at = index_enter(&frames->frame_index, key);
    if (at == frames->frame_count) {
        json_add(frames->list, json_of_frame(frames, frame, is_quoted));
        frames->frame_count++;
    }
    return (long long)at;
}

long long page_frames_location(struct page_frames *frames, const struct frame *frame,
                               bool is_quoted)
{
    if (is_quoted && frame_has_source(frame))
        judge_source(frames, frame);
    return number_of(frames, frame, is_quoted);
}

struct json_t *page_frames_stack(struct page_frames *frames, struct stack stack, bool is_quoted)
{
    long long location = page_frames_location(frames, location_of_stack(stack), is_quoted);
    struct json_t *numbers = json_build("[]");
    FOR_EACH(frame, stack) {
        json_add(numbers, json_build("I", number_of(frames, frame, is_quoted)));
    }
    return json_build("{s:I, s:o}", "location", location, "frames", numbers);
}

static struct json_t *read_lines(FILE *source, struct number_set wanted)
{
    struct json_t *lines = json_build("{}");
    char *text = NULL, key[24];
    size_t size = 0;
    long long number = 0;
    FOR_EACH(run, wanted) {
        while (number < run->last && getline(&text, &size, source) >= 0) {
            if (++number < run->first)
                continue;
            text[strcspn(text, "\r\n")] = '\0';
            snprintf(key, sizeof key, "%lld", number);
            json_put(lines, key, json_take_text(format("%.*s", LONGEST_LINE, text)));
        }
    }
    free(text);
    return lines;
}

static struct json_t *json_of_source(const struct source_file *file)
{
    FILE *source = file->proof && !file->is_in_doubt ? sources_open(file->proof) : NULL;
    struct json_t *lines = source ? read_lines(source, file->lines) : json_build("{}");
    if (source)
        fclose(source);
    return json_build("{s:o, s:b}", "lines", lines, "isInDoubt", file->is_in_doubt);
}

void page_frames_end(struct page_frames *frames, struct json_t *data)
{
    struct json_t *sources = json_build("[]");
    FOR_EACH(file, frames->files) {
        file->is_in_doubt |= frames->has_misnamed;
        json_add(sources, json_of_source(file));
    }
    json_put(data, "frames", frames->list);
    json_put(data, "sources", sources);
    index_clear(&frames->frame_index);
    index_clear(&frames->file_index);
    index_clear(&frames->proof_index);
}
