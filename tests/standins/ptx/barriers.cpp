/* The instructions at which the threads of a warp or a block wait for each other. */
#include "tests/standins/ptx/machine.h"

static uint32_t mask_of(const Thread &thread)
{
    return thread.read(thread.current().operands.back());
}

static u64 shuffle(Thread &thread, const Instruction &in, const u64 *offers)
{
    int lane = int(thread.index % 32), b = int(thread.read(in.operands.at(2)) % 32);
    u64 c = thread.read(in.operands.at(3));
    int segment = int(c >> 8 & 31), limit = (lane & segment) | (int(c % 32) & ~segment);
    int source = in.mode == "up"_w     ? lane - b
                 : in.mode == "down"_w ? lane + b
                 : in.mode == "bfly"_w ? lane ^ b
                                       : (lane & segment) | (b & ~segment);
    bool is_inside = in.mode == "up"_w ? source >= limit : source <= limit;
    thread.write(in.second_result, is_inside);
    return offers[is_inside ? source : lane];
}

static u64 exchange(Thread &thread, const Instruction &in, uint32_t members, const u64 *offers)
{
    if (in.opcode == "shfl"_w)
        return shuffle(thread, in, offers);
    unsigned own = thread.index % 32;
    uint32_t ballot = 0, alike = 0;
    u64 total = offers[own];
    for (unsigned lane = 0; lane < 32; lane++)
        if (members >> lane & 1) {
            ballot |= (offers[lane] & 1) << lane;
            alike |= uint32_t(fit(offers[lane] ^ offers[own], in.type) == 0) << lane;
            total = lane == own ? total : combine(in.mode, in.type, total, offers[lane], 0);
        }
    if (in.opcode == "redux"_w)
        return total;
    if (in.opcode == "match"_w) {
        thread.write(in.second_result, alike == members);
        return in.mode == "any"_w || alike == members ? alike : 0;
    }
    return in.mode == "ballot"_w ? ballot
           : in.mode == "any"_w  ? ballot != 0
                                 : ballot == members || (in.mode == "uni"_w && !ballot);
}

/* Lanes meet if they wait with the same mask, at whatever line. Exited lanes are not awaited. */
void settle_warp(Thread *lanes, unsigned count)
{
    for (unsigned first = 0, seen = 0; first < count; first++) {
        if (lanes[first].state != Thread::AT_WARP_BARRIER || seen >> first & 1)
            continue;
        uint32_t mask = mask_of(lanes[first]), alive = 0, members = 0;
        u64 offers[32] = {};
        for (unsigned i = 0; i < count; i++) {
            alive |= uint32_t(lanes[i].state != Thread::EXITED) << i;
            if (lanes[i].state == Thread::AT_WARP_BARRIER && mask_of(lanes[i]) == mask) {
                const std::vector<Operand> &operands = lanes[i].current().operands;
                members |= 1U << i;
                offers[i] = lanes[i].read(operands[operands.size() > 1]);
            }
        }
        seen |= members;
        for (unsigned i = 0; i < count && !(mask & alive & ~members); i++)
            if (members >> i & 1) {
                const Instruction &in = lanes[i].current();
                if (in.mode != "warp"_w)
                    lanes[i].write(in.operands[0], exchange(lanes[i], in, members & mask, offers));
                lanes[i].state = Thread::RUNNING;
            }
    }
}

/* A warp counts as 32 threads once all its live lanes have come. Without a count, all must come. */
void settle_barrier(std::vector<Thread> &threads, unsigned barrier, unsigned expected)
{
    uint32_t come = 0, missing = 0;
    for (const Thread &thread : threads)
        if (thread.barriers >> barrier & 1)
            come |= 1U << thread.index / 32;
        else if (thread.state != Thread::EXITED)
            missing |= 1U << thread.index / 32;
    come &= ~missing;
    if (expected ? 32U * __builtin_popcount(come) < expected : missing)
        return;
    std::vector<Thread *> waiting;
    size_t votes = 0;
    for (Thread &thread : threads)
        if (come >> thread.index / 32 & 1) {
            thread.barriers &= ~(1U << barrier);
            if (thread.state != Thread::AT_BARRIER || barrier_of(thread) != barrier)
                continue;
            waiting.push_back(&thread);
            votes += thread.read(thread.current().operands.back()) & 1;
        }
    for (Thread *thread : waiting) {
        const Instruction &in = thread->current();
        u64 all = votes == waiting.size(), any = votes > 0;
        if (in.mode == "red"_w)
            thread->write(in.operands[0], in.has("popc"_w) ? votes : in.has("and"_w) ? all : any);
        thread->state = Thread::RUNNING;
    }
}

/* The operands are: a result if it reduces, the barrier, perhaps a count, and then a predicate. */
unsigned barrier_of(const Thread &thread)
{
    const Instruction &in = thread.current();
    return thread.read(in.operands.at(in.mode == "red"_w)) % 16;
}

unsigned count_of(const Thread &thread)
{
    const Instruction &in = thread.current();
    size_t reduces = in.mode == "red"_w;
    return in.operands.size() > 1 + 2 * reduces ? thread.read(in.operands[1 + reduces]) : 0;
}
