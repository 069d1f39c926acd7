/* The rewriter's entry points. Each sets a way out, which give_up takes from any depth. */
#include "rewriter/rewriter.h"

#include "core/base/compiler.h"
#include "rewriter/descriptions.h"
#include "rewriter/fat_binaries.h"
#include "rewriter/modules.h"

#include <stdlib.h>
#include <string.h>

struct program {
    struct workspace workspace;
    struct units units;
    enum obstacle obstacle; /* the answer for a kernel that none of the units has */
    bool has_other_code;
};

static void read_units(struct program *program, const struct image *images, size_t count,
                       unsigned architecture)
{
    struct ptx_sources sources = {.obstacle = OBSTACLE_NO_PTX};
    for (size_t i = 0; i < count; i++)
        image_add_sources(&program->workspace, &sources, images[i], architecture);
    struct unit *units = workspace_allocate(&program->workspace, sources.count, sizeof *units);
    for (size_t i = 0; i < sources.count; i++) {
        units[i].source = sources.items[i];
        unit_index(&program->workspace, &units[i]);
    }
    program->units = (struct units){units, sources.count};
    program->obstacle = sources.obstacle;
    program->has_other_code = sources.has_other_code;
}

static void try_to_read(struct program *program, const struct image *images, size_t count,
                        unsigned architecture)
{
    jmp_buf way_out;
    program->workspace.way_out = &way_out;
    if (setjmp(way_out) == 0)
        read_units(program, images, count, architecture);
    else
        program->obstacle = program->workspace.obstacle;
    program->workspace.way_out = NULL;
}

static struct program *open_program(const struct image *images, size_t count, unsigned architecture)
{
    struct program *program = calloc(1, sizeof *program);
    if (program)
        try_to_read(program, images, count, architecture);
    return program;
}

static void close_program(struct program *program)
{
    workspace_free(&program->workspace);
    free(program);
}

struct job {
    struct workspace scratch; /* freed when the job ends */
    struct workspace lasting; /* holds the kernel's description */
    struct rewritten result;
};

static void rewrite_item(struct job *job, const struct program *program, const struct item *item,
                         struct rewrite_request request)
{
    struct text module = {0};
    struct kernel_syntax syntax = parse_kernel(&job->scratch, program->units, item);
    struct output output = {.workspace = &job->scratch,
                            .request = request,
                            .roots = origins_trace(&job->scratch, &syntax),
                            .to = &module};
    job->result.kernel = describe_kernel(&output, &syntax, &job->lasting);
    emit_module(&output, &syntax, job->result.kernel);
    if (!(job->result.text = strndup(module.letters, module.length)))
        give_up(&job->scratch, OBSTACLE_UNREADABLE);
}

static bool try_to_rewrite(struct job *job, const struct program *program, const struct item *item,
                           struct rewrite_request request)
{
    jmp_buf way_out;
    job->scratch.way_out = job->lasting.way_out = &way_out;
    bool succeeds = false;
    if (setjmp(way_out) == 0) {
        rewrite_item(job, program, item, request);
        succeeds = true;
    }
    job->scratch.way_out = job->lasting.way_out = NULL;
    return succeeds;
}

static const struct item *kernel_named(const struct program *program, const char *name)
{
    EACH(unit, program->units) {
        const struct item *item = unit_item(unit, name, strlen(name));
        if (item && item->is_kernel && item->is_defined)
            return item;
    }
    return NULL;
}

static struct rewritten rewrite(struct program *program, struct rewrite_request request)
{
    const struct item *kernel = kernel_named(program, request.kernel);
    if (!kernel)
        return (struct rewritten){program->obstacle};
    struct job job = {0};
    if (!try_to_rewrite(&job, program, kernel, request)) {
        job.result =
            (struct rewritten){job.scratch.obstacle ? job.scratch.obstacle : OBSTACLE_UNREADABLE};
        workspace_free(&job.lasting);
    }
    workspace_free(&job.scratch);
    return job.result;
}

static unsigned newest_architecture(struct image image)
{
    struct fat_entry entry;
    unsigned newest = 0;
    for (size_t at = 0; fat_binary_next(image, &at, &entry);)
        newest = entry.architecture > newest ? entry.architecture : newest;
    return newest;
}

static void survey(struct image section, unsigned architecture, size_t counts[OBSTACLE_COUNT])
{
    enum { ALIGNMENT = 8 };
    for (size_t at = 0, size; at < section.size; at += size ? size : ALIGNMENT) {
        struct image image = {(const char *)section.bytes + at, section.size - at};
        size = image.size = fat_binary_size(image);
        if (!size || size > section.size - at)
            continue;
        struct program *program =
            open_program(&image, 1, architecture ? architecture : newest_architecture(image));
        if (!program)
            continue;
        if (program->units.count)
            counts[OBSTACLE_NONE]++;
        else if (program->has_other_code)
            counts[program->obstacle]++;
        close_program(program);
    }
}

EXPORT const struct rewriter spacesan_rewriter = {
    .image_size = image_size,
    .open = open_program,
    .rewrite = rewrite,
    .close = close_program,
    .survey = survey,
};
