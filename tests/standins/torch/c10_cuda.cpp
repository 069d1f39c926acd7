/*
 * Stands in for PyTorch's caching allocators and autograd's engine, behind their real symbols. As
 * in PyTorch, a block is rounded to 512 bytes, is cut from a segment, and goes back to its own
 * stream at once. Unlike there, blocks are never split or joined.
 */
#include "tests/standins/torch/c10.h"
#include "tests/standins/torch/torch.h"

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <new>
#include <thread>
#include <vector>

using PoolId = std::pair<unsigned long long, unsigned long long>;

namespace c10::cuda
{

struct CUDAStream {
    Device device;
    int64_t id;
    CUstream stream() const;
};

CUstream CUDAStream::stream() const
{
    return reinterpret_cast<CUstream>(id);
}

static thread_local CUstream current_stream;

CUDAStream getCurrentCUDAStream(int8_t)
{
    return {{DeviceType::CUDA, 0}, reinterpret_cast<int64_t>(current_stream)};
}

int8_t device_count_ensure_non_zero()
{
    return 1;
}

namespace CUDACachingAllocator
{

/* It is too large for registers, as PyTorch's is. */
struct DeviceStats {
    size_t blocks, others[20];
};

struct CUDAAllocator : Allocator {
    virtual void *raw_alloc(size_t size) = 0;
    virtual void setMemoryFraction(double fraction, int8_t device) = 0;
    virtual void emptyCache(PoolId pool) = 0;
    virtual DeviceStats getDeviceStats(int8_t device) = 0;
    virtual void beginAllocateToPool(int8_t device, PoolId pool,
                                     std::function<bool(CUstream)> filter) = 0;
    virtual void endAllocateToPool(int8_t device, PoolId pool) = 0;
};

struct Block {
    CUdeviceptr start;
    size_t size;
    CUstream stream;
    bool is_private, is_free;
    CUstream other_stream;
    CUevent other_is_done;
};

enum { SEGMENT = 2 << 20, CAPACITY = 1 << 30 };
static const Device gpu = {DeviceType::CUDA, 0};
static std::list<Block> blocks;
static size_t reserved, limit = CAPACITY;
static bool uses_private_pool;

static Block &block_at(void *address)
{
    auto block = blocks.begin();
    while (block->start != reinterpret_cast<CUdeviceptr>(address))
        ++block;
    return *block;
}

static void free_block(void *address)
{
    Block &block = block_at(address);
    block.is_free = true;
    if (block.other_stream) {
        cuEventCreate(&block.other_is_done, 0);
        cuEventRecord(block.other_is_done, block.other_stream);
    }
    reportMemoryUsageToProfiler(address, -static_cast<int64_t>(block.size), 0, 0, gpu);
}

static bool can_reuse(Block &block)
{
    if (block.other_is_done && cuEventQuery(block.other_is_done) == CUDA_SUCCESS) {
        cuEventDestroy(block.other_is_done);
        block.other_is_done = nullptr;
        block.other_stream = nullptr;
    }
    return block.is_free && !block.other_stream && block.stream == current_stream &&
           block.is_private == uses_private_pool;
}

static Block &new_block(size_t size)
{
    static std::map<bool, std::pair<CUdeviceptr, size_t>> rests;
    auto &[start, room] = rests[uses_private_pool];
    if (room < size) {
        size_t segment = std::max<size_t>(size, SEGMENT);
        if (reserved + segment > limit || cuMemAlloc(&start, segment) != CUDA_SUCCESS) {
            reportOutOfMemoryToProfiler(static_cast<int64_t>(size), 0, 0, gpu);
            throw std::bad_alloc();
        }
        reserved += room = segment;
    }
    blocks.push_back({start, size, current_stream, uses_private_pool, false, nullptr, nullptr});
    start += size;
    room -= size;
    return blocks.back();
}

static void *allocate_block(size_t wanted)
{
    size_t size = (wanted + 511) / 512 * 512;
    auto cached = blocks.begin();
    while (cached != blocks.end() && (cached->size != size || !can_reuse(*cached)))
        ++cached;
    Block &block = cached == blocks.end() ? new_block(size) : *cached;
    block.is_free = false;
    auto *address = reinterpret_cast<void *>(block.start);
    reportMemoryUsageToProfiler(address, static_cast<int64_t>(size), 0, 0, gpu);
    return address;
}

static struct NativeCachingAllocator : CUDAAllocator {
    DataPtr allocate(size_t size) override
    {
        void *address = allocate_block(size);
        return {address, free_block, address, gpu};
    }
    void *raw_alloc(size_t size) override
    {
        return allocate_block(size);
    }
    void setMemoryFraction(double fraction, int8_t) override
    {
        limit = static_cast<size_t>(fraction * CAPACITY);
    }
    void emptyCache(PoolId) override
    {
    }
    DeviceStats getDeviceStats(int8_t) override
    {
        DeviceStats stats{};
        for (const Block &block : blocks)
            stats.blocks += !block.is_free;
        return stats;
    }
    void beginAllocateToPool(int8_t, PoolId, std::function<bool(CUstream)>) override
    {
        uses_private_pool = true;
    }
    void endAllocateToPool(int8_t, PoolId) override
    {
        uses_private_pool = false;
    }
} native;

CUDAAllocator *allocator = &native;

} // namespace CUDACachingAllocator
} // namespace c10::cuda

using namespace c10::cuda::CUDACachingAllocator;

/* It is never used, but its symbols tell where each method lies in the table. */
namespace torch::cuda::CUDAPluggableAllocator
{

struct CUDAPluggableAllocator : CUDAAllocator {
    c10::DataPtr allocate(size_t) override;
    void *raw_alloc(size_t) override;
    void setMemoryFraction(double, int8_t) override;
    void emptyCache(PoolId) override;
    DeviceStats getDeviceStats(int8_t) override;
    void beginAllocateToPool(int8_t, PoolId, std::function<bool(CUstream)>) override;
    void endAllocateToPool(int8_t, PoolId) override;
};

/* clang-format off */
c10::DataPtr CUDAPluggableAllocator::allocate(size_t) { return {}; }
void *CUDAPluggableAllocator::raw_alloc(size_t) { return nullptr; }
void CUDAPluggableAllocator::setMemoryFraction(double, int8_t) {}
void CUDAPluggableAllocator::emptyCache(PoolId) {}
DeviceStats CUDAPluggableAllocator::getDeviceStats(int8_t) { return {}; }
void CUDAPluggableAllocator::beginAllocateToPool(int8_t, PoolId, std::function<bool(CUstream)>) {}
void CUDAPluggableAllocator::endAllocateToPool(int8_t, PoolId) {}
/* clang-format on */

} // namespace torch::cuda::CUDAPluggableAllocator

namespace at
{

struct Tensor {
    float *data;
};

/* It never hands a block out again. */
static struct CachingHostAllocator : c10::Allocator {
    c10::DataPtr allocate(size_t size) override
    {
        void *address = nullptr;
        cuMemHostAlloc(&address, (size + 511) / 512 * 512, 0);
        return {address, [](void *) {}, address, {c10::DeviceType::CPU, -1}};
    }
} pinned;

c10::Allocator *getHostAllocator(c10::DeviceType)
{
    return &pinned;
}

} // namespace at

namespace torch::autograd
{

struct Edge {
    size_t size;
};
struct ReadyQueue {
    size_t size;
    float *result;
};

struct Engine {
    void thread_init(int device, const std::shared_ptr<ReadyQueue> &queue, bool);
    std::vector<at::Tensor> execute(const std::vector<Edge> &roots, const std::vector<at::Tensor> &,
                                    bool, bool, bool, const std::vector<Edge> &);
};

void Engine::thread_init(int device, const std::shared_ptr<ReadyQueue> &queue, bool)
{
    CUcontext context = nullptr;
    cuDevicePrimaryCtxRetain(&context, device);
    cuCtxSetCurrent(context);
    queue->result = torch_empty(queue->size);
}

std::vector<at::Tensor> Engine::execute(const std::vector<Edge> &roots,
                                        const std::vector<at::Tensor> &, bool, bool, bool,
                                        const std::vector<Edge> &)
{
    auto queue = std::make_shared<ReadyQueue>(ReadyQueue{roots[0].size, nullptr});
    std::thread([&] { thread_init(0, queue, true); }).join();
    return {{queue->result}};
}

} // namespace torch::autograd

static std::map<void *, c10::DataPtr> tensors;

static void start()
{
    static bool has_started = c10::cuda::device_count_ensure_non_zero();
    (void)has_started;
}

static float *make(c10::Allocator *from, size_t size)
{
    start();
    try {
        c10::DataPtr memory = from->allocate(size);
        tensors[memory.data] = memory;
        return static_cast<float *>(memory.data);
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
}

float *torch_empty(size_t size)
{
    return make(allocator, size);
}

float *torch_empty_pinned(size_t size)
{
    return make(at::getHostAllocator(c10::DeviceType::CUDA), size);
}

void torch_delete(void *tensor)
{
    c10::DataPtr memory = tensors.extract(tensor).mapped();
    memory.deleter(memory.context);
}

void torch_set_stream(CUstream stream)
{
    c10::cuda::current_stream = stream;
}

void torch_record_stream(void *tensor, CUstream stream)
{
    block_at(tensor).other_stream = stream;
}

void torch_use_private_pool(bool uses)
{
    start();
    if (uses)
        allocator->beginAllocateToPool(0, {1, 0}, nullptr);
    else
        allocator->endAllocateToPool(0, {1, 0});
}

void torch_set_memory_fraction(double fraction)
{
    start();
    allocator->setMemoryFraction(fraction, 0);
}

size_t torch_allocated_blocks()
{
    return allocator->getDeviceStats(0).blocks;
}

float *torch_backward(size_t size)
{
    return torch::autograd::Engine().execute({{size}}, {}, false, false, true, {})[0].data;
}
