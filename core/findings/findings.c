/* Groups findings, and announces each new error at once, so that a later hang cannot lose it. */
#include "core/findings/findings.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/log.h"
#include "core/base/options.h"
#include "core/base/table.h"
#include "core/base/tracking.h"
#include "core/base/tracking_state.h"
#include "core/interface/call.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/process.h"
#include "core/model/block.h"
#include "core/model/devices.h"
#include "core/model/sites.h"
#include "core/stacks/scopes.h"
#include "core/stacks/stacks.h"

enum { MOST_PER_SEVERITY = 1 << 16, MOST_ANNOUNCED = 100 };

_Static_assert(sizeof(struct finding_key) == 4 * sizeof(int) + 7 * sizeof(void *),
               "a key has no padding");

static PER_PROCESS struct table findings, provisional;
static PER_PROCESS bool is_provisional;
static PER_PROCESS int expectations[FINDING_KIND_COUNT];
static PER_PROCESS unsigned distinct[SEVERITY_COUNT], announced;

/* A vendor's library knows what it is doing, as when it moves scratch memory around. */
static unsigned usual_proof(enum finding_reason reason)
{
    bool is_suspect = finding_reason_severity(reason) == SEVERITY_SUSPECT;
    return is_suspect ? PROOF_GIVEN | PROOF_VOID_IN_VENDOR_CALL : 0;
}

void finding_set_reason(struct finding *finding, enum finding_reason reason)
{
    finding->key.reason = reason;
    finding->key.kind = finding_reason_kind(reason);
    finding->key.severity = finding_reason_severity(reason);
    finding->proof = usual_proof(reason);
}

struct finding finding_in_work(const struct work *work, enum finding_reason reason,
                               const struct block *block)
{
    struct finding finding = {.key = {.api = work->api, .at = work->stack, .kernel = work->kernel}};
    finding_set_reason(&finding, reason);
    if (block) {
        finding.key.site = block->site;
        finding.key.label = block->label;
        finding.bytes = block->range.size;
        finding.block = *block;
    }
    return finding;
}

struct finding finding_in_call(const struct call *call, enum finding_reason reason,
                               const struct block *block)
{
    struct finding finding = finding_in_work(&(struct work){call->stack, call->api}, reason, block);
    finding.muted = call->muted;
    finding.is_in_open_call = true;
    return finding;
}

struct finding finding_of_leftover(const struct block *block, enum finding_reason reason)
{
    const struct site_key *site = &block->site->key;
    return finding_in_work(&(struct work){site->stack, site->api}, reason, block);
}

bool finding_counts_as(const struct finding *finding, enum finding_kind kind)
{
    enum severity severity = finding->key.severity;
    if (kind < FINDING_KIND_COUNT)
        return finding->key.kind == kind;
    if (finding->key.is_expected)
        return false;
    bool may_be_warning = severity == SEVERITY_WARNING || severity == SEVERITY_SUSPECT;
    return severity == SEVERITY_ERROR || (kind == ANY_ALARM && may_be_warning);
}

void finding_add_detail(struct finding *finding, struct detail detail)
{
    assert(finding->detail_count < MOST_DETAILS);
    if (finding->detail_count < MOST_DETAILS)
        finding->details[finding->detail_count++] = detail;
}

void finding_add_address(struct finding *finding, uintptr_t address, const struct block *block)
{
    finding_add_detail(finding, DETAIL_ADDRESS("address", address));
    if (block)
        finding_add_detail(finding, DETAIL_NUMBER("offset", address - block->range.start));
}

static bool is_leftover(const struct finding_key *key)
{
    return finding_kind_class(key->kind) == CLASS_LEFTOVER;
}

/* Leaks wait for the report, because only the command knows whether a framework owns them. */
static void announce(const struct finding_key *key)
{
    if (key->severity != SEVERITY_ERROR || is_leftover(key) || key->is_expected)
        return;
    tracking.must_halt = options.halt_on_error;
    if (++announced <= MOST_ANNOUNCED)
        log_line("ERROR %s in %s; details follow at exit%s", finding_kind_name(key->kind), key->api,
                 options.suppressions[0] ? " unless it is suppressed" : "");
    if (announced == MOST_ANNOUNCED)
        log_line("further errors will be in the report only");
}

/*
 * The key under which a finding is counted once the limits on sites are reached. Without the site,
 * the command cannot tell whether the finding is suppressed, or belongs to a known owner. So it
 * becomes a note, and if it might have failed the verdict, the report is marked incomplete.
 */
static struct finding_key without_site(const struct finding_key *key)
{
    static const char text[] = "there were too many sites to judge: over 65536 findings of one "
                               "severity, or 262144 call stacks; later ones are counted by kind";
    enum severity worst = key->severity == SEVERITY_SUSPECT ? SEVERITY_WARNING : key->severity;
    bool may_be_leak = key->reason == REASON_HELD_AT_EXIT_MALLOC;
    if (!key->is_expected &&
        ((long)worst <= options.fail_on || may_be_leak || key->kind == FINDING_RESOURCE_LEAK))
        tracking_gap(text);
    else
        tracking_notice(text);
    return (struct finding_key){.kind = is_leftover(key) ? FINDING_HELD_AT_EXIT : key->kind,
                                .severity = SEVERITY_NOTE,
                                .reason = REASON_COUNT};
}

static bool is_past_limits(const struct table *table, const struct finding_key *key)
{
    bool needs_stack = is_leftover(key) || options.suppressions[0];
    return (!key->at && needs_stack && stacks_have_run_out()) ||
           (distinct[key->severity] >= MOST_PER_SEVERITY && !table_find(table, key, sizeof *key));
}

static void add_first(struct finding_row *row, const struct finding *finding,
                      struct finding_key key)
{
    if (!key.api) { /* a row without a site keeps no particulars */
        row->finding.bytes = finding->bytes;
        return;
    }
    row->finding = *finding;
    row->finding.key = key;
    row->finding.scope = finding->is_in_open_call ? scopes_text() : NULL;
    distinct[key.severity] += !is_provisional;
    announce(&key);
}

static void add_another(struct finding_row *row, const struct finding *finding)
{
    const struct finding_key *key = &row->finding.key;
    if (is_leftover(key) || key->severity == SEVERITY_ADVICE)
        row->finding.bytes += finding->bytes;
    row->finding.nanoseconds += finding->nanoseconds;
}

struct finding_row *findings_add(const struct finding *finding)
{
    ASSERT_LOCKED();
    /* After a fault every call fails, and the program's reactions to that are not bugs. */
    if (finding->muted || (device_faulted && !is_leftover(&finding->key)))
        return NULL;
    struct table *table = is_provisional ? &provisional : &findings;
    struct finding_key key = finding->key;
    key.is_expected = expectations[key.kind] > 0;
    if (is_past_limits(table, &key))
        key = without_site(&key);
    struct finding_row *row = table_obtain(table, &key, sizeof key, sizeof *row);
    if (!row)
        return NULL;
    tracking.used |= !is_provisional;
    if (row->count)
        add_another(row, finding);
    else
        add_first(row, finding, key);
    row->count += finding->times ? finding->times : 1;
    return row;
}

bool findings_repeat(struct finding_row *row)
{
    ASSERT_LOCKED();
    const struct finding_key *key = &row->finding.key;
    bool is_same = !device_faulted && key->is_expected == (expectations[key->kind] > 0);
    row->count += is_same;
    return is_same;
}

void findings_begin_provisional(void)
{
    ASSERT_LOCKED();
    is_provisional = true;
}

void findings_end_provisional(void)
{
    ASSERT_LOCKED();
    TABLE_FOR_EACH(struct finding_row, row, &provisional) {
        table_remove(&provisional, row, sizeof *row);
    }
    is_provisional = false;
}

const struct table *findings_provisional(void)
{
    return &provisional;
}

void findings_begin_expecting(enum finding_kind kind)
{
    ASSERT_LOCKED();
    expectations[kind]++;
}

void findings_end_expecting(const struct call *call, enum finding_kind expected, long found)
{
    ASSERT_LOCKED();
    expectations[expected]--;
    if (found)
        return;
    struct finding finding = finding_in_call(call, REASON_UNMET_EXPECTATION_NONE, NULL);
    finding.key.label = finding_kind_name(expected);
    findings_add(&finding);
}

const struct table *findings_table(void)
{
    return &findings;
}
