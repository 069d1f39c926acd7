/* The host's accesses to the target of an asynchronous download. */
#include "tests/scenarios/api.h"

#include <cuda.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BYTES = 1 << 17, COUNT = BYTES / sizeof(float) }; /* two of the largest pages */

static cudaStream_t stream, other_stream;
static cudaEvent_t event;
static float *device, *buffer;
static volatile float *flag, seen;

static void set_up(void)
{
    char *pinned;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other_stream, cudaStreamNonBlocking);
    cudaEventCreate(&event);
    cudaHostAlloc(OUT(pinned), 3 * BYTES, 0);
    cudaMalloc(OUT(device), BYTES);
    cudaMemset(device, 1, BYTES);
    cudaDeviceSynchronize();
    flag = (float *)pinned;
    *flag = 0;
    buffer = (float *)(pinned + BYTES - (size_t)pinned % BYTES);
}

#define DOWNLOAD(to, bytes) cudaMemcpyAsync((void *)(to), device, bytes, cudaMemcpyDeviceToHost, stream)

/* A system call that bypasses libc's I/O fails where the program itself would fault. */
static void pass_to_the_kernel(const void *bytes)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0 && syscall(SYS_write, ends[1], bytes, 16) == 16);
    close(ends[0]);
    close(ends[1]);
}

SCENARIO(download_is_read_too_early)
{
    // options mode=strict
    set_up();
    for (int step = 0; step < 3; step++) {
        DOWNLOAD(buffer, BYTES); // earlier
        if (fixed)
            cudaStreamSynchronize(stream);
        seen = buffer[100]; // warning stream-race reason=download access=read count=3
        cudaDeviceSynchronize();
    }
}

SCENARIO(download_is_saved_too_early)
{
    // options mode=strict
    set_up();
    FILE *file = tmpfile();
    DOWNLOAD(buffer, BYTES); // earlier
    if (fixed)
        cudaStreamSynchronize(stream);
    size_t saved = fwrite(buffer, 1, BYTES, file); // warning stream-race reason=download access=read
    cudaDeviceSynchronize();
    REQUIRE(saved == BYTES && fclose(file) == 0);
}

SCENARIO(download_meets_input_and_output)
{
    // options mode=strict
    set_up();
    int zeros = open("/dev/zero", O_RDONLY), file = fileno(tmpfile());
    struct iovec piece = {buffer, BYTES};
    DOWNLOAD(buffer, BYTES);
    if (fixed)
        cudaStreamSynchronize(stream);
    REQUIRE(read(zeros, buffer, BYTES) == BYTES); // warning stream-race access=wrote
    DOWNLOAD(buffer, BYTES);
    if (fixed)
        cudaStreamSynchronize(stream);
    REQUIRE(writev(file, &piece, 1) == BYTES); // warning stream-race access=read
    cudaDeviceSynchronize();
}

SCENARIO(download_is_read_too_early_after_other_output)
{
    // options mode=strict
    set_up();
    struct iovec other_half = {buffer + COUNT / 2, BYTES / 2};
    DOWNLOAD(buffer, BYTES / 2);
    REQUIRE(writev(fileno(tmpfile()), &other_half, 1) == BYTES / 2);
    if (fixed)
        cudaStreamSynchronize(stream);
    seen = buffer[0]; // warning stream-race
    cudaDeviceSynchronize();
}

SCENARIO(download_lies_behind_a_short_input)
{
    set_up();
    int file = fileno(tmpfile());
    REQUIRE(write(file, "input", 5) == 5);
    DOWNLOAD(buffer + COUNT / 2, BYTES / 2);
    REQUIRE(pread(file, buffer, BYTES, 0) == 5);
    cudaDeviceSynchronize();
}

SCENARIO(download_leaves_the_addresses_of_functions_alone)
{
    set_up();
    __typeof__(fread) *volatile reader = fread;
    DOWNLOAD(buffer, BYTES);
    cudaDeviceSynchronize();
    REQUIRE(reader == fread);
}

SCENARIO(download_is_awaited_on_the_wrong_stream)
{
    // options early_reads=1
    set_up();
    DOWNLOAD(buffer, BYTES);
    cudaStreamSynchronize(fixed ? stream : other_stream);
    buffer[0] = 2; // warning stream-race access=wrote
    cudaDeviceSynchronize();
}

SCENARIO(download_comes_after_the_awaited_event)
{
    // options mode=strict
    set_up();
    DOWNLOAD(buffer, BYTES / 2);
    cudaEventRecord(event, stream);
    DOWNLOAD(buffer + COUNT / 2, BYTES / 2); // earlier
    cudaEventSynchronize(event);
    pass_to_the_kernel(buffer);
    seen = buffer[fixed ? COUNT / 2 - 1 : COUNT / 2]; // warning stream-race
    cudaDeviceSynchronize();
}

SCENARIO(download_shares_pages_with_other_data)
{
    set_up();
    DOWNLOAD(buffer + 4, 2 * BYTES / 3);
    seen = buffer[3];
    pass_to_the_kernel(buffer);
    pass_to_the_kernel(buffer + 5 + 2 * COUNT / 3);
    cudaDeviceSynchronize();
}

SCENARIO(download_is_announced_by_a_flag)
{
    set_up();
    for (int by_kernel = 0; by_kernel < 2; by_kernel++) {
        *flag = 0;
        DOWNLOAD(buffer, BYTES);
        if (by_kernel)
            LAUNCH(fill, stream, (float *)flag, 1);
        else
            DOWNLOAD(flag, sizeof *flag);
        while (*flag == 0)
            continue;
        pass_to_the_kernel(buffer);
        cudaDeviceSynchronize();
    }
}

static void consume(void *bytes)
{
    pass_to_the_kernel(bytes);
}

SCENARIO(download_is_used_by_a_callback)
{
    set_up();
    DOWNLOAD(buffer, BYTES);
    cudaLaunchHostFunc(stream, consume, buffer);
    cudaDeviceSynchronize();
}

static void *await_event(void *unused)
{
    while (cuEventQuery(event) != CUDA_SUCCESS)
        continue;
    return unused;
}

SCENARIO(download_is_awaited_by_another_thread)
{
    pthread_t thread;
    set_up();
    DOWNLOAD(buffer, BYTES);
    cudaEventRecord(event, stream);
    pthread_create(&thread, NULL, await_event, NULL);
    pthread_join(thread, NULL);
    pass_to_the_kernel(buffer);
}

SCENARIO(download_is_repeated_and_sent_back)
{
    set_up();
    DOWNLOAD(buffer, BYTES);
    DOWNLOAD(buffer, BYTES / 2);
    cudaMemcpyAsync(device, buffer, BYTES, cudaMemcpyHostToDevice, stream);
    cudaStreamSynchronize(stream);
    pass_to_the_kernel(buffer + COUNT / 2);
}

SCENARIO(download_ends_before_a_free_returns)
{
    float *spare;
    set_up();
    cudaMalloc(OUT(spare), 100);
    DOWNLOAD(buffer, BYTES);
    cudaFree(spare);
    pass_to_the_kernel(buffer);
}
