/* The kernel is PTX, so that any GPU can run it, and the build needs no CUDA compiler. */
#include "backends/cuda/scrubs.h"

#include "backends/cuda/driver.h"
#include "backends/cuda/own_work.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/table.h"
#include "core/interface/call.h"

#include <stdatomic.h>

_Static_assert(POISON == 0xfff5, "the kernel has it too");

/*
 * The kernel goes over two ranges, first [start, end) and then [rested, rested_end). Each thread
 * takes a piece of 16 bytes at a time:
 *   - A piece within the body is filled with poison.
 *   - The piece at the body's end is taken byte by byte, since it is partly red zone.
 *   - Any other piece must be poison already. If it is not, the range's flag is set to 1.
 * The second range has no body.
 */
static const char text[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry spacesan_scrub(.param .u64 start, .param .u64 end, .param .u64 body,\n"
    "                               .param .u64 body_end, .param .u64 flag, .param .u64 rested,\n"
    "                               .param .u64 rested_end, .param .u64 rested_flag) {\n"
    "    .reg .pred p; .reg .b32 a, b, c, d, poison; "
    ".reg .b64 at, stop, from, to, own, step, raise, byte, next;\n"
    "    mov.u32 poison, 0xfff5fff5; mov.u32 a, %ctaid.x; mov.u32 b, %ntid.x; mov.u32 c, %tid.x;\n"
    "    mad.lo.u32 a, a, b, c; mul.wide.u32 own, a, 16;\n"
    "    mov.u32 a, %nctaid.x; mul.lo.u32 a, a, b; mul.wide.u32 step, a, 16;\n"
    "    ld.param.u64 at, [start]; ld.param.u64 stop, [end]; ld.param.u64 raise, [flag];\n"
    "    ld.param.u64 from, [body]; ld.param.u64 to, [body_end];\n"
    "begin:\n"
    "    add.u64 at, at, own;\n"
    "piece:\n"
    "    setp.ge.u64 p, at, stop; @p bra done;\n"
    "    setp.lt.u64 p, at, from; setp.ge.or.u64 p, at, to, p; @p bra check;\n"
    "    add.u64 next, at, 16; setp.gt.u64 p, next, to; mov.u64 byte, at; @p bra bytes;\n"
    "    st.global.v4.u32 [at], {poison, poison, poison, poison}; bra onwards;\n"
    "bytes:\n"
    "    cvt.u32.u64 a, byte; and.b32 a, a, 1; mad.lo.u32 a, a, 10, 0xf5;\n"
    "    setp.lt.u64 p, byte, to; @p st.global.u8 [byte], a;\n"
    "    ld.global.u8 b, [byte]; setp.ne.u32 p, a, b; @p st.global.u32 [raise], 1;\n"
    "    add.u64 byte, byte, 1; setp.lt.u64 p, byte, next; @p bra bytes; bra onwards;\n"
    "check:\n"
    "    ld.global.v4.u32 {a, b, c, d}, [at]; setp.ne.u32 p, a, poison; "
    "setp.ne.or.u32 p, b, poison, p;\n"
    "    setp.ne.or.u32 p, c, poison, p; setp.ne.or.u32 p, d, poison, p; "
    "@p st.global.u32 [raise], 1;\n"
    "onwards:\n"
    "    add.u64 at, at, step; bra piece;\n"
    "done:\n"
    "    ld.param.u64 next, [rested_flag]; setp.eq.u64 p, raise, next; @p ret;\n"
    "    mov.u64 raise, next; ld.param.u64 at, [rested]; ld.param.u64 stop, [rested_end];\n"
    "    mov.u64 to, 0; bra begin;\n"
    "}\n";

struct scrubber {
    struct entry entry;
    uintptr_t context;
    CUfunction function; /* NULL if it could not be loaded */
};

static PER_PROCESS struct table scrubbers;
/* The context that has registered the flags, and their device address. */
static PER_PROCESS _Atomic uintptr_t flags_context;
static PER_PROCESS _Atomic CUdeviceptr flags_on_device;

/* The result's context is 0 if the kernel has not been loaded there. */
static struct scrubber scrubber_of(uintptr_t context)
{
    SCOPED_LOCK;
    const struct scrubber *found = table_find(&scrubbers, &context, sizeof context);
    return found ? *found : (struct scrubber){0};
}

static CUfunction loaded_function(void)
{
    uintptr_t context = cuda_current_context();
    struct scrubber known = scrubber_of(context);
    if (known.context || !context)
        return known.function;
    CUDA_WORK_IN(0);
    CUmodule module = NULL;
    if (DRIVER(cuModuleLoadData)(&module, text) ||
        DRIVER(cuModuleGetFunction)(&known.function, module, "spacesan_scrub"))
        known.function = NULL;
    SCOPED_LOCK;
    struct scrubber *row = table_obtain(&scrubbers, &context, sizeof context, sizeof *row);
    if (row)
        row->function = known.function;
    return known.function;
}

void cuda_prepare_scrubs(void)
{
    loaded_function();
}

void cuda_forget_scrubs(uintptr_t context)
{
    if (context == flags_context) {
        flags_on_device = 0;
        flags_context = 0;
    }
    SCOPED_LOCK;
    struct scrubber *row = table_find(&scrubbers, &context, sizeof context);
    if (row)
        table_remove(&scrubbers, row, sizeof *row);
}

/* The device address of the flags, which the first call registers. 0 if that has not succeeded. */
static CUdeviceptr map_flags(struct range flags)
{
    uintptr_t nobody = 0;
    if (!flags_context &&
        atomic_compare_exchange_strong(&flags_context, &nobody, cuda_current_context())) {
        CUdeviceptr address = 0;
        if (!DRIVER(cuMemHostRegister_v2)((void *)flags.start, flags.size,
                                          CU_MEMHOSTREGISTER_PORTABLE |
                                              CU_MEMHOSTREGISTER_DEVICEMAP))
            DRIVER(cuMemHostGetDevicePointer_v2)(&address, (void *)flags.start, 0);
        flags_on_device = address;
    }
    return flags_on_device;
}

bool cuda_scrub(struct call *call, const struct scrub *scrub)
{
    enum { THREADS = 256, BYTES_A_BLOCK = 4 * 16 * THREADS, MOST_BLOCKS = 256 };
    CUDA_WORK_IN(scrub->in_stream ? 0 : scrub->context);
    CUfunction function =
        scrub->in_stream ? scrubber_of(cuda_current_context()).function : loaded_function();
    CUstream stream = scrub->in_stream ? (CUstream)call->stream : cuda_own_stream(call);
    CUdeviceptr flags = function && stream ? map_flags(scrub->flags) : 0,
                shift = flags - scrub->flags.start;
    if (!flags)
        return false;
    uint64_t values[] = {scrub->zones.start,
                         scrub->zones.start + scrub->zones.size,
                         scrub->body.start,
                         scrub->body.start + scrub->body.size,
                         (uintptr_t)scrub->flag + shift,
                         scrub->rested.start,
                         scrub->rested.start + scrub->rested.size,
                         (uintptr_t)scrub->rested_flag + shift};
    void *arguments[LENGTH(values)];
    for (size_t i = 0; i < LENGTH(values); i++)
        arguments[i] = &values[i];
    size_t blocks = (scrub->zones.size | scrub->rested.size) / BYTES_A_BLOCK + 1;
    return !DRIVER(cuLaunchKernel)(function, blocks < MOST_BLOCKS ? blocks : MOST_BLOCKS, 1, 1,
                                   THREADS, 1, 1, 0, stream, arguments, NULL);
}
