/*
 * One table for each struct of a raw record. A row without a key comes last, and reads all the
 * fields that a record has in the same form as a report.
 */
#include "reports/model/record_types.h"

#include "reports/model/record.h"
#include "reports/model/report_types.h"

/* clang-format off */
static const struct type raw_module_type = {STRUCT(raw_module,
    FIELD(raw_module, index),
    FIELD(raw_module, path, REQUIRED),
    FIELD(raw_module, build_id),
    FIELD(raw_module, stamp),
    FIELD(raw_module, copy),
    FIELD(raw_module, image_hex))};

static const struct type raw_frame_type = {SHAPE_EITHER, sizeof(struct raw_frame), FIELDS(
    FIELD(raw_frame, address),
    TYPED("source", raw_frame, source, POINTER_TO(frame_type)))};

static const struct type raw_stack_type = {STRUCT(raw_stack,
    FIELD(raw_stack, api),
    FIELD(raw_stack, range),
    FIELD(raw_stack, cut_at),
    TYPED("frames", raw_stack, frames, LIST_OF(raw_frame_type), REQUIRED))};

static const struct type raw_holder_type = {STRUCT(raw_holder,
    FIELD(raw_holder, bytes),
    FIELD(raw_holder, at_exit),
    FIELD(raw_holder, label),
    FIELD(raw_holder, pool),
    FIELD(raw_holder, supplies_pool),
    FIELD(raw_holder, history),
    TYPED("stack", raw_holder, stack, &raw_stack_type))};

static const struct type raw_pool_type = {STRUCT(raw_pool,
    TYPED("sites", raw_pool, sites, LIST_OF(raw_holder_type)),
    TYPED(NULL, raw_pool, usage, &pool_usage_type))};

static const struct type raw_usage_type = {STRUCT(raw_usage,
    TYPED("pools", raw_usage, pools, LIST_OF(raw_pool_type)),
    TYPED("sites", raw_usage, sites, LIST_OF(raw_holder_type)),
    TYPED(NULL, raw_usage, usage, &usage_type))};

static const struct type raw_traffic_type = {STRUCT(raw_traffic,
    TYPED("stack", raw_traffic, stack, &raw_stack_type),
    TYPED(NULL, raw_traffic, traffic, &traffic_type))};

static const struct type raw_candidate_type = {STRUCT(raw_candidate,
    FIELD(raw_candidate, kernel),
    TYPED("stack", raw_candidate, stack, &raw_stack_type))};

#define ROLE(role, key, title) {key, ROLE_##role * sizeof(struct raw_stack), &raw_stack_type},
static const struct type raw_stacks_type = {SHAPE_STRUCT, .fields = (const struct field[]){STACK_ROLES(ROLE) {0}}};
#undef ROLE

static const struct type raw_trend_type = {STRUCT(raw_trend,
    FIELD(raw_trend, ticks),
    FIELD(raw_trend, first_made_at),
    FIELD(raw_trend, rises),
    FIELD(raw_trend, rises_after_frees),
    FIELD(raw_trend, rose_at),
    FIELD(raw_trend, window),
    FIELD(raw_trend, floors))};

static const struct type raw_finding_type = {STRUCT(raw_finding,
    TYPED("trend", raw_finding, trend, &raw_trend_type),
    TYPED("severity", raw_finding, finding.severity, &any_severity_type),
    FIELD(raw_finding, proof),
    FIELD(raw_finding, global),
    FIELD(raw_finding, variable),
    TYPED("holders", raw_finding, holders, LIST_OF(raw_holder_type)),
    TYPED("candidates", raw_finding, candidates, LIST_OF(raw_candidate_type)),
    TYPED("stacks", raw_finding, stacks, &raw_stacks_type),
    TYPED(NULL, raw_finding, finding, &finding_type))};

const struct type record_type = {STRUCT(record,
    FIELD(record, run_start),
    TYPED("modules", record, modules, LIST_OF(raw_module_type)),
    TYPED("findings", record, findings, LIST_OF(raw_finding_type), REQUIRED),
    TYPED("memory", record, memory, LIST_OF(raw_usage_type)),
    TYPED("traffic_sites", record, traffic_sites, LIST_OF(raw_traffic_type)),
    TYPED(NULL, record, head, &report_type))};
/* clang-format on */
