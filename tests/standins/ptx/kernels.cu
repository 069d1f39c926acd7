/*
 * Holds the interpreter, and the stand-in around it, to values that the host computes.
 * It runs the case that its argument names. Any other argument is printed by a kernel.
 */
#include <cooperative_groups.h>
#include <cuda.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <map>
#include <string>

#define BOTH __host__ __device__
#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define CASE(name)                                              \
    static void name();                                         \
    static const bool has_##name = (cases[#name] = name, true); \
    static void name()

using u64 = unsigned long long;
static std::map<std::string, void (*)()> cases;

template <class T> static T *zeros(size_t count)
{
    T *values = nullptr;
    cudaMallocManaged(&values, count * sizeof(T));
    return (T *)memset(values, 0, count * sizeof(T));
}

static void finish()
{
    CHECK(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess);
}

template <class To, class From> BOTH To bits(From from)
{
    To to = {};
    memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
    return to;
}

/* A formula is computed on both sides, for pairs of numbers of all sizes and signs. */
enum { PAIRS = 512, RESULTS = 100 };
using formula = void(u64 *out, u64 a, u64 b);

template <formula compute> __global__ void apply(u64 *out, const u64 *in)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    compute(out + i * RESULTS, in[2 * i], in[2 * i + 1]);
}

template <formula compute> static void compare()
{
    u64 *in = zeros<u64>(2 * PAIRS), *out = zeros<u64>(PAIRS * RESULTS), state = 1;
    for (int i = 0; i < 2 * PAIRS; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        in[i] = (int64_t)state >> (state >> 40) % 64;
    }
    apply<compute><<<PAIRS / 64, 64>>>(out, in);
    finish();
    for (int i = 0; i < PAIRS; i++, out += RESULTS) {
        u64 expected[RESULTS] = {};
        compute(expected, in[2 * i], in[2 * i + 1]);
        for (int k = 0; k < RESULTS; k++)
            if (out[k] != expected[k])
                printf("result %d of %llx and %llx is %llx, not %llx\n", k, in[2 * i],
                       in[2 * i + 1], out[k], expected[k]);
        CHECK(!memcmp(out, expected, sizeof expected));
    }
}

template <class T> BOTH u64 *integers_of(u64 *out, T a, T b)
{
    T divisor = b == 0 || b == T(-1) ? 7 : b;
    unsigned shift = b & (8 * sizeof(T) - 1);
    for (T value : {T((u64)a * b + a), T(a / divisor), T(a % divisor), T(a / 10), T(a >> shift),
                    T((u64)a << shift), a < b ? a : b, T((a & ~b) ^ (a | 5)), T(a >> 3 & 15),
                    T(a >= b && b != 0)})
        *out++ = value;
    return out;
}

BOTH void integers(u64 *out, u64 a, u64 b)
{
    out = integers_of<int8_t>(integers_of<uint8_t>(out, a, b), a, b);
    out = integers_of<int16_t>(integers_of<uint16_t>(out, a, b), a, b);
    out = integers_of<int32_t>(integers_of<uint32_t>(out, a, b), a, b);
    out = integers_of<int64_t>(integers_of<uint64_t>(out, a, b), a, b);
    unsigned __int128 wide = (unsigned __int128)a * b + ((unsigned __int128)b << 64 | a) - b;
    for (u64 value : {u64(wide), u64(wide >> 64), u64((__int128)(int64_t)a * (int64_t)b >> 64),
                      u64((int64_t)(int)a * (int)b)})
        *out++ = value;
}

template <class T> BOTH u64 *reals_of(u64 *out, T a, T b)
{
    T nan = (a - a) / (b - b), small = fmin(fabs(a), T(1e9));
    for (T value : {a + b,          a - b,          a * b,         a / b,
                    fma(a, b, a),   sqrt(fabs(a)),  fmin(a, b),    fmax(a, nan),
                    floor(a),       ceil(a),        trunc(a),      rint(a),
                    copysign(a, b), T(float(a)),    T(int(small)), T((int64_t)-small),
                    T(a < b),       T(!(a >= nan)), T(a != nan),   T(a == nan)})
        *out++ = bits<u64>(value);
    return out;
}

BOTH void reals(u64 *out, u64 a, u64 b)
{
    out = reals_of<float>(out, (int)a / 7.f, b | 1);
    reals_of<double>(out, (int64_t)a / 7., (unsigned)b | 1);
}

#ifdef __CUDA_ARCH__
#define EITHER(device, host) u64(device)
#else
#define EITHER(device, host) u64(host)
#endif

BOTH void intrinsics(u64 *out, u64 a, u64 b)
{
    unsigned x = a, y = b, n = y % 32, reversed = 0, picked = 0;
    u64 pair = (u64)y << 32 | x;
    for (int i = 0; i < 32; i++)
        reversed |= (x >> i & 1) << (31 - i);
    for (int i = 0; i < 4; i++)
        picked |= (pair >> (y >> 4 * i & 7) * 8 & 255) << 8 * i;
    float near = x;
    for (u64 value :
         {EITHER(__popcll(a), __builtin_popcountll(a)), EITHER(__clz(x), x ? __builtin_clz(x) : 32),
          EITHER(__ffsll(a), __builtin_ffsll(a)), EITHER(__brev(x), reversed),
          EITHER(__fns(x, 0, 1), __builtin_ffs(x) - 1U), EITHER(__byte_perm(x, y, y), picked),
          EITHER(__funnelshift_l(x, y, n), pair << n >> 32),
          EITHER(__funnelshift_r(x, y, n), unsigned(pair >> n)),
          EITHER(__umulhi(x, y), (u64)x * y >> 32),
          EITHER(__umul24(x, y), (x & 0xffffff) * (y & 0xffffff)),
          EITHER(__usad(x, y, 1), (x < y ? y - x : x - y) + 1),
          EITHER(__uint2float_rd(x), (double)near > x ? nextafterf(near, 0) : near),
          EITHER(__uint2float_ru(x), (double)near < x ? nextafterf(near, 1e10) : near),
          EITHER(__double2uint_rz((int64_t)a), (int64_t)a < 0 ? 0
                                               : a > ~0U      ? ~0U
                                                              : a)})
        *out++ = value;
}

struct Odd {
    char tag;
    double weight;
    short parts[3];
};

BOTH __noinline__ unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

BOTH __noinline__ Odd turned(Odd odd, int *counts, unsigned at)
{
    odd.parts[at % 3] += counts[at % 8]++;
    return {char(odd.tag + 1), -odd.weight, {odd.parts[1], odd.parts[2], odd.parts[0]}};
}

template <int factor> BOTH __noinline__ unsigned times(unsigned n)
{
    return factor * n;
}

BOTH void calls(u64 *out, u64 a, u64 b)
{
    int counts[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    Odd odd = turned(turned({char(a), double(b), {1, short(a), 3}}, counts, a), counts, b);
    unsigned (*volatile chosen)(unsigned) = a & 1 ? times<2> : times<3>;
    for (u64 value : {u64(int8_t(odd.tag)), bits<u64>(odd.weight), u64(odd.parts[b % 3]),
                      u64(counts[a % 8]), u64(chosen(b)), u64(fibonacci(b % 9))})
        *out++ = value;
}

CASE(formulas)
{
    compare<integers>();
    compare<reals>();
    compare<intrinsics>();
    compare<calls>();
}

__global__ void exchange(unsigned (*out)[10])
{
    unsigned t = threadIdx.x, *own = out[t], mask = t % 32 < 20 ? 0xfffff : 0xfff00000;
    own[0] = __shfl_up_sync(~0U, t, 3, 8);
    own[1] = __shfl_down_sync(~0U, t, 3, 16);
    own[2] = __shfl_xor_sync(~0U, t, 5);
    own[3] = __shfl_sync(~0U, t, 2, 4);
    own[4] = __ballot_sync(mask, t % 2);
    own[5] = __match_any_sync(~0U, t % 4);
    own[6] = __reduce_add_sync(mask, t % 32);
    own[7] = __any_sync(~0U, t == 40) + 2 * __all_sync(~0U, t != 40);
    if (t % 4 == 1)
        own[8] = __activemask();
    if (t < 50)
        own[9] = __syncthreads_count(t % 5 == 0);
}

CASE(warps)
{
    auto *out = zeros<unsigned[10]>(64);
    exchange<<<1, 64>>>(out);
    finish();
    for (unsigned t = 0; t < 64; t++) {
        bool is_low = t % 32 < 20;
        unsigned expected[] = {t % 8 < 3 ? t : t - 3,
                               t % 16 < 13 ? t + 3 : t,
                               t ^ 5,
                               t / 4 * 4 + 2,
                               is_low ? 0xaaaaa : 0xaaa00000,
                               0x11111111U << t % 4,
                               is_low ? 190U : 306U,
                               t < 32 ? 2U : 1U,
                               t % 4 == 1 ? 0x22222222U : 0,
                               t < 50 ? 10U : 0};
        CHECK(!memcmp(out[t], expected, sizeof expected));
    }
}

__global__ void contend(int *totals, float *sum)
{
    __shared__ int lock, count;
    if (threadIdx.x == 0)
        lock = count = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1)) {
    }
    *(volatile int *)&count += 1;
    atomicExch(&lock, 0);
    while (*(volatile int *)&count < blockDim.x) {
    }
    atomicAdd(&totals[0], count);
    atomicMin(&totals[1], -(int)threadIdx.x);
    atomicInc((unsigned *)&totals[2], 99);
    atomicAdd(sum, 0.5f);
}

CASE(atomics_and_spin_locks)
{
    int *totals = zeros<int>(3);
    float *sum = zeros<float>(1);
    contend<<<3, 70>>>(totals, sum);
    finish();
    CHECK(totals[0] == 3 * 70 * 70 && totals[1] == -69 && totals[2] == 10 && *sum == 105);
}

/* The last warp fetches for the first. The middle one takes no part. */
__global__ void hand_over(int *out, const int4 *in)
{
    __shared__ char first[20];
    extern __shared__ int4 staged[];
    unsigned lane = threadIdx.x % 32, target = __cvta_generic_to_shared(staged + lane);
    if (threadIdx.x >= 64) {
        asm volatile(
            "cp.async.ca.shared.global [%0], [%1], 16, 8; cp.async.wait_all; bar.arrive 1, 64;" ::
                "r"(target),
            "l"(in + lane)
            : "memory");
    } else if (threadIdx.x < 32) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[lane] = staged[lane].y + staged[lane].z;
    } else {
        void *volatile pointers[] = {first, out, &lane};
        out[32] = __cvta_generic_to_shared(first);
        out[33] = __cvta_generic_to_shared(staged);
        asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(out[34]));
        out[35] = __isShared(pointers[0]) + 2 * __isGlobal(pointers[1]) +
                  4 * __isLocal(pointers[2]) + 8 * __isGlobal(pointers[0]);
    }
}

CASE(shared_memory)
{
    int *out = zeros<int>(36), *in = zeros<int>(128);
    for (int i = 0; i < 128; i++)
        in[i] = i;
    hand_over<<<1, 96, 50000>>>(out, (int4 *)in);
    CHECK(cudaGetLastError() != cudaSuccess);
    cudaFuncSetAttribute(hand_over, cudaFuncAttributeMaxDynamicSharedMemorySize, 50000);
    hand_over<<<1, 96, 50000>>>(out, (int4 *)in);
    finish();
    for (int lane = 0; lane < 32; lane++)
        CHECK(out[lane] == 4 * lane + 1);
    CHECK(out[32] == 0x400 && out[33] == 0x420 && out[34] == 50000 && out[35] == 7);
}

__device__ int table[4] = {1, 2, 3}, *second = &table[1];
__constant__ double scale = 2.5;
__managed__ int total = 100;

__global__ void use_variables(const __grid_constant__ Odd odd, int *pinned, int *registered)
{
    total += *second * scale + table[3] + odd.parts[*pinned];
    table[0] = *registered = 9;
}

CASE(variables_and_host_memory)
{
    static int registered, first;
    int *pinned = nullptr, last = 30;
    cudaMallocHost(&pinned, sizeof(int));
    cudaHostRegister(&registered, sizeof registered, 0);
    *pinned = 2;
    cudaMemcpyToSymbol(table, &last, sizeof last, 3 * sizeof(int));
    use_variables<<<1, 1>>>({0, 0, {0, 0, 1000}}, pinned, &registered);
    cudaMemcpyFromSymbol(&first, table, sizeof first);
    finish();
    CHECK(total == 1135 && first == 9 && registered == 9);
}

__global__ void rotate(int *values)
{
    int seen = values[(blockIdx.x + 1) % gridDim.x];
    cooperative_groups::this_grid().sync();
    values[blockIdx.x] = seen;
}

CASE(cooperative_grid)
{
    int *values = zeros<int>(3);
    void *arguments[] = {&values};
    values[0] = 7;
    cudaLaunchCooperativeKernel((void *)rotate, 3, 40, arguments);
    finish();
    CHECK(values[0] == 0 && values[1] == 0 && values[2] == 7);
}

__global__ void add(int *sum, int term)
{
    atomicAdd(sum, term);
}

CASE(executable_keeps_its_arguments)
{
    int *sum = zeros<int>(1), term = 1;
    void *arguments[] = {&sum, &term};
    cudaKernelNodeParams work = {(void *)add, dim3(1, 2), dim3(1, 1, 3), 0, arguments};
    cudaGraph_t graph;
    cudaGraphNode_t node;
    cudaGraphExec_t executable;
    cudaGraphExecUpdateResultInfo verdict;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddKernelNode(&node, graph, nullptr, 0, &work);
    cudaGraphInstantiate(&executable, graph);
    term = 10;
    cudaGraphKernelNodeSetParams(node, &work);
    cudaGraphLaunch(executable, nullptr);
    term = 100;
    cudaGraphExecKernelNodeSetParams(executable, node, &work);
    cudaGraphLaunch(executable, nullptr);
    cudaGraphExecUpdate(executable, graph, &verdict);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(executable, nullptr);
    finish();
    CHECK(*sum == 6 * 111);
}

CASE(faults_stick)
{
    for (bool is_unmapped : {false, true}) {
        add<<<1, 1>>>(is_unmapped ? nullptr : (int *)(zeros<char>(8) + 2), 1);
        for (int i = 0; i < 2; i++)
            CHECK(cudaDeviceSynchronize() ==
                  (is_unmapped ? cudaErrorIllegalAddress : cudaErrorMisalignedAddress));
        cudaDeviceReset();
    }
}

#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"

static char callee[] = HEADER R"(
.visible .func (.reg .u32 difference) subtract(.reg .u32 a, .param .u32 b) {
    .reg .u32 r;
    ld.param.u32 r, [b];
    sub.u32 difference, a, r;
})";

static char caller[] = HEADER R"(
.extern .func (.reg .u32 difference) subtract(.reg .u32 a, .param .u32 b);
.visible .entry scoped(.param .u8 small, .param .u64 out) {
    .reg .u32 r<2>;
    .reg .u64 p;
    ld.param.u8 r0, [small];
    { .reg .u32 r0; mov.u32 r0, 1; bra over; trap; over: mov.u32 r1, r0; }
    { bra over; trap; over: call (r0), subtract, (r0, r1); }
    ld.param.u64 p, [out];
    st.u32 [p], r0;
})";

CASE(driver_links_and_launches_text)
{
    struct {
        char small;
        int *out;
    } packed = {43, zeros<int>(1)};
    CUlinkState link;
    CUlibrary library;
    CUkernel kernel;
    CUfunction function;
    void *image;
    size_t size;
    CHECK(cuLibraryLoadData(&library, caller, 0, 0, 0, 0, 0, 0) == CUDA_ERROR_INVALID_PTX);
    cuLinkCreate(0, nullptr, nullptr, &link);
    for (char *text : {caller, callee})
        cuLinkAddData(link, CU_JIT_INPUT_PTX, text, strlen(text) + 1, "", 0, nullptr, nullptr);
    cuLinkComplete(link, &image, &size);
    CHECK(!cuLibraryLoadData(&library, image, 0, 0, 0, 0, 0, 0));
    cuLinkDestroy(link);
    CHECK(!cuLibraryGetKernel(&kernel, library, "scoped") &&
          !cuKernelGetFunction(&function, kernel));
    int threads;
    CHECK(!cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    CHECK(
        cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, (CUfunction)kernel));
    size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    CHECK(!cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    finish();
    CHECK(*packed.out == 42);
}

__global__ void greet(const char *name)
{
    printf("%s %d %.1f %lld%%\n", name, 1, 2.5, 1LL << 40);
    if (!*name)
        asm volatile("brkpt;");
}

int main(int argc, char **argv)
{
    if (cases.count(argv[1]))
        cases[argv[1]]();
    else
        greet<<<1, 1>>>(strcpy(zeros<char>(strlen(argv[1]) + 1), argv[1]));
}
