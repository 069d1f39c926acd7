/*
 * Runs a grid, always in the same order. Blocks run one after another, or all together in a
 * cooperative launch. Their warps take turns of a few instructions. Within a warp, the lanes that
 * are furthest behind run in step, so lanes that branched apart join again, as they do on a GPU.
 * A lane that polls memory and then jumps back may be waiting for another. It yields until no other
 * lane of its warp can run, so that spin locks end.
 */
#include "tests/standins/ptx/machine.h"

#include <algorithm>
#include <stdexcept>

constexpr unsigned TURN = 13;               /* instructions */
constexpr size_t SHARED_GRANULE = 256;      /* an overrun within one is no fault */
constexpr u64 CYCLES_PER_INSTRUCTION = 512; /* many, so that timed waits are short */

void lacks(const Instruction &in)
{
    fprintf(stderr, "The stand-in lacks '%s', in line %u of the PTX.\n", in.name.c_str(), in.line);
    abort();
}

static u64 coordinate(u64 index, const unsigned *shape, u64 axis)
{
    for (u64 i = 0; i < axis; i++)
        index /= shape[i];
    return index % shape[axis];
}

static u64 special(const Thread &thread, Word name, u64 axis)
{
    const Grid &grid = thread.block->grid;
    u64 lane = 1ULL << thread.index % 32;
    /* clang-format off */
    switch (name) {
    case "%tid"_w: return coordinate(thread.index, grid.launch.block, axis);
    case "%ntid"_w: return grid.launch.block[axis];
    case "%ctaid"_w: case "%clusterid"_w: return coordinate(thread.block->index, grid.launch.grid, axis);
    case "%nctaid"_w: case "%nclusterid"_w: return grid.launch.grid[axis];
    case "%laneid"_w: return thread.index % 32;
    case "%warpid"_w: return thread.index / 32;
    case "%nwarpid"_w: return 64;
    case "%lanemask_eq"_w: return lane;
    case "%lanemask_lt"_w: return lane - 1;
    case "%lanemask_le"_w: return 2 * lane - 1;
    case "%lanemask_gt"_w: return ~(2 * lane - 1);
    case "%lanemask_ge"_w: return ~(lane - 1);
    case "%clock"_w: case "%clock64"_w: case "%globaltimer"_w: return grid.clock;
    case "%gridid"_w: return grid.serial;
    case "%envreg1"_w: return grid.workspace >> 32;
    case "%envreg2"_w: return grid.workspace;
    case "%dynamic_smem_size"_w: return grid.launch.shared_bytes;
    case "%total_smem_size"_w: return thread.block->shared.size() - FIRST_SHARED;
    case "%nsmid"_w: case "%cluster_nctaid"_w: case "%cluster_nctarank"_w: return 1;
    default: return 0; /* there is one processor, and each block is a cluster */
    }
    /* clang-format on */
}

u64 Thread::read_other(const Operand &operand) const
{
    if (operand.kind == Operand::SPECIAL)
        return special(*this, operand.index, operand.number);
    if (!operand.symbol)
        return operand.number ^ u64(operand.is_negated);
    bool in_frame = operand.symbol->space == Space::local || operand.symbol->space == Space::param;
    return operand.number + operand.symbol->address + (in_frame ? frame.base : 0);
}

static void jump(Thread &thread, u64 label)
{
    const Instruction *target = &thread.frame.function->code[label];
    if (target < thread.frame.next && thread.has_polled) {
        thread.state = Thread::YIELDED;
        thread.has_polled = false;
    }
    thread.frame.next = target;
}

namespace
{
/* A block with its threads. */
class Team
{
    Block block;
    std::vector<Thread> threads;
    unsigned awaited = 0;     /* a bit for each barrier that a thread has come to in this step */
    unsigned counts[16] = {}; /* what each barrier was last told to expect */

    void arrive(Thread &thread, const Instruction &in)
    {
        unsigned barrier = barrier_of(thread);
        thread.barriers |= 1U << barrier;
        awaited |= 1U << barrier;
        counts[barrier] = count_of(thread);
        thread.state = in.mode == "arrive"_w ? Thread::RUNNING : Thread::AT_BARRIER;
    }

    void execute(Thread &thread, const Instruction &in, uint32_t active)
    {
        thread.has_polled |= in.polls;
        switch (in.opcode) {
        case "bra"_w:
            return jump(thread, in.operands.at(0).number);
        case "brx"_w: {
            const Instruction &table = thread.frame.function->code[in.operands.at(1).number];
            return jump(thread, table.operands.at(uint32_t(thread.read(in.operands[0]))).number);
        }
        case "call"_w:
            return call(thread, in);
        case "exit"_w:
            thread.callers.clear();
            return leave(thread);
        case "ret"_w:
            return leave(thread);
        case "trap"_w:
            throw Fault{CUDA_ERROR_LAUNCH_FAILED, 0};
        case "activemask"_w:
            return thread.write(in.operands.at(0), active);
        case "bar"_w:
        case "barrier"_w:
            if (in.mode != "warp"_w)
                return arrive(thread, in);
            [[fallthrough]];
        case "shfl"_w:
        case "vote"_w:
        case "match"_w:
        case "redux"_w:
            thread.state = Thread::AT_WARP_BARRIER;
            return;
        case "branchtargets"_w:
        case "fence"_w:
        case "griddepcontrol"_w:
        case "membar"_w:
        case "nanosleep"_w:
        case "prefetch"_w:
            return;
        default:
            if (!access_memory(thread, in))
                calculate(thread, in);
        }
    }

    static bool is_behind(const Thread &a, const Thread &b)
    {
        return a.callers.size() != b.callers.size() ? a.callers.size() > b.callers.size()
                                                    : a.frame.next < b.frame.next;
    }

    /* Runs one instruction of a warp. Returns false if no lane can run. */
    bool step(Thread *lanes, unsigned count)
    {
        const Thread *last = nullptr;
        for (const Thread *lane = lanes; lane < lanes + count; lane++)
            if (lane->state == Thread::RUNNING && (!last || is_behind(*lane, *last)))
                last = lane;
        if (!last)
            return false;
        const Instruction &in = *last->frame.next;
        uint32_t active = 0;
        for (unsigned i = 0, depth = last->callers.size(); i < count; i++)
            if (lanes[i].state == Thread::RUNNING && lanes[i].frame.next == &in &&
                lanes[i].callers.size() == depth) {
                lanes[i].frame.next++;
                active |= uint32_t(!in.guard.kind || lanes[i].read(in.guard) & 1) << i;
            }
        bool has_stopped = false;
        for (unsigned i = 0; i < count; i++)
            if (active >> i & 1) {
                block.grid.thread = &lanes[i];
                block.grid.instruction = &in;
                execute(lanes[i], in, active);
                has_stopped |= lanes[i].state != Thread::RUNNING;
            }
        block.grid.clock += CYCLES_PER_INSTRUCTION;
        if (has_stopped)
            settle_warp(lanes, count);
        if (has_stopped && (in.opcode == "ret"_w || in.opcode == "exit"_w))
            for (const Thread &thread : threads)
                awaited |= thread.barriers;
        for (; awaited; awaited &= awaited - 1)
            settle_barrier(threads, __builtin_ctz(awaited), counts[__builtin_ctz(awaited)]);
        return true;
    }

  public:
    Team(Grid &grid, u64 index) : block{grid, index}
    {
        const ptx_launch &launch = grid.launch;
        size_t shared = round_up(grid.kernel.shared_bytes + launch.shared_bytes, SHARED_GRANULE);
        block.shared.resize(FIRST_SHARED + shared, char(GARBAGE));
        threads.resize(size_t(launch.block[0]) * launch.block[1] * launch.block[2]);
        for (unsigned i = 0; i < threads.size(); i++) {
            threads[i].index = i;
            threads[i].block = &block;
            enter_kernel(threads[i]);
        }
    }

    /* Gives each warp a turn. Returns false if none could run. */
    bool run_round()
    {
        bool has_run = false;
        for (size_t first = 0; first < threads.size(); first += 32) {
            unsigned count = std::min(threads.size() - first, size_t(32)), steps = 0;
            while (steps < TURN && step(&threads[first], count))
                steps++;
            has_run |= steps > 0;
            for (unsigned i = 0; steps < TURN && i < count; i++)
                if (threads[first + i].state == Thread::YIELDED) {
                    threads[first + i].state = Thread::RUNNING;
                    has_run = true;
                }
        }
        return has_run;
    }

    void abort_on_deadlock() const
    {
        for (const Thread &thread : threads)
            if (thread.state != Thread::EXITED) {
                fprintf(stderr, "Thread %u of %s waits forever, in line %u of the PTX.\n",
                        thread.index, block.grid.kernel.name, thread.current().line);
                abort();
            }
    }
};
} // namespace

static void run_together(std::deque<Team> &teams)
{
    for (bool has_run = true; has_run;) {
        has_run = false;
        for (Team &team : teams)
            has_run |= team.run_round();
    }
    for (const Team &team : teams)
        team.abort_on_deadlock();
    teams.clear();
}

CUresult ptx_run(const ptx_kernel *kernel, const ptx_launch *launch, char *message)
{
    static u64 launches;
    const Function &function = *static_cast<const Function *>(kernel->code);
    for (auto [variable, address] : function.shared_addresses)
        variable->address = address;
    Grid grid{*kernel, *launch, function.module->memory, ++launches};
    if (launch->is_cooperative) {
        grid.workspace = grid.memory.allocate(8, false);
        std::fill_n(grid.memory.reach(grid.workspace), 8, 0);
    }
    CUresult result = CUDA_SUCCESS;
    std::deque<Team> teams;
    try {
        for (u64 i = 0, n = u64(launch->grid[0]) * launch->grid[1] * launch->grid[2]; i < n; i++) {
            teams.emplace_back(grid, i);
            if (!launch->is_cooperative || i == n - 1)
                run_together(teams);
        }
    } catch (const Fault &fault) {
        snprintf(message, PTX_MESSAGE_SIZE, "line %u: %s at %#lx, by thread %u of block %lu of %s",
                 grid.instruction->line, grid.instruction->name.c_str(), fault.address,
                 grid.thread->index, grid.thread->block->index, kernel->name);
        result = fault.code;
    } catch (const std::out_of_range &) { /* an operand is missing */
        lacks(*grid.instruction);
    }
    if (grid.workspace)
        grid.memory.release(grid.workspace);
    return result;
}
