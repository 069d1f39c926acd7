/* Each of the driver's copies and memsets fits exactly when corrected, and otherwise overruns. */
#include "tests/scenarios/api.h"

#include <cuda.h>

enum { SIZE = 1024, PITCH = SIZE / 2 };

static char host[2 * SIZE];
static CUdeviceptr block, source; /* the source is large enough for any copy */
static CUcontext context;

static void set_up(void)
{
    cuCtxGetCurrent(&context);
    cuMemAlloc(&block, SIZE);
    cuMemAlloc(&source, sizeof host);
    cuMemsetD8(block, 0, SIZE);
    cuMemsetD8(source, 0, sizeof host);
}

SCENARIO(each_memset_overruns)
{
    // totals memsets=14
    size_t over = !fixed, rows = 2 + over;
    set_up();
    cuMemsetD8(block, 1, SIZE + over);                   // error out-of-bounds excess=1
    cuMemsetD16(block, 1, SIZE / 2 + over);              // error out-of-bounds excess=2
    cuMemsetD32(block, 1, SIZE / 4 + over);              // error out-of-bounds excess=4
    cuMemsetD8Async(block, 1, SIZE + over, NULL);        // error out-of-bounds excess=1
    cuMemsetD16Async(block, 1, SIZE / 2 + over, NULL);   // error out-of-bounds excess=2
    cuMemsetD32Async(block, 1, SIZE / 4 + over, NULL);   // error out-of-bounds excess=4
    cuMemsetD2D8(block, PITCH, 1, 10, rows);             // error out-of-bounds excess=10
    cuMemsetD2D16(block, PITCH, 1, 10, rows);            // error out-of-bounds excess=20
    cuMemsetD2D32(block, PITCH, 1, 10, rows);            // error out-of-bounds excess=40
    cuMemsetD2D8Async(block, PITCH, 1, 10, rows, NULL);  // error out-of-bounds excess=10
    cuMemsetD2D16Async(block, PITCH, 1, 10, rows, NULL); // error out-of-bounds excess=20
    cuMemsetD2D32Async(block, PITCH, 1, 10, rows, NULL); // error out-of-bounds excess=40
    cuCtxSynchronize();
}

SCENARIO(each_linear_copy_overruns)
{
    // traffic host>device=2/2048 device>host=2/2048 device>device=6/6144
    size_t size = fixed ? SIZE : SIZE + 4;
    set_up();
    cuMemcpyHtoD(block, host, size);                                // error out-of-bounds excess=4 side=destination
    cuMemcpyHtoDAsync(block, host, size, NULL);                     // error out-of-bounds excess=4 side=destination
    cuMemcpyDtoH(host, block, size);                                // error out-of-bounds excess=4 side=source
    cuMemcpyDtoHAsync(host, block, size, NULL);                     // error out-of-bounds excess=4 side=source
    cuMemcpy(block, source, size);                                  // error out-of-bounds excess=4 side=destination
    cuMemcpyAsync(block, source, size, NULL);                       // error out-of-bounds excess=4 side=destination
    cuMemcpyDtoD(block, source, size);                              // error out-of-bounds excess=4 side=destination
    cuMemcpyDtoDAsync(block, source, size, NULL);                   // error out-of-bounds excess=4 side=destination
    cuMemcpyPeer(block, context, source, context, size);            // error out-of-bounds excess=4 side=destination
    cuMemcpyPeerAsync(block, context, source, context, size, NULL); // error out-of-bounds excess=4 side=destination
    cuCtxSynchronize();
}

SCENARIO(each_copy_leaves_its_array)
{
    // traffic host>device=2/2000 device>host=2/2000 device>device=4/4000
    CUarray array, other;
    CUDA_ARRAY_DESCRIPTOR shape = {SIZE / sizeof(float), 0, CU_AD_FORMAT_FLOAT, 1};
    size_t offset = SIZE - 1000 + (fixed ? 0 : 4);
    set_up();
    cuArrayCreate(&array, &shape);
    cuArrayCreate(&other, &shape);
    cuMemcpyHtoA(array, offset, host, 1000);            // error out-of-bounds reason=array side=destination
    cuMemcpyHtoAAsync(array, offset, host, 1000, NULL); // error out-of-bounds reason=array side=destination
    cuMemcpyDtoA(array, offset, source, 1000);          // error out-of-bounds reason=array side=destination
    cuMemcpyAtoH(host, array, offset, 1000);            // error out-of-bounds reason=array side=source
    cuMemcpyAtoHAsync(host, array, offset, 1000, NULL); // error out-of-bounds reason=array side=source
    cuMemcpyAtoD(block, array, offset, 1000);           // error out-of-bounds reason=array side=source
    cuMemcpyAtoA(other, 0, array, offset, 1000);        // error out-of-bounds reason=array side=source
    cuMemcpyAtoA(array, offset, other, 0, 1000);        // error out-of-bounds reason=array side=destination
    cuCtxSynchronize();
    cuArrayDestroy(array);
    cuArrayDestroy(other);
}

/* Rows of 100 bytes from the source to the block. All descriptions have fields of these names. */
#define DESCRIBE(copy)                                                      \
    do {                                                                    \
        memset(&(copy), 0, sizeof(copy));                                   \
        (copy).srcMemoryType = (copy).dstMemoryType = CU_MEMORYTYPE_DEVICE; \
        (copy).srcDevice = source;                                          \
        (copy).dstDevice = block;                                           \
        (copy).srcPitch = (copy).dstPitch = PITCH;                          \
        (copy).WidthInBytes = 100;                                          \
    } while (0)

SCENARIO(each_flat_copy_begins_a_row_too_low)
{
    // traffic device>device=3/600
    CUDA_MEMCPY2D copy;
    set_up();
    DESCRIBE(copy);
    copy.Height = 2;
    copy.dstXInBytes = 16;
    copy.dstY = !fixed;
    cuMemcpy2D(&copy);            // error out-of-bounds excess=116
    cuMemcpy2DUnaligned(&copy);   // error out-of-bounds excess=116
    cuMemcpy2DAsync(&copy, NULL); // error out-of-bounds excess=116
    cuCtxSynchronize();
}

SCENARIO(each_solid_copy_has_a_slice_too_many)
{
    // traffic device>device=4/800
    CUDA_MEMCPY3D copy;
    CUDA_MEMCPY3D_PEER peer;
    set_up();
    DESCRIBE(copy);
    DESCRIBE(peer);
    copy.Height = copy.srcHeight = copy.dstHeight = peer.Height = peer.srcHeight = peer.dstHeight = 1;
    copy.Depth = peer.Depth = fixed ? 2 : 3;
    peer.srcContext = peer.dstContext = context;
    cuMemcpy3D(&copy);                // error out-of-bounds excess=100
    cuMemcpy3DAsync(&copy, NULL);     // error out-of-bounds excess=100
    cuMemcpy3DPeer(&peer);            // error out-of-bounds excess=100
    cuMemcpy3DPeerAsync(&peer, NULL); // error out-of-bounds excess=100
    cuCtxSynchronize();
}
