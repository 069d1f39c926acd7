/* Loses 1000 bytes, holds 2000, and then meets a signal in the way that its argument names. */
#include "backends/api/spacesan.h"
#include "tests/programs/stack.h"
#include "tests/scenarios/api.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define WHEN(name) if (strcmp(argv[1], name) == 0)

static void *held;
static char *interrupted_frame;
static sigjmp_buf recovery;
static volatile sig_atomic_t ticks;

static void lose(void)
{
    void *block;
    cudaMalloc(&block, 1000);
}

static void use_briefly(void)
{
    void *block;
    cudaMalloc(&block, 100);
    cudaFree(block);
}

static void fault(void)
{
    *(volatile int *)8 = 1;
}

static void *descend(void *depth) /* NOLINT(misc-no-recursion): the overflow under test */
{
    return depth ? (char *)descend((char *)depth + 1) + 1 : NULL;
}

static void in_thread(void *(*function)(void *), size_t stack_size)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    REQUIRE(pthread_create(&thread, &attributes, function, &stack_size) == 0);
    pthread_join(thread, NULL);
}

static void set_signal_stack(size_t size)
{
    enum { GUARD = 1 << 16 };
    char *pages = mmap(NULL, GUARD + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = pages + GUARD, .ss_size = size}, seen;
    mprotect(stack.ss_sp, size, PROT_READ | PROT_WRITE);
    if (sigaltstack(&stack, &seen) != 0) /* some processors need more */
        return;
    REQUIRE(seen.ss_flags == SS_DISABLE);
    REQUIRE(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == stack.ss_sp);
}

static void handle(int number, void (*handler)(int), unsigned flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags}, NULL);
}

static void ignore(int number)
{
}

static void leave(int number)
{
    _exit(0);
}

static void give_up(int number)
{
    abort();
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void kill_process(int number)
{
    signal(number, SIG_DFL);
    kill(getpid(), number);
    pause();
}

static void *fault_here(void *unused)
{
    fault();
    return NULL;
}

static void recover(int number)
{
    REQUIRE((size_t)(interrupted_frame - (char *)&number) < 1 << 16); /* on the same stack */
    siglongjmp(recovery, 1);
}

static void survive_fault(void)
{
    interrupted_frame = __builtin_frame_address(0);
    handle(SIGSEGV, recover, 0);
    if (!sigsetjmp(recovery, true))
        fault();
}

static void block(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static void wait_for_blocked_signal(void)
{
    sigset_t none;
    sigemptyset(&none);
    block(SIGTERM);
    raise(SIGTERM);
    sigsuspend(&none);
}

static void read_until_interrupted(void)
{
    int ends[2];
    char byte;
    REQUIRE(pipe(ends) == 0);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    siginterrupt(SIGALRM, true);
    signal(SIGALRM, ignore);
    ualarm(1000, 1000);
    REQUIRE(read(ends[0], &byte, 1) == -1);
    ualarm(0, 0);
}

static void fork_and_wait(int number)
{
    int status = 1;
    if (fork() == 0)
        _exit(0);
    REQUIRE(wait(&status) > 0 && status == 0);
    if (++ticks < 100)
        ualarm(300, 0);
}

static void fork_from_handler(void)
{
    handle(SIGALRM, fork_and_wait, 0);
    ualarm(300, 0);
    while (ticks < 100) { /* the stand-in itself does not survive a fork in one of its calls */
        spacesan_pool_allocate(held, 1, NULL);
        spacesan_pool_free(held);
    }
}

static void *exit_here(void *unused)
{
    exit(0);
}

static void *outlive_main(void *main_thread)
{
    pthread_join((pthread_t)main_thread, NULL);
    use_briefly();
    return NULL;
}

static void leave_main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, outlive_main, (void *)pthread_self());
    pthread_exit(NULL);
}

static void use_large_frame(int number)
{
    char room[1 << 21];
    explicit_bzero(room, sizeof room);
}

static void count_in_order(int number, siginfo_t *info, void *context)
{
    if (info->si_int != ++ticks)
        _exit(1);
}

enum { QUEUED_SIGNALS = 5000 };

static void *queue_signals(void *main_thread)
{
    for (int i = 1; i <= QUEUED_SIGNALS; i++) {
        while (pthread_sigqueue((pthread_t)main_thread, SIGRTMIN, (union sigval){i}) != 0)
            sched_yield();
        if (i % 10 == 0)
            usleep(50);
    }
    return NULL;
}

static void receive_queued_signals(void)
{
    pthread_t thread;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = count_in_order, .sa_flags = SA_SIGINFO},
              NULL);
    pthread_create(&thread, NULL, queue_signals, (void *)pthread_self());
    while (ticks < QUEUED_SIGNALS)
        use_briefly();
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    cudaMalloc(&held, 2000);
    lose();
    wipe_stack();

    WHEN("raise") signal(atoi(argv[2]), SIG_DFL), raise(atoi(argv[2]));
    WHEN("sigsuspend") wait_for_blocked_signal();
    WHEN("tiny-stack") set_signal_stack(8192), raise(SIGTERM);

    WHEN("fault") fault();
    WHEN("raised-again") handle(SIGSEGV, raise_again, 0), fault();
    WHEN("raised-within") handle(SIGSEGV, raise_again, SA_NODEFER | SA_ONSTACK), fault();
    WHEN("passed-on") handle(SIGSEGV, kill_process, 0), in_thread(fault_here, 1 << 18);
    WHEN("abort-in-handler") handle(SIGSEGV, give_up, 0), fault();
    WHEN("abort-on-small-stack") set_signal_stack(8192), abort();
    WHEN("abort-after-recovery") survive_fault(), abort();
    WHEN("overflow") descend(argv);
    WHEN("overflow-in-thread") in_thread(descend, 1 << 18);
    WHEN("overflow-with-handler") handle(SIGSEGV, leave, 0), descend(argv);

    WHEN("recovery") return survive_fault(), survive_fault(), 3;
    WHEN("blocked-at-exit") handle(SIGINT, ignore, 0), block(SIGINT);
    WHEN("exit-in-handler")
    set_signal_stack(12288), handle(SIGTERM, leave, SA_ONSTACK), raise(SIGTERM);
    WHEN("exit-in-small-thread") in_thread(exit_here, 2 * PTHREAD_STACK_MIN);
    WHEN("interrupted-read") read_until_interrupted();
    WHEN("fork-in-handler") fork_from_handler();
    WHEN("large-handler") handle(SIGUSR1, use_large_frame, SA_ONSTACK), raise(SIGUSR1);
    WHEN("queued-signals") receive_queued_signals();
    WHEN("watchdog") alarm(2);
    WHEN("fault-then-success") handle(SIGSEGV, leave, 0), fault();
    WHEN("main-leaves") leave_main();
    return 0;
}
