/* The hooks on memory: making it, sharing it, asking about it, and batches of copies. See cuda_hooks.h. */
#include "tests/scenarios/cuda_hooks.h"

enum { PAGE = 2 << 20 };

static char host[4096];

SCENARIO(old_pinned_memory_is_leaked)
{
    void *pinned, *registered = aligned_alloc(65536, 65536);
    cuMemAllocHost_v2(&pinned, 7007);        // error leak bytes=7007 space=pinned
    cuMemHostRegister(registered, 65536, 0); // error leak bytes=65536 space=pinned
    if (fixed) {
        cuMemFreeHost(pinned);
        cuMemHostUnregister(registered);
    }
}

SCENARIO(each_import_is_leaked)
{
    /* The stand-in's handles begin with the size. */
    union {
        size_t size;
        CUipcMemHandle plain;
        CUmemPoolPtrExportData pooled;
    } exported = {3000};
    CUdeviceptr plain, pooled;
    CUmemGenericAllocationHandle physical;
    CUmemAllocationHandleType type = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    cuIpcOpenMemHandle(&plain, exported.plain, 0);           // error leak bytes=3000
    cuMemPoolImportPointer(&pooled, NULL, &exported.pooled); // error leak bytes=3000
    cuMemImportFromShareableHandle(&physical, NULL, type);   // error leak device=1
    if (fixed) {
        SUCCEEDS(cuIpcCloseMemHandle(plain));
        SUCCEEDS(cuMemFreeAsync(pooled, NULL));
        SUCCEEDS(cuMemRelease(physical));
    }
}

SCENARIO(retained_handle_needs_a_release_of_its_own)
{
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, .location.type = CU_MEM_LOCATION_TYPE_DEVICE};
    CUmemGenericAllocationHandle created, retained;
    CUdeviceptr start;
    cuMemAddressReserve(&start, PAGE, 0, 0, 0);
    cuMemCreate(&created, PAGE, &properties, 0); // error leak bytes=2097152
    cuMemMap(start, PAGE, 0, created, 0);
    SUCCEEDS(cuMemRetainAllocationHandle(&retained, (char *)start + 100));
    cuMemUnmap(start, PAGE);
    cuMemAddressFree(start, PAGE);
    cuMemRelease(created);
    if (fixed)
        cuMemRelease(retained);
}

void standin_clear_from_outside(CUdeviceptr address, size_t size);

/* Whoever the call gives the block to writes it. */
#define EXPORTED(call) \
    SUCCEEDS(call);    \
    standin_clear_from_outside(block, 100)

SCENARIO(each_export_lets_another_write)
{
    CUmemPoolPtrExportData data;
    CUmemRangeHandleType type = CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD;
    int file;
#define EXPORT_RANGE cuMemGetHandleForAddressRange(&file, block, 100, type, 0)
    UNWRITTEN_WITHOUT(EXPORTED(cuMemPoolExportPointer(&data, block))); // warning uninitialized-read
    UNWRITTEN_WITHOUT(EXPORTED(EXPORT_RANGE));                         // warning uninitialized-read
}

SCENARIO(each_value_of_a_stream_is_a_write)
{
    CUstreamBatchMemOpParams write = {CU_STREAM_MEM_OP_WRITE_VALUE_32};
#define WRITE_BY(batch) write.writeValue.address = block, batch(NULL, 1, &write, 0)
    UNWRITTEN_WITHOUT(cuStreamWriteValue32(NULL, block, 1, 0));    // warning uninitialized-read
    UNWRITTEN_WITHOUT(cuStreamWriteValue32_v2(NULL, block, 1, 0)); // warning uninitialized-read
    UNWRITTEN_WITHOUT(cuStreamWriteValue64(NULL, block, 1, 0));    // warning uninitialized-read
    UNWRITTEN_WITHOUT(cuStreamWriteValue64_v2(NULL, block, 1, 0)); // warning uninitialized-read
    UNWRITTEN_WITHOUT(WRITE_BY(cuStreamBatchMemOp));               // warning uninitialized-read
    UNWRITTEN_WITHOUT(WRITE_BY(cuStreamBatchMemOp_v2));            // warning uninitialized-read
}

SCENARIO(variables_of_a_library_are_overrun)
{
    CUlibrary library = (CUlibrary)&library;
    CUdeviceptr plain, managed;
    cuLibraryGetGlobal(&plain, NULL, library, "table");
    cuLibraryGetManaged(&managed, NULL, library, "counts");
    cuMemcpyHtoD_v2(plain, host, 400 + !fixed);   // error out-of-bounds label=table space=device
    cuMemcpyHtoD_v2(managed, host, 400 + !fixed); // error out-of-bounds label=counts space=managed
}

SCENARIO(variables_are_used_after_their_unloading)
{
    CUmodule module = (CUmodule)&module;
    CUlibrary library = (CUlibrary)&library;
    CUdeviceptr variable;
    cuModuleGetGlobal_v2(&variable, NULL, module, "table");
    if (!fixed)
        cuModuleUnload(module);
    cuMemcpyHtoD_v2(variable, host, 4); // error out-of-bounds reason=wild
    if (fixed)
        cuModuleUnload(module);
    cuLibraryGetGlobal(&variable, NULL, library, "table");
    if (!fixed)
        cuLibraryUnload(library);
    cuMemcpyHtoD_v2(variable, host, 4); // error out-of-bounds reason=wild
    if (fixed)
        cuLibraryUnload(library);
}

/* In strict mode the driver knows only a larger block. */
SCENARIO(padding_is_hidden_from_questions_and_attachments)
{
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    CUdeviceptr block, starts[2];
    size_t sizes[2];
    cuMemAllocManaged(&block, 1000, CU_MEM_ATTACH_GLOBAL);
    SUCCEEDS(cuPointerGetAttribute(&starts[0], asked[0], block + 10));
    SUCCEEDS(cuPointerGetAttribute(&sizes[0], asked[1], block + 10));
    SUCCEEDS(cuPointerGetAttributes(2, asked, (void *[]){&starts[1], &sizes[1]}, block + 10));
    REQUIRE(starts[0] == block && starts[1] == block && sizes[0] == 1000 && sizes[1] == 1000);
    SUCCEEDS(cuStreamAttachMemAsync(NULL, block, 1000, CU_MEM_ATTACH_GLOBAL));
    cuMemFree_v2(block);
}

/* test_hooks.py reads its report. Each prefetch has a size of its own, so that a sum tells them apart. */
SCENARIO(each_prefetch)
{
    CUdeviceptr block;
    CUmemLocation gpus[] = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, {CU_MEM_LOCATION_TYPE_DEVICE, 1}};
    cuMemAllocManaged(&block, PAGE, CU_MEM_ATTACH_GLOBAL);
    CUdeviceptr ranges[] = {block, block, block};
    SUCCEEDS(cuMemPrefetchAsync(block, 1, CU_DEVICE_CPU, NULL));
    SUCCEEDS(cuMemPrefetchAsync_v2(block, 10, gpus[1], 0, NULL));
    SUCCEEDS(cuMemPrefetchBatchAsync(ranges, (size_t[]){100, 200, 1000}, 3, gpus, (size_t[]){0, 2}, 2, 0, NULL));
    SUCCEEDS(cuMemDiscardAndPrefetchBatchAsync(ranges, (size_t[]){10000}, 1, gpus, (size_t[]){0}, 1, 0, NULL));
    cuMemFree_v2(block);
}

SCENARIO(second_copy_of_each_batch_overruns)
{
    // traffic host>device=4/220
    CUdeviceptr block = new_block(100), to[] = {block, block + 10}, from[] = {(CUdeviceptr)host, (CUdeviceptr)host};
    size_t sizes[] = {20, 90 + !fixed}, failed;
    cuMemcpyBatchAsync(to, from, sizes, 2, NULL, NULL, 0, &failed, NULL); // error out-of-bounds excess=1
    cuMemcpyBatchAsync_v2(to, from, sizes, 2, NULL, NULL, 0, NULL);       // error out-of-bounds excess=1
    cuMemFree_v2(block);
}

#if CUDA_VERSION >= 12080
static CUDA_MEMCPY3D_BATCH_OP upload_to(CUmemcpy3DOperand to, CUextent3D extent)
{
    CUmemcpy3DOperand from = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr.ptr = (CUdeviceptr)host};
    return (CUDA_MEMCPY3D_BATCH_OP){from, to, extent, CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
}

SCENARIO(each_solid_batch_overruns)
{
    // traffic host>device=3/240
    CUdeviceptr block = new_block(400);
    CUmemcpy3DOperand to = {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr = {block, .rowLength = 50, .layerHeight = 4}};
    CUDA_MEMCPY3D_BATCH_OP copy = upload_to(to, (CUextent3D){20, 2, fixed ? 2 : 3});
    cuMemcpy3DBatchAsync(1, &copy, &(size_t){0}, 0, NULL); // error out-of-bounds excess=70
    cuMemcpy3DBatchAsync_v2(1, &copy, 0, NULL);            // error out-of-bounds excess=70
    cuMemcpy3DWithAttributesAsync(&copy, 0, NULL);         // error out-of-bounds excess=70
    cuMemFree_v2(block);
}

SCENARIO(solid_batch_counts_the_elements_of_an_array)
{
    // traffic host>device=1/96
    CUmemcpy3DOperand to = {CU_MEMCPY_OPERAND_TYPE_ARRAY, .op.array.offset.x = fixed ? 4 : 5};
    cuArrayCreate_v2(&to.op.array.array, &(CUDA_ARRAY_DESCRIPTOR){16, 2, CU_AD_FORMAT_FLOAT, 1});
    CUDA_MEMCPY3D_BATCH_OP copy = upload_to(to, (CUextent3D){12, 2, 1});
    cuMemcpy3DBatchAsync_v2(1, &copy, 0, NULL); // error out-of-bounds reason=array
    cuArrayDestroy(to.op.array.array);
}

static void decompress_to(CUdeviceptr block)
{
    CUmemDecompressParams what = {.srcNumBytes = 100, .dstNumBytes = 100, .src = host, .dst = (void *)block};
    SUCCEEDS(cuMemBatchDecompressAsync(&what, 1, 0, &(size_t){0}, NULL));
}

SCENARIO(decompression_is_a_write)
{
    UNWRITTEN_WITHOUT(decompress_to(block)); // warning uninitialized-read
}
#endif
