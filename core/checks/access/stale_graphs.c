/*
 * Each step of a graph knows the tensors that it was given (see graph_tensors.h). Tensors are freed
 * all the time, but hardly ever those of a graph, and only that makes the next replay walk its
 * steps.
 *
 * A freed tensor is not always a defect. A program may put a new one of the same size at the same
 * address, check that it did, and replay: torch.compile does so with its static inputs. So such an
 * heir is taken to stand in for the old tensor, unless it has contents of its own and the graph
 * begins by overwriting them.
 */
#include "core/checks/access/stale_graphs.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/findings/findings.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/call.h"
#include "core/interface/graph_step.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/graph_tensors.h"
#include "core/model/graphs.h"
#include "core/model/innermost.h"
#include "core/model/operand_rules.h"

static bool has_contents(const struct block *block)
{
    return block->activity && (block->activity->launch_count || block->activity->write_count);
}

static bool stands_in(const struct block *heir, const struct tensor_use *first)
{
    const struct range *old = &first->tensor->block.range;
    return heir->range.start == old->start && heir->range.size == old->size &&
           !(first->access == ACCESS_WRITES && has_contents(heir));
}

static void report(const struct call *call, const struct stored_step *step,
                   const struct tensor_use *use, const struct block *heir)
{
    const struct block *old = &use->tensor->block;
    struct finding finding =
        finding_in_call(call,
                        use->access == ACCESS_USES ? REASON_USE_AFTER_FREE_GRAPH_ARGUMENT
                                                   : REASON_USE_AFTER_FREE_GRAPH,
                        old);
    finding.key.kernel = step->kind == STEP_LAUNCH ? step->kernel : NULL;
    if (use->access != ACCESS_USES)
        finding_add_detail(
            &finding, DETAIL_TEXT("access", use->access == ACCESS_WRITES ? "writes" : "reads"));
    finding_add_address(&finding, use->address, old);
    if (heir) {
        finding.earlier = (struct work){.stack = heir->site->key.stack, .api = heir->site->key.api};
        finding_add_detail(&finding, DETAIL_NUMBER("new_owner_size", heir->range.size));
    }
    findings_add(&finding);
}

/* The use is the graph's first of a freed tensor. */
static void judge(const struct call *call, const struct stored_step *step,
                  const struct tensor_use *use)
{
    struct block *heir = allocation_at(use->address);
    if (heir && !block_has(heir, TRAIT_CACHED))
        heir = NULL;
    if (heir && stands_in(heir, use))
        heir->is_in_graph = true; /* so its free leads to another walk */
    else
        report(call, step, use, heir);
}

/*
 * Judges the graph's freed tensors, and says whether that was all of them. torch.compile lets go of
 * its inputs during the capture, and replays at once, before their memory can have a new owner. So
 * such tensors are left for the second replay.
 */
COLD static bool walk(const struct call *call, const struct graph *graph)
{
    static uint64_t walks;
    walks++;
    bool is_complete = true;
    for (const struct stored_step *step = graph->steps; step < graph->steps + graph->count;
         step++) {
        for (size_t i = 0; !step->disabled && i < step->tensors.count; i++) {
            struct graph_tensor *tensor = step->tensors.items[i].tensor;
            if (!tensor->block.freed || tensor->visit == walks)
                continue;
            tensor->visit = walks;
            if (tensor->was_freed_early && !graph->was_replayed)
                is_complete = false;
            else
                judge(call, step, &step->tensors.items[i]);
        }
    }
    return is_complete;
}

void stale_graphs_check(const struct call *call, struct graph *graph)
{
    ASSERT_LOCKED();
    uint64_t now = graph_tensors_freed_count() + 1;
    if (graph->tensors_checked != now && walk(call, graph))
        graph->tensors_checked = now;
    graph->was_replayed = true;
}
