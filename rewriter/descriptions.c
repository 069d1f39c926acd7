/* The description outlives the program's text, so it has copies of all names. */
#include "rewriter/descriptions.h"

#include "rewriter/accesses.h"
#include "rewriter/effects.h"
#include "rewriter/runtime.h"
#include "rewriter/synchronisation.h"

#include <string.h>

struct copier {
    struct workspace *scratch, *lasting;
    struct dictionary copies; /* of texts by their addresses, and of frames by their bytes */
};

static const char *copy_text(struct copier *copier, const char *text)
{
    if (!text)
        return NULL;
    struct name key = name_of_number((uintptr_t)text);
    char *copy = dictionary_find(&copier->copies, key);
    if (!copy) {
        copy = workspace_text(copier->lasting, text, strlen(text));
        dictionary_set(copier->scratch, &copier->copies, key, copy);
    }
    return copy;
}

/*
 * `function` names the outermost frame. Equal frames get the same copy, so that the host can tell
 * lines apart by address.
 */
static const struct kernel_frame *
copy_frames(struct copier *copier, const struct kernel_frame *frame, const char *function)
{
    enum { DEEPEST = 64 };
    const struct kernel_frame *chain[DEEPEST], *copy = NULL;
    size_t depth = 0;
    for (; frame && depth < DEEPEST; frame = frame->caller)
        chain[depth++] = frame;
    while (depth--) {
        const struct kernel_frame *each = chain[depth];
        struct kernel_frame *draft = NEW(copier->scratch, struct kernel_frame);
        draft->function = copy_text(copier, each->caller ? each->function : function);
        draft->file = copy_text(copier, each->file);
        draft->line = each->line;
        draft->caller = copy;
        struct name key = {(const char *)draft, sizeof *draft};
        if (!(copy = dictionary_find(&copier->copies, key))) {
            copy = memcpy(NEW(copier->lasting, struct kernel_frame), draft, sizeof *draft);
            dictionary_set(copier->scratch, &copier->copies, key, (void *)copy);
        }
    }
    return copy;
}

static const char *shared_array_of(const struct access *access)
{
    struct provenance value = provenance_of(access->address.base);
    return value.kind == HOLDS_ROOTED && value.root->origin.kind == FROM_SHARED
               ? value.root->origin.name
               : NULL;
}

/* The assembler's time grows faster than the kernel, and is minutes past this many accesses. */
enum { MOST_SITES = 4096 };

static void describe_sites(struct output *output, const struct kernel_syntax *syntax,
                           struct copier *copier, struct checked_kernel *kernel)
{
    ARRAY(struct kernel_site) sites = {0};
    unsigned shadow_numbers = 0;
    for (const struct function *function = syntax->functions; function; function = function->next) {
        const struct token *name = &function->item->name;
        const char *text = workspace_text(output->workspace, name->text, name->length);
        const struct kernel_frame *no_line = NEW(output->workspace, struct kernel_frame);
        EACH(statement, function->statements) {
            struct access accesses[MOST_ACCESSES];
            statement->site = (unsigned)sites.count;
            for (size_t i = 0, count = accesses_of(statement, accesses); i < count; i++) {
                bool is_numbered =
                    may_be_shared(&accesses[i]) && shadow_numbers < MOST_SHADOW_NUMBERS;
                *GROW(output->workspace, sites) = (struct kernel_site){
                    .frame =
                        copy_frames(copier, statement->frame ? statement->frame : no_line, text),
                    .array = copy_text(copier, shared_array_of(&accesses[i])),
                    .access = accesses[i].kind,
                    .shadow_number = is_numbered ? ++shadow_numbers : 0};
                if (accesses[i].kind == SITE_UPDATES)
                    note_atomic(&accesses[i]);
            }
            kernel->has_atomics |= token_begins_any(statement->opcode, "atom red");
            if (has_unknown_access(statement))
                kernel->partial_obstacles |= 1U << OBSTACLE_SOME_ACCESSES;
        }
    }
    if (sites.count > MOST_SITES && !output->request.may_be_large)
        give_up(output->workspace, OBSTACLE_TOO_LARGE);
    output->sites = workspace_allocate(copier->lasting, sites.count, sizeof *sites.items);
    for (size_t i = 0; i < sites.count; i++)
        output->sites[i] = sites.items[i];
    kernel->sites = output->sites;
    kernel->site_count = (unsigned)sites.count;
}

static void describe_origins(const struct roots *roots, struct copier *copier,
                             struct checked_kernel *kernel)
{
    struct kernel_origin *origins =
        workspace_allocate(copier->lasting, roots->all.count, sizeof *origins);
    for (size_t i = 0; i < roots->all.count; i++) {
        origins[i] = roots->all.items[i]->origin;
        origins[i].name = copy_text(copier, origins[i].name);
    }
    kernel->origins = origins;
    kernel->origin_count = (unsigned)roots->all.count;
    kernel->argument_origins = roots->argument_count;
}

static void describe_globals(const struct kernel_syntax *syntax, struct copier *copier,
                             struct checked_kernel *kernel)
{
    const char **names = workspace_allocate(copier->lasting, syntax->variable_count, sizeof *names);
    EACH(global, syntax->globals) {
        const struct token *name = &(*global)->name;
        if ((*global)->variable >= 0)
            names[(*global)->variable] = workspace_text(copier->lasting, name->text, name->length);
        kernel->allocates |= token_is(name, "malloc");
    }
    kernel->variables = names;
    kernel->variable_count = syntax->variable_count;
}

/* A write that the shadow does not see would make later reads look unwritten. */
static void decide_on_shadow(struct output *output, const struct kernel_syntax *syntax,
                             struct checked_kernel *kernel)
{
    bool has_shared = false, has_unseen_writer = false;
    for (unsigned i = 0; i < kernel->origin_count; i++)
        has_shared |= kernel->origins[i].kind == FROM_SHARED && kernel->origins[i].name;
    if (!has_shared || !(output->request.races || output->request.initialisation))
        return;
    for (const struct function *function = syntax->functions; function; function = function->next) {
        EACH(statement, function->statements) {
            has_unseen_writer |= may_write_shared_unseen(statement);
        }
    }
    output->has_shadow = kernel->has_shadow =
        output->request.has_room_for_shadow && !has_unseen_writer;
    if (!kernel->has_shadow)
        kernel->partial_obstacles |=
            1U << (has_unseen_writer ? OBSTACLE_SYNCHRONISATION : OBSTACLE_NO_SHADOW);
    else if (output->request.races && !synchronisation_is_modelled(syntax))
        kernel->partial_obstacles |= 1U << OBSTACLE_SYNCHRONISATION;
}

struct checked_kernel *describe_kernel(struct output *output, const struct kernel_syntax *syntax,
                                       struct workspace *lasting)
{
    struct copier copier = {output->workspace, lasting};
    struct checked_kernel *kernel = NEW(lasting, struct checked_kernel);
    effects_find(syntax, kernel);
    describe_sites(output, syntax, &copier, kernel);
    describe_origins(&output->roots, &copier, kernel);
    describe_globals(syntax, &copier, kernel);
    decide_on_shadow(output, syntax, kernel);
    return kernel;
}
