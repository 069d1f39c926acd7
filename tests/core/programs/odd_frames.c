/* Allocates under stacks that are hard to read. The first argument names the case. */
#include "tests/programs/apart.h"

#include <alloca.h>
#include <cuda_runtime_api.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

#define KEEP(memory) __asm__ volatile("" : : "r"(memory) : "memory")

enum { ROUNDS = 20, THREADS = 256, LOST = 4321 };

/* Only a block of the size LOST is left. */
APART static void allocate(size_t size)
{
    void *block = NULL;
    cudaMalloc(&block, size);
    if (size != LOST)
        cudaFree(block);
    KEEP(0);
}

APART static void with_array(size_t room, size_t size)
{
    char array[room];
    KEEP(array);
    allocate(size);
    KEEP(array);
}

APART static void with_alloca(size_t room, size_t size)
{
    void *memory = alloca(room);
    KEEP(memory);
    allocate(size);
    KEEP(memory);
}

APART static void with_realignment(size_t room, size_t size)
{
    _Alignas(64) char aligned[64];
    char array[room];
    KEEP(aligned);
    KEEP(array);
    allocate(size);
    KEEP(array);
}

static void (*variable_frame)(size_t room, size_t size);

APART static void tidy(size_t room)
{
    char padding[256];
    KEEP(padding);
    variable_frame(room, 8);
    KEEP(padding);
}

APART static void careless(size_t room)
{
    variable_frame(room, LOST);
    KEEP(0);
}

/* With one of the sizes, the second caller ends at the first one's depth, above its stale words. */
APART static void vary(void (*frame)(size_t, size_t))
{
    static void (*volatile const callers[])(size_t) = {tidy, careless};
    variable_frame = frame;
    for (size_t room = 256; room < 512; room += 16)
        for (volatile int round = 0; round <= ROUNDS; round++)
            callers[round == ROUNDS](round == ROUNDS ? room : 64);
}

APART static void in_handler(int number)
{
    allocate(LOST);
    KEEP(0);
}

APART static void interrupted(void)
{
    static char stack[1 << 18];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
    KEEP(0);
}

APART static void in_fiber(void)
{
    allocate(LOST);
    KEEP(0);
}

static void run_fiber(void)
{
    static ucontext_t fiber, home;
    static char stack[1 << 18];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &home;
    makecontext(&fiber, in_fiber, 0);
    swapcontext(&home, &fiber);
}

/* Prints how many bytes its own two files have lost or gained. */
static void reuse_descriptors(void)
{
    allocate(8);
    for (int file = STDERR_FILENO + 1; file < 64; file++)
        close(file);
    int in = open("/proc/self/exe", O_RDONLY), out = fileno(tmpfile());
    with_array(1 << 16, 8);
    printf("%ld\n", (long)(lseek(in, 0, SEEK_CUR) + lseek(out, 0, SEEK_END)));
}

static pthread_barrier_t everyone;

static void *call_and_wait(void *unused)
{
    allocate(8);
    pthread_barrier_wait(&everyone);
    return NULL;
}

static void print_peak_with_threads(void)
{
    pthread_t threads[THREADS];
    struct rusage usage;
    pthread_barrier_init(&everyone, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, call_and_wait, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss / THREADS);
}

static void *at_new_site(void *unused)
{
    with_alloca(8, LOST);
    return NULL;
}

/* The loader's list is locked for as long as this runs. */
static int wait_for_worker(struct dl_phdr_info *object, size_t size, void *data)
{
    pthread_t worker;
    pthread_create(&worker, NULL, at_new_site, NULL);
    pthread_join(worker, NULL);
    return 1;
}

APART static void branch(unsigned depth)
{
    if (!depth) {
        allocate(LOST);
    } else {
        branch(depth - 1);
        branch(depth - 1);
    }
    KEEP(0);
}

static void lose_on_each_device(void)
{
    for (volatile int device = 0; device < 2; device++) {
        cudaSetDevice(device);
        for (volatile int i = 0; i <= device; i++)
            allocate(LOST);
    }
}

#define CASE(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
    allocate(8);
    CASE("array") vary(with_array);
    CASE("alloca") vary(with_alloca);
    CASE("realignment") vary(with_realignment);
    CASE("handler") interrupted();
    CASE("fiber") run_fiber();
    CASE("descriptors") reuse_descriptors();
    CASE("threads") print_peak_with_threads();
    CASE("loader") dl_iterate_phdr(wait_for_worker, NULL);
    CASE("sites") branch(strtoul(argv[2], NULL, 10));
    CASE("devices") lose_on_each_device();
    return 0;
}
