/*
 * Messages from and to GPU memory. Each process sends to itself. The stand-in's device memory is
 * opened to the host, as a large BAR would be, so that a real MPI can move it.
 */
#include "tests/scenarios/api.h"

#include <mpi.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COUNT = 256, SIZE = COUNT * sizeof(float) };

#define WORLD MPI_COMM_WORLD
#define SEND(buffer, count) \
    MPI_Sendrecv(buffer, count, MPI_FLOAT, 0, 0, inbox, 2 * COUNT, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE)
#define RECEIVE(buffer, count) MPI_Irecv(buffer, count, MPI_FLOAT, 0, 0, WORLD, &request)
#define DELIVER(count) MPI_Send(inbox, count, MPI_FLOAT, 0, 0, WORLD)
#define WAIT() MPI_Wait(&request, MPI_STATUS_IGNORE)

KERNEL(blend, "_Z5blendPfS_", 1024, {8, 8});
KERNEL(pack, "_Z4packPfPKf", 1024, {8, 8});
#define blend_arguments(a, b) ((void *[]){&(a), &(b)})
#define pack_arguments blend_arguments

static float *halo, *field, inbox[2 * COUNT];
static MPI_Request request;

static float *reachable_block(void)
{
    float *block = NULL;
    cudaMalloc(OUT(block), SIZE);
    uintptr_t page = (uintptr_t)block / getpagesize() * getpagesize();
    REQUIRE(mprotect((void *)page, 2UL * getpagesize(), PROT_READ | PROT_WRITE) == 0);
    return block;
}

static void finalize(void)
{
    MPI_Finalize();
}

static void set_up(void)
{
    MPI_Init(NULL, NULL);
    atexit(finalize);
    halo = reachable_block();
    field = reachable_block();
}

SCENARIO(send_does_not_wait_for_the_kernel)
{
    // messages sent-device=1/1024 received-host=1/1024
    set_up();
    LAUNCH(fill, 0, halo, COUNT); // earlier
    if (fixed)
        cudaDeviceSynchronize();
    SEND(halo, COUNT); // warning stream-race reason=send
    REQUIRE(!fixed || inbox[COUNT - 1] == 1);
}

SCENARIO(send_does_not_wait_for_the_second_writer)
{
    set_up();
    LAUNCH(fill, 0, halo, COUNT);
    cudaDeviceSynchronize();
    LAUNCH(pack, 0, halo, field); // earlier
    if (fixed)
        cudaStreamSynchronize(0);
    SEND(halo, COUNT); // warning stream-race reason=send
}

SCENARIO(kernels_may_read_what_is_being_sent)
{
    set_up();
    LAUNCH(fill, 0, halo, COUNT);
    cudaDeviceSynchronize();
    LAUNCH(peek, 0, halo, 0);
    LAUNCH(blend, 0, field, halo);
    SEND(halo, COUNT);
    MPI_Isend(halo, COUNT, MPI_FLOAT, 0, 0, WORLD, &request);
    LAUNCH(pack, 0, field, halo);
    LAUNCH(blend, 0, field, halo);
    MPI_Recv(inbox, COUNT, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    WAIT();
}

SCENARIO(kernel_works_on_the_interior_while_an_edge_travels)
{
    set_up();
    RECEIVE(field, 16);
    LAUNCH(poke, 0, field, 100);
    MPI_Send(field + 16, 16, MPI_FLOAT, 0, 0, WORLD);
    WAIT();
}

SCENARIO(send_does_not_wait_for_the_download)
{
    set_up();
    float *staged = NULL;
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaHostAlloc(OUT(staged), 2UL * SIZE, 0);
    LAUNCH(fill, 0, halo, COUNT);
    cudaMemcpyAsync(staged, halo, SIZE, cudaMemcpyDeviceToHost, first); // earlier
    cudaMemcpyAsync(staged + COUNT, halo, SIZE, cudaMemcpyDeviceToHost, second);
    if (fixed)
        cudaStreamSynchronize(first);
    SEND(staged, COUNT); // warning stream-race reason=send
    cudaDeviceSynchronize();
    cudaFreeHost(staged);
    cudaStreamDestroy(first);
    cudaStreamDestroy(second);
}

SCENARIO(kernel_does_not_wait_for_the_receive)
{
    // messages sent-host=1/40 received-device=1/40
    set_up();
    RECEIVE(halo, COUNT); // earlier
    DELIVER(10);
    if (fixed)
        WAIT();
    LAUNCH(peek, 0, halo, 0); // warning stream-race reason=during-receive
    WAIT();
}

SCENARIO(kernel_does_not_wait_for_the_receive_into_a_neighbour)
{
    set_up();
    float *other = reachable_block();
    RECEIVE(field, COUNT); // earlier
    DELIVER(COUNT);
    if (fixed)
        WAIT();
    LAUNCH(pack, 0, other, field); // warning stream-race reason=during-receive
    WAIT();
    cudaFree(other);
}

SCENARIO(range_ends_where_a_message_is_received)
{
    set_up();
    float *end = halo + COUNT;
    RECEIVE(field, COUNT);
    DELIVER(COUNT);
    LAUNCH(blend, 0, halo, end);
    WAIT();
}

SCENARIO(upload_does_not_wait_for_the_receive)
{
    set_up();
    static float staged[COUNT];
    RECEIVE(staged, COUNT); // earlier
    DELIVER(COUNT);
    if (fixed)
        WAIT();
    cudaMemcpy(halo, staged, SIZE, cudaMemcpyHostToDevice); // warning stream-race reason=during-receive
    WAIT();
}

SCENARIO(receive_does_not_wait_for_the_last_reader)
{
    set_up();
    LAUNCH(peek, 0, halo, 0); // earlier
    RECEIVE(halo, COUNT);     // warning stream-race reason=receive
    if (fixed)
        cudaDeviceSynchronize();
    DELIVER(COUNT);
    WAIT();
}

SCENARIO(kernel_refills_what_is_being_sent)
{
    set_up();
    MPI_Isend(halo, COUNT, MPI_FLOAT, 0, 0, WORLD, &request); // earlier
    MPI_Recv(inbox, COUNT, MPI_FLOAT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    if (fixed)
        WAIT();
    LAUNCH(fill, 0, halo, COUNT); // warning stream-race reason=during-send
    WAIT();
}

static bool complete_by(int way)
{
    MPI_Request list[40];
    int flag = 1, index = 0, indices[40];
    for (int i = 0; i < 40; i++)
        list[i] = i == 1 ? request : MPI_REQUEST_NULL;
    MPI_Status *volatile none = MPI_STATUSES_IGNORE;
    switch (way) {
    case 0:
        return MPI_Test(&request, &flag, MPI_STATUS_IGNORE) == MPI_SUCCESS && flag;
    case 1:
        return MPI_Waitall(40, list, none) == MPI_SUCCESS;
    case 2:
        return MPI_Testall(3, list, &flag, none) == MPI_SUCCESS && flag;
    case 3:
        return MPI_Waitany(3, list, &index, MPI_STATUS_IGNORE) == MPI_SUCCESS;
    case 4:
        return MPI_Testany(3, list, &index, &flag, MPI_STATUS_IGNORE) == MPI_SUCCESS && flag;
    case 5:
        return MPI_Waitsome(3, list, &flag, indices, none) == MPI_SUCCESS;
    case 6:
        return MPI_Testsome(40, list, &flag, indices, none) == MPI_SUCCESS && flag;
    default:
        return MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE) == MPI_SUCCESS && flag;
    }
}

SCENARIO(each_way_to_complete_a_request_counts)
{
    // messages sent-host=8/144 received-device=8/144
    set_up();
    for (int way = 0; way < 8; way++) {
        RECEIVE(halo, COUNT);
        DELIVER(way + 1);
        while (!complete_by(way))
            continue;
        LAUNCH(peek, 0, halo, 0);
        cudaDeviceSynchronize();
    }
    WAIT();
}

SCENARIO(test_that_fails_completes_nothing)
{
    set_up();
    RECEIVE(halo, COUNT);
    REQUIRE(!complete_by(0) && !complete_by(2) && !complete_by(4) && !complete_by(6));
    if (!fixed)
        LAUNCH(peek, 0, halo, 0); // warning stream-race reason=during-receive
    MPI_Cancel(&request);
    WAIT();
}

SCENARIO(persistent_receive_is_started_again)
{
    // messages sent-host=3/3072 received-device=3/3072
    set_up();
    MPI_Recv_init(halo, COUNT, MPI_FLOAT, 0, 0, WORLD, &request);
    for (int step = 0; step < 3; step++) {
        MPI_Start(&request); // earlier
        DELIVER(COUNT);
        if (fixed || step < 2)
            WAIT();
        LAUNCH(peek, 0, halo, 0); // warning stream-race reason=during-receive
        cudaDeviceSynchronize();
    }
    WAIT();
    MPI_Request_free(&request);
}

SCENARIO(reduction_does_not_wait_for_the_kernel)
{
    set_up();
    LAUNCH(fill, 0, halo, COUNT); // earlier
    if (fixed)
        cudaDeviceSynchronize();
    MPI_Allreduce(halo, inbox, COUNT, MPI_FLOAT, MPI_SUM, WORLD); // warning stream-race reason=send
}

SCENARIO(each_collective_counts_its_buffers)
{
    // messages sent-device=15/600 received-host=13/520 received-device=1/40
    set_up();
    int ten = 10, zero = 0;
    MPI_Bcast(halo, 10, MPI_FLOAT, 0, WORLD);
    MPI_Reduce(halo, inbox, 10, MPI_FLOAT, MPI_SUM, 0, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, halo, 10, MPI_FLOAT, MPI_SUM, WORLD);
    MPI_Scan(halo, inbox, 10, MPI_FLOAT, MPI_SUM, WORLD);
    MPI_Exscan(halo, inbox, 10, MPI_FLOAT, MPI_SUM, WORLD);
    MPI_Reduce_scatter(halo, inbox, &ten, MPI_FLOAT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(halo, inbox, 10, MPI_FLOAT, MPI_SUM, WORLD);
    MPI_Gather(halo, 10, MPI_FLOAT, inbox, 10, MPI_FLOAT, 0, WORLD);
    MPI_Gatherv(halo, 10, MPI_FLOAT, inbox, &ten, &zero, MPI_FLOAT, 0, WORLD);
    MPI_Scatter(halo, 10, MPI_FLOAT, inbox, 10, MPI_FLOAT, 0, WORLD);
    MPI_Scatterv(halo, &ten, &zero, MPI_FLOAT, inbox, 10, MPI_FLOAT, 0, WORLD);
    MPI_Allgather(halo, 10, MPI_FLOAT, inbox, 10, MPI_FLOAT, WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, inbox, 10, MPI_FLOAT, WORLD);
    MPI_Allgatherv(halo, 10, MPI_FLOAT, inbox, &ten, &zero, MPI_FLOAT, WORLD);
    MPI_Alltoall(halo, 10, MPI_FLOAT, inbox, 10, MPI_FLOAT, WORLD);
    MPI_Ialltoallv(halo, &ten, &zero, MPI_FLOAT, inbox, &ten, &zero, MPI_FLOAT, WORLD, &request);
    WAIT();
}

SCENARIO(message_is_longer_than_its_block)
{
    set_up();
    SEND(halo, fixed ? COUNT : COUNT + 2); // error out-of-bounds excess=8 side=source
    MPI_Send(halo + COUNT, COUNT, MPI_FLOAT, MPI_PROC_NULL, 0, WORLD);
}

SCENARIO(receive_is_posted_for_freed_memory)
{
    set_up();
    float *gone = NULL;
    cudaMalloc(OUT(gone), 1 << 20);
    cudaFree(gone);                              // freed
    RECEIVE(fixed ? halo : gone + (1 << 16), 1); // error use-after-free
    MPI_Cancel(&request);
    WAIT();
}

SCENARIO(block_is_freed_under_a_receive)
{
    set_up();
    RECEIVE(halo, COUNT); // earlier
    DELIVER(COUNT);
    if (fixed)
        WAIT();
    cudaFree(halo); // error use-after-free reason=message
    WAIT();
}

SCENARIO(device_memory_goes_to_an_mpi_that_cannot_use_it)
{
    set_up();
    float *closed = NULL;
    cudaMalloc(OUT(closed), 1 << 20);               // allocated
    SEND(fixed ? halo : closed + (1 << 16), COUNT); // error host-accessed-device reason=message
    cudaFree(closed);
}

SCENARIO(only_a_message_writes_the_block)
{
    set_up();
    RECEIVE(halo, fixed ? COUNT : 1);
    DELIVER(fixed ? COUNT : 1);
    WAIT();
    cudaMemcpy(inbox, halo + 1, 4, cudaMemcpyDeviceToHost); // warning uninitialized-read
}

SCENARIO(calls_that_are_not_followed_may_write_their_blocks)
{
    set_up();
    int position = 0;
    MPI_Unpack(inbox, SIZE, &position, halo, COUNT, MPI_FLOAT, WORLD);
    cudaMemcpy(inbox, halo, SIZE, cudaMemcpyDeviceToHost);
}

SCENARIO(one_type_joins_two_blocks)
{
    set_up();
    MPI_Datatype both;
    MPI_Aint places[2];
    MPI_Get_address(halo, &places[0]);
    MPI_Get_address(field, &places[1]);
    MPI_Type_create_hindexed_block(2, COUNT, places, MPI_FLOAT, &both);
    MPI_Type_commit(&both);
    MPI_Irecv(MPI_BOTTOM, 1, both, 0, 0, WORLD, &request);
    DELIVER(2 * COUNT);
    WAIT();
    MPI_Type_free(&both);
    cudaMemcpy(inbox, field, SIZE, cudaMemcpyDeviceToHost);
}
