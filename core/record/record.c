/*
 * Lays out the run record. Code addresses are written as a module's index and an offset, and the
 * modules come last, so that only those that were mentioned are listed.
 */
#include "core/record/record.h"

#include "core/base/clock.h"
#include "core/base/json_writer.h"
#include "core/base/launcher.h"
#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/paths.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/base/tracking_state.h"
#include "core/base/writer.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/host/invocation.h"
#include "core/host/module.h"
#include "core/host/module_files.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"
#include "core/interface/record_format.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/kernel_coverage.h"
#include "core/model/paddings.h"
#include "core/model/sites.h"
#include "core/model/totals.h"
#include "core/model/traffic.h"
#include "core/model/trends.h"
#include "core/model/usage_history.h"
#include "core/stacks/stacks.h"
#include "core/strict/policy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* [module, address within its file], or [address] if no module holds it. */
static void emit_code_address(struct emitter *out, const char *key, uintptr_t address,
                              unsigned long modules_version)
{
    struct module *module = (struct module *)modules_find(address, modules_version);
    emit_open(out, key, '[');
    if (module) {
        module->is_mentioned = true;
        emit_number(out, NULL, module->index);
    }
    emit_number(out, NULL, address - (module ? module->bias : 0));
    emit_close(out, ']');
}

static void emit_source(struct emitter *out, const struct source *source)
{
    emit_open(out, NULL, '{');
    emit_string(out, "function", source->function);
    emit_path(out, "file", source->file);
    emit_number(out, "line", source->line);
    emit_string(out, "language", source->language == SOURCE_PYTHON ? "python" : "pragma");
    emit_close(out, '}');
}

static void emit_stack(struct emitter *out, const char *key, const struct stack *stack,
                       const char *api)
{
    emit_open(out, key, '{');
    emit_string(out, "api", api);
    emit_string(out, "range", stack_scope(stack));
    if (stack && stack_depth(stack) >= (size_t)options.stack_depth &&
        !frame_source(stack->frames[stack_depth(stack) - 1]))
        emit_number(out, "cut_at", options.stack_depth);
    emit_open(out, "frames", '[');
    for (size_t i = 0; stack && i < stack_depth(stack); i++) {
        if (frame_source(stack->frames[i]))
            emit_source(out, frame_source(stack->frames[i]));
        else
            emit_code_address(out, NULL, stack->frames[i], stack_modules_version(stack));
    }
    emit_close(out, ']');
    emit_close(out, '}');
}

static void emit_inside(struct emitter *out, const char *key, const struct kernel_frame *frame)
{
    if (!frame)
        return;
    emit_open(out, key, '{');
    emit_open(out, "frames", '[');
    for (; frame; frame = frame->caller) {
        emit_open(out, NULL, '{');
        emit_string(out, "function", frame->function);
        emit_path(out, "file", frame->file);
        if (frame->line)
            emit_number(out, "line", frame->line);
        emit_close(out, '}');
    }
    emit_close(out, ']');
    emit_close(out, '}');
}

static void emit_place(struct emitter *out, const char *space_key, const char *device_key,
                       struct place place)
{
    emit_string(out, space_key, space_name(place.space));
    if (place.device != NO_DEVICE)
        emit_number(out, device_key, place.device);
}

static void emit_holders(struct emitter *out, struct holders_of_place holders)
{
    emit_open(out, "holders", '[');
    for (size_t i = 0; i < holders.count; i++) {
        const struct site_key *site = &holders.items[i].site->key;
        emit_open(out, NULL, '{');
        emit_number(out, "bytes", holders.items[i].bytes);
        emit_string(out, "pool", site->pool);
        emit_stack(out, "stack", site->stack, site->api);
        emit_close(out, '}');
    }
    emit_close(out, ']');
}

static void emit_trend(struct emitter *out, const struct trend *trend)
{
    emit_open(out, "trend", '{');
    emit_number(out, "ticks", trend_now());
    emit_number(out, "first_made_at", trend->first_made_at);
    emit_number(out, "rises", trend->rises);
    emit_number(out, "rises_after_frees", trend->rises_after_frees);
    emit_number(out, "rose_at", trend->rose_at);
    if (trend->floors) {
        emit_number(out, "window", 1UL << trend->floors->shift);
        emit_open(out, "floors", '[');
        for (unsigned i = 0; i <= trend->floors->last; i++)
            emit_number(out, NULL, trend->floors->bytes[i]);
        emit_close(out, ']');
    }
    emit_close(out, '}');
}

static void emit_subject(struct emitter *out, const struct site *site, const struct block *block)
{
    emit_open(out, "subject", '{');
    emit_string(out, "type", allocation_kind_name(site->key.kind));
    emit_string(out, "space_alias", site->space_alias);
    emit_string(out, "pool", site->key.pool);
    if (block->site || site_account(site))
        emit_place(out, "space", "device", site->key.place);
    if (block->site) {
        emit_address(out, "address", block->range.start);
        emit_number(out, "size", block->range.size);
        emit_address(out, "stream", block->stream);
        emit_number(out, "thread", block->thread);
        emit_number(out, "milliseconds", block->milliseconds);
    }
    emit_close(out, '}');
}

static void emit_details(struct emitter *out, const struct finding *finding)
{
    emit_open(out, "details", '{');
    for (unsigned i = 0; i < finding->detail_count; i++) {
        const struct detail *detail = &finding->details[i];
        if (detail->text)
            emit_string(out, detail->name, detail->text);
        else if (detail->is_address)
            emit_address(out, detail->name, detail->number);
        else
            emit_number(out, detail->name, detail->number);
    }
    emit_close(out, '}');
}

static void emit_rivals(struct emitter *out, const struct work *rivals)
{
    emit_open(out, "candidates", '[');
    for (int i = 0; i < MOST_RIVALS && rivals[i].api; i++) {
        emit_open(out, NULL, '{');
        emit_string(out, "kernel", rivals[i].kernel);
        emit_stack(out, "stack", rivals[i].stack, rivals[i].api);
        emit_close(out, '}');
    }
    emit_close(out, ']');
}

static void emit_finding(struct emitter *out, const struct finding_row *row)
{
    const struct finding *finding = &row->finding;
    const struct finding_key *key = &finding->key;
    emit_open(out, NULL, '{');
    emit_string(out, "kind", finding_kind_name(key->kind));
    emit_string(out, "severity", severity_name(key->severity));
    emit_string(out, "reason",
                key->reason == REASON_COUNT ? REASON_NAME_PAST_LIMIT
                                            : finding_reason_name(key->reason));
    emit_number(out, "count", row->count);
    emit_number(out, "bytes", finding->bytes);
    emit_string(out, "label", key->label);
    emit_string(out, "kernel", key->kernel);
    emit_string(out, "range", finding->scope);
    if (key->severity == SEVERITY_ADVICE)
        emit_number(out, "nanoseconds", finding->nanoseconds);
    if (key->is_expected)
        emit_boolean(out, "expected", true);
    if (finding->proof)
        emit_number(out, "proof", finding->proof);
    if (finding->rivals[0].api)
        emit_rivals(out, finding->rivals);
    if (key->site)
        emit_subject(out, key->site, &finding->block);
    emit_details(out, finding);
    if (finding->global)
        emit_code_address(out, "global", finding->global, finding->global_modules_version);
    const struct site *site = finding->block.site;
    if (site && site->key.kind == BLOCK_VARIABLE && site->key.stack && !key->label)
        emit_code_address(out, "variable", finding->block.original,
                          stack_modules_version(site->key.stack));
    if (finding->holders.count)
        emit_holders(out, finding->holders);
    if (key->kind == FINDING_GROWTH && key->site)
        emit_trend(out, &key->site->trend);
    emit_open(out, "stacks", '{');
    emit_inside(out, "inside", key->inside);
    emit_inside(out, "other_inside", key->other_inside);
    emit_stack(out, "at", key->at, key->api);
    if (finding->crash)
        emit_stack(out, "inside", finding->crash, NULL);
    if (finding->earlier.api)
        emit_stack(out, "earlier", finding->earlier.stack, finding->earlier.api);
    if (finding->block.freed_api)
        emit_stack(out, "freed", finding->block.freed_stack, finding->block.freed_api);
    if (key->site)
        emit_stack(out, "allocated", key->site->key.stack, key->site->key.api);
    emit_close(out, '}');
    emit_close(out, '}');
}

static void emit_findings(struct emitter *out, const struct table *findings,
                          const struct record_context *context)
{
    TABLE_FOR_EACH(struct finding_row, row, findings) {
        if (!context->only || finding_counts_as(&row->finding, *context->only))
            emit_finding(out, row);
    }
}

static void emit_process(struct emitter *out, const struct record_context *context)
{
    struct utsname machine;
    const char *rank = launcher_rank();
    emit_open(out, "process", '{');
    emit_number(out, "pid", getpid());
    emit_string(out, "program", program_invocation_name);
    emit_string(out, "host", uname(&machine) == 0 ? machine.nodename : NULL);
    if (rank)
        emit_number(out, "rank", strtoul(rank, NULL, 10));
    emit_string(out, "job_id", launcher_id());
    if (launcher_size())
        emit_number(out, "job_size", launcher_size());
    if (context->ending.is_yet_to_come)
        emit_boolean(out, "running", true);
    else if (context->ending.signal)
        emit_number(out, "signal", context->ending.signal);
    else
        emit_number(out, "status", context->ending.status & 0xff);
    emit_string(out, "command", invocation_command());
    emit_string(out, "test", invocation_test());
    emit_path(out, "directory", *paths_directory() ? paths_directory() : NULL);
    if (invocation_time())
        emit_number(out, "began", invocation_time());
    emit_number(out, "ended", clock_read(CLOCK_REALTIME) / 1000000);
    emit_close(out, '}');
}

static void emit_totals(struct emitter *out)
{
    emit_open(out, "totals", '{');
    emit_number(out, "allocations", totals.allocations);
    emit_number(out, "frees", totals.frees);
    emit_number(out, "copies", totals.copies);
    emit_number(out, "memsets", totals.memsets);
    emit_number(out, "launches", totals.launches);
    emit_number(out, "resources", totals.resources);
    if (options_look_inside_kernels())
        emit_number(out, "launches_checked", kernel_coverage_checked());
    emit_close(out, '}');
}

static void emit_unchecked_kernels(struct emitter *out)
{
    emit_open(out, "unchecked_kernels", '[');
    TABLE_FOR_EACH(struct unchecked_kernel, row, kernel_coverage_gaps()) {
        emit_open(out, NULL, '{');
        emit_string(out, "kernel", row->key.kernel);
        emit_string(out, "reason", obstacle_name(row->key.obstacle));
        emit_number(out, "launches", row->launches);
        emit_close(out, '}');
    }
    emit_close(out, ']');
}

static void emit_strict(struct emitter *out)
{
    emit_open(out, "strict", '{');
    emit_number(out, "guarded", strict_counts_locked().guarded);
    emit_number(out, "zoned", strict_counts_locked().zoned);
    emit_number(out, "plain", strict_counts_locked().plain);
    emit_close(out, '}');
}

/*
 * Python frees its tensors on the way out, so a pool's site counts what it held at the last GPU
 * work.
 */
static uint64_t bytes_at_end(const struct site *site, bool is_running)
{
    uint64_t at_work = site->pool && !is_running ? site->trend.bytes_at_work : 0;
    return at_work > site->bytes ? at_work : site->bytes;
}

/* Pairs of a step and what the site held from that step on. */
static void emit_history(struct emitter *out, const struct site *site)
{
    const struct usage_history *history = &site_account(site)->history;
    emit_open(out, "history", '[');
    uint64_t before = 0;
    for (unsigned step = 0; step <= history->last; step++) {
        uint64_t bytes = usage_history_share(history, &site->share, site->bytes, step);
        if (bytes != before) {
            emit_number(out, NULL, step);
            emit_number(out, NULL, bytes);
        }
        before = bytes;
    }
    emit_close(out, ']');
}

static void emit_sites(struct emitter *out, const struct usage *usage, bool is_running)
{
    emit_open(out, "sites", '[');
    TABLE_FOR_EACH(struct site, site, sites_all()) {
        if (site_account(site) != usage ||
            !(bytes_at_end(site, is_running) || site_bytes_at_peak(site) || site->share.past))
            continue;
        emit_open(out, NULL, '{');
        emit_number(out, "bytes", site_bytes_at_peak(site));
        emit_number(out, "at_exit", bytes_at_end(site, is_running));
        emit_string(out, "pool", site->key.pool);
        if (site->supplies)
            emit_boolean(out, "supplies_pool", true);
        emit_string(out, "label", site->last_label);
        emit_history(out, site);
        emit_stack(out, "stack", site->key.stack, site->key.api);
        emit_close(out, '}');
    }
    emit_close(out, ']');
}

static void emit_timeline(struct emitter *out, const struct usage *usage)
{
    emit_open(out, "timeline", '{');
    emit_number(out, "step_milliseconds", 1UL << usage->history.shift);
    emit_open(out, "bytes", '[');
    for (unsigned i = 0; i <= usage->history.last; i++)
        emit_number(out, NULL, usage->history.highs[i].bytes);
    emit_close(out, ']');
    emit_close(out, '}');
}

static void emit_pools(struct emitter *out, struct place place, bool is_running)
{
    emit_open(out, "pools", '[');
    TABLE_FOR_EACH(struct usage, usage, sites_usages()) {
        if (!usage->key.pool || usage->key.place.space != place.space ||
            usage->key.place.device != place.device)
            continue;
        emit_open(out, NULL, '{');
        emit_string(out, "name", usage->key.pool);
        emit_number(out, "allocations", usage->allocations);
        emit_number(out, "frees", usage->frees);
        emit_number(out, "peak", usage->peak);
        emit_number(out, "at_exit", usage->live);
        emit_number(out, "peak_reserved", usage->peak_reserved);
        emit_number(out, "reserved", usage->reserved);
        emit_sites(out, usage, is_running);
        emit_timeline(out, usage);
        emit_close(out, '}');
    }
    emit_close(out, ']');
}

static void emit_memory(struct emitter *out, bool is_running)
{
    uint64_t now = usage_history_now(); /* the same for all, so that their steps line up */
    TABLE_FOR_EACH(struct usage, usage, sites_usages()) {
        usage_history_advance(&usage->history, now, usage->live);
    }
    emit_open(out, "memory", '[');
    TABLE_FOR_EACH(struct usage, usage, sites_usages()) {
        if (usage->key.pool)
            continue;
        emit_open(out, NULL, '{');
        emit_place(out, "space", "device", usage->key.place);
        emit_number(out, "peak", usage->peak);
        emit_number(out, "at_exit", usage->live);
        emit_sites(out, usage, is_running);
        emit_pools(out, usage->key.place, is_running);
        emit_timeline(out, usage);
        emit_close(out, '}');
    }
    emit_close(out, ']');
}

static void emit_traffic(struct emitter *out)
{
    static const char *const manners[] = {"sync", "async", "prefetch", "sent", "received"};
    emit_open(out, "traffic_sites", '[');
    TABLE_FOR_EACH(struct traffic, traffic, traffic_table()) {
        emit_open(out, NULL, '{');
        emit_place(out, "from", "from_device", traffic->key.from);
        emit_place(out, "to", "to_device", traffic->key.to);
        emit_number(out, "copies", traffic->copies);
        emit_number(out, "bytes", traffic->bytes);
        emit_string(out, "from_label", traffic->key.from_label);
        emit_string(out, "to_label", traffic->key.to_label);
        emit_string(out, "manner", manners[traffic->key.manner]);
        emit_number(out, "nanoseconds", traffic->nanoseconds);
        emit_open(out, "sizes", '[');
        for (int i = 0; i < SIZE_CLASSES; i++)
            emit_number(out, NULL, traffic->sizes[i]);
        emit_close(out, ']');
        emit_stack(out, "stack", traffic->key.stack, traffic->key.api);
        emit_close(out, '}');
    }
    emit_close(out, ']');
}

/* A deleted file is embedded in the record. One that may yet be deleted is copied to the folder. */
static void emit_file(struct emitter *out, const struct module *module, const char *folder)
{
    struct span image = module_files_lost_image(module);
    emit_path(out, "path", module->path);
    emit_string(out, "build_id", module->build_id);
    emit_number(out, "stamp", module->stamp);
    const char *copy = folder ? module_files_copy(module, folder) : NULL;
    emit_path(out, "copy", copy);
    if (image.start && !copy)
        emit_hex(out, "image_hex", (const void *)image.start, image.end - image.start);
}

/* The optional checks that were on, so that two reports can be compared fairly. */
static void emit_checks(struct emitter *out)
{
    emit_open(out, "checks", '[');
    for (const struct option *option = option_table; option->name; option++) {
        bool is_check = option->type == OPTION_FEATURE && strcmp(option->name, "symbolize") != 0;
        long value =
            is_check ? *(const long *)((const char *)&options + option->offset) : FEATURE_OFF;
        long first_mode =
            strncmp(option->name, "kernel_", strlen("kernel_")) ? MODE_STRICT : MODE_DEEP;
        if (value == FEATURE_AUTO ? options.mode >= first_mode : value == FEATURE_ON)
            emit_string(out, NULL, option->name);
    }
    emit_string(out, NULL, options.fence ? "fence" : NULL);
    emit_string(out, NULL, options.exact_end ? "exact_end" : NULL);
    emit_string(out, NULL, options.history ? "history" : NULL);
    emit_string(out, NULL, options.rules == RULES_PORTABLE ? "rules=portable" : NULL);
    emit_close(out, ']');
}

static void emit_modules(struct emitter *out, const char *folder)
{
    emit_open(out, "modules", '[');
    for (const struct module *module = modules_oldest(); module; module = module->newer) {
        if (!module->is_mentioned)
            continue;
        emit_open(out, NULL, '{');
        emit_number(out, "index", module->index);
        emit_file(out, module, folder);
        emit_close(out, '}');
    }
    emit_close(out, ']');
}

/* The option json gives "json_path", and so on for each format. */
static void emit_outputs(struct emitter *out)
{
    static char path[PATH_MAX];
    FOR_EACH_OPTION(option) {
        if (option->type != OPTION_REPORT || !*option_path(option, &options) ||
            !paths_expand(option_path(option, &options), path))
            continue;
        char key[32];
        struct writer name = writer_open(key, sizeof key, WRITER_NO_FILE);
        writer_format(&name, "%s" RECORD_OUTPUT_SUFFIX, option->name);
        emit_path(out, key, path);
    }
}

bool record_write(int file, const struct record_context *context)
{
    ASSERT_LOCKED();
    static char buffer[1 << 16];
    struct emitter out = {.writer = writer_open(buffer, sizeof buffer, file)};
    emit_open(&out, NULL, '{');
    emit_number(&out, "spacesan_record", RECORD_FORMAT);
    emit_number(&out, "run_start", context->run_start);
    if (context->names_outputs)
        emit_outputs(&out);
    emit_boolean(&out, "complete", !tracking.incomplete);
    emit_string(&out, "mode", options_mode_name());
    emit_checks(&out);
    emit_open(&out, "notices", '[');
    for (size_t i = 0; tracking_nth_notice(i); i++)
        emit_string(&out, NULL, tracking_nth_notice(i));
    emit_close(&out, ']');
    emit_process(&out, context);
    emit_totals(&out);
    if (options_look_inside_kernels())
        emit_unchecked_kernels(&out);
    if (options.mode >= MODE_STRICT || has_paddings)
        emit_strict(&out);
    if (!context->only) {
        emit_memory(&out, context->ending.is_yet_to_come);
        emit_traffic(&out);
    }
    emit_open(&out, "findings", '[');
    emit_findings(&out, findings_table(), context);
    emit_findings(&out, findings_provisional(), context);
    emit_close(&out, ']');
    emit_modules(&out, context->run_folder);
    emit_close(&out, '}');
    writer_format(&out.writer, "\n");
    return writer_flush(&out.writer);
}

uint64_t record_log_summary(bool only_errors)
{
    uint64_t counts[SEVERITY_COUNT] = {0}, unreleased = 0;
    TABLE_FOR_EACH(struct finding_row, row, findings_table()) {
        if (row->finding.key.kind == FINDING_LEAK)
            unreleased += row->finding.bytes;
        else if (!row->finding.key.is_expected)
            counts[row->finding.key.severity]++;
    }
    if (!only_errors || counts[SEVERITY_ERROR])
        log_line(
            "SUMMARY errors: %lu, warnings: %lu; %lu bytes leaked or left in a framework's pool; "
            "%lu launches seen",
            counts[SEVERITY_ERROR], counts[SEVERITY_WARNING], unreleased, totals.launches);
    return counts[SEVERITY_ERROR];
}
