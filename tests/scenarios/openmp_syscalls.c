/* A correct program must not notice that the pages of its outdated arrays are closed. */
#include "tests/scenarios/api.h"

#include <aio.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 1 << 18, PART = 1 << 13 };

/* Leaves a mapping behind whose every byte has changed on the device alone. */
static char *outdate(char *bytes)
{
    static char turn;
    char value = ++turn;
#pragma omp target enter data map(to : bytes [0:SIZE]) if (!omp_target_is_present(bytes, 0))
#pragma omp target
    for (int i = 0; i < SIZE; i++)
        bytes[i] = value;
    return bytes;
}

static void unmap(char *bytes){
#pragma omp target exit data map(delete : bytes [0:SIZE])
}

SCENARIO(system_calls_fill_an_outdated_array)
{
    char *bytes = calloc(SIZE, 1), part[PART] = "";
    int file = open("/dev/zero", O_RDONLY), ends[2];
    struct iovec vector = {bytes + PART, PART};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    REQUIRE(read(file, outdate(bytes), SIZE) == SIZE);
    REQUIRE(pread(file, outdate(bytes) + PART, PART, 0) == PART && bytes[PART] == 0);
    REQUIRE(fread(outdate(bytes), 8, SIZE / 8, fopen("/dev/zero", "r")) == SIZE / 8);
    REQUIRE(syscall(SYS_read, file, outdate(bytes), SIZE) == SIZE);
    REQUIRE(getrandom(outdate(bytes) + PART, 100, 0) == 100);
    REQUIRE(write(ends[0], part, PART) == PART);
    REQUIRE(recv(ends[1], outdate(bytes) + PART, PART, MSG_WAITALL) == PART);
    outdate(bytes);
    REQUIRE(readv(file, &vector, 1) == PART);
    outdate(bytes);
    struct aiocb request = {.aio_fildes = file, .aio_buf = bytes, .aio_nbytes = SIZE};
    REQUIRE(aio_read(&request) == 0);
    aio_suspend((const struct aiocb *[]){&request}, 1, NULL);
    REQUIRE(aio_return(&request) == SIZE);
    unmap(bytes);
}

SCENARIO(system_call_reads_a_part_that_is_current)
{
    char *bytes = calloc(SIZE, 1);
#pragma omp target data map(to : bytes [0:SIZE])
    {
#pragma omp target
        bytes[0] = bytes[SIZE - 1] = 1;
        REQUIRE(write(fileno(tmpfile()), bytes + PART, PART) == PART);
    }
}

static int pipe_ends[2];

static void *receive(void *bytes)
{
    return (void *)read(pipe_ends[0], bytes, PART);
}

SCENARIO(system_call_is_under_way_when_the_region_ends)
{
    char *bytes = outdate(calloc(SIZE, 1)), part[PART] = "";
    pthread_t thread;
    void *count = NULL;
    REQUIRE(pipe(pipe_ends) == 0 && pthread_create(&thread, NULL, receive, bytes + PART) == 0);
    usleep(50000);
    outdate(bytes);
    REQUIRE(write(pipe_ends[1], part, PART) == PART);
    REQUIRE(pthread_join(thread, &count) == 0 && count == (void *)PART);
    unmap(bytes);
}

static void *clear_without_signals(void *bytes)
{
    sigset_t all;
    char order;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return read(pipe_ends[0], &order, 1) == 1 ? memset(bytes, 0, SIZE) : NULL;
}

SCENARIO(thread_that_blocks_all_signals_writes_an_outdated_array)
{
    char *bytes = outdate(calloc(SIZE, 1));
    pthread_t thread;
    REQUIRE(pipe(pipe_ends) == 0);
    REQUIRE(pthread_create(&thread, NULL, clear_without_signals, bytes) == 0);
    usleep(50000);
    outdate(bytes);
    REQUIRE(write(pipe_ends[1], "", 1) == 1 && pthread_join(thread, NULL) == 0);
    unmap(bytes);
}

static char *of_handler;

static void clear_in_handler(int number)
{
    memset(of_handler, 0, SIZE);
}

SCENARIO(handler_and_child_write_an_outdated_array)
{
    struct sigaction action = {.sa_handler = clear_in_handler};
    int status = 1;
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    of_handler = outdate(calloc(SIZE, 1));
    raise(SIGUSR1);
    outdate(of_handler);
    if (fork() == 0)
        _exit(memset(of_handler, 0, SIZE) == NULL);
    REQUIRE(wait(&status) > 0 && status == 0);
    unmap(of_handler);
}

static bool takes_a_system_call(char *bytes)
{
    return stat("/", (struct stat *)(bytes + PART)) == 0;
}

SCENARIO(outdated_memory_is_used_for_something_else)
{
    free(malloc(4 * SIZE)); /* from now on, glibc keeps objects of our size in its heap */
    char *bytes = calloc(SIZE, 1);
    unmap(outdate(bytes));
    free(bytes);
    REQUIRE(takes_a_system_call(bytes = malloc(SIZE)));
    unmap(outdate(bytes));
    REQUIRE(takes_a_system_call(realloc(bytes, 8 * SIZE)));
    bytes = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unmap(outdate(bytes));
    REQUIRE(takes_a_system_call(bytes));
    char on_stack[SIZE] = "";
    unmap(outdate(on_stack));
    REQUIRE(takes_a_system_call(on_stack));
}

SCENARIO(threads_overwrite_an_outdated_array_at_once)
{
    char *bytes = calloc(SIZE, 1);
    for (int step = 0; step < 20; step++) {
        outdate(bytes);
#pragma omp parallel for num_threads(4) schedule(static, 64)
        for (int i = 0; i < SIZE; i++)
            bytes[i] = 0;
    }
    unmap(bytes);
}

SCENARIO(outdated_array_is_one_piece_of_a_write)
{
    // options mode=strict
    char *bytes = outdate(calloc(SIZE, 1));
    struct iovec pieces[] = {{"header", 6}, {bytes, SIZE}};
#pragma omp target update from(bytes [0:SIZE]) if (fixed)
    REQUIRE(writev(fileno(tmpfile()), pieces, 2) == 6 + SIZE); // warning stale-data reason=host
    unmap(bytes);
}
