/* Holds a block, frees another twice, and then ends in the way that its argument names. */
#include "tests/programs/stack.h"
#include "tests/scenarios/api.h"

#include <err.h>
#include <errno.h>
#include <error.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void use_gpu(void)
{
    void *held, *twice;
    cudaMalloc(&held, 1000);
    cudaMalloc(&twice, 2000);
    cudaFree(twice);
    cudaFree(twice);
}

static void say(const char *text)
{
    REQUIRE(write(STDOUT_FILENO, text, strlen(text)) > 0);
}

static void note_and_return(int number)
{
    say("handler\n");
}

static void note_and_exit(int number)
{
    say("handler\n");
    _exit(9);
}

/* The way of Python's faulthandler. */
static struct sigaction previous;
static void note_and_pass_on(int number)
{
    say("handler\n");
    sigaction(number, &previous, NULL);
    raise(number);
}

static void crash(void)
{
    *(volatile int *)8 = 1;
}

static void touch_device(void)
{
    volatile int *block;
    cudaMalloc(OUT(block), 4);
    *block = 1;
}

/* The stand-in has 1 GiB. */
static void fill_the_gpu(void)
{
    void *block;
    for (int i = 0; i < 8; i++) {
        cudaMallocAsync(&block, 2 << 20, 0);
        cudaFreeAsync(block, 0);
    }
    REQUIRE(cudaMalloc(&block, 1016 << 20) == cudaSuccess);
    cudaFree(block);
}

static void *churn(void *unused)
{
    for (;;) {
        void *block;
        cudaMalloc(&block, 100);
        cudaFree(block);
    }
    return NULL;
}

static void *call_exit(void *unused)
{
    exit(4);
}

static int run_child(void (*work)(void))
{
    int status = 0;
    if (fork() == 0) {
        if (work)
            work();
        exit(0);
    }
    REQUIRE(wait(&status) > 0);
    return status;
}

static void leak_in_child(void)
{
    void *block;
    cudaMalloc(&block, 77);
}

static void (*way_out)(int);

static void end_with_a_block_in_hand(void)
{
    void *block;
    cudaMalloc(&block, 77);
    if (way_out)
        way_out(7);
}

/* These two reach exit within libc. */
static void call_errx(int status)
{
    errx(status, "bad input");
}

static void call_error(int status)
{
    error(status, 0, "bad input");
}

static void expect_default(int number)
{
    struct sigaction action;
    sigaction(number, NULL, &action);
    REQUIRE(action.sa_handler == SIG_DFL);
}

#define ENDING(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
    pthread_t thread;
    ENDING("no-gpu") return 3;
    ENDING("early-handler") signal(SIGSEGV, note_and_exit);
    ENDING("early-handler-device") signal(SIGSEGV, note_and_exit);
    ENDING("ignored-term") signal(SIGTERM, SIG_IGN);
    signal(SIGCHLD, strcmp(argv[1], "no-sigchld") == 0 ? note_and_return : SIG_DFL);
    errno = EDOM;
    use_gpu();
    REQUIRE(errno == EDOM);
    wipe_stack();

    ENDING("return") return 3;
    ENDING("exit") exit(4);
    ENDING("_exit") _exit(5);
    ENDING("quick_exit") quick_exit(6);
    ENDING("thread-exit") pthread_create(&thread, NULL, call_exit, NULL), pause();
    ENDING("abort") abort();
    ENDING("segv") crash();
    ENDING("term") raise(SIGTERM);
    ENDING("int") raise(SIGINT);
    ENDING("kill") raise(SIGKILL);
    ENDING("ignored-term") raise(SIGTERM);
    ENDING("early-handler") crash();
    ENDING("handled-term") signal(SIGTERM, note_and_return), raise(SIGTERM);
    ENDING("handled-abort") signal(SIGABRT, note_and_return), abort();
    ENDING("survived-abort") signal(SIGABRT, note_and_return), raise(SIGABRT);
    ENDING("one-shot-handler") sysv_signal(SIGSEGV, note_and_return), crash();
    ENDING("chained-handler")
    {
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = note_and_pass_on}, &previous);
        crash();
    }
    ENDING("early-handler-device") touch_device();
    ENDING("chained-handler-device")
    {
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = note_and_pass_on}, &previous);
        touch_device();
    }
    ENDING("fills-the-gpu") fill_the_gpu();
    ENDING("sees-defaults") expect_default(SIGSEGV), expect_default(SIGTERM);
    ENDING("term-while-busy")
    {
        for (int i = 0; i < 3; i++)
            pthread_create(&thread, NULL, churn, NULL);
        usleep(20000);
        pthread_kill(thread, SIGTERM);
        pause();
    }
    ENDING("idle-child") return run_child(NULL);
    ENDING("leaking-child") return run_child(leak_in_child);
    ENDING("forks-while-busy")
    {
        pthread_create(&thread, NULL, churn, NULL);
        for (int i = 0; i < 50; i++)
            REQUIRE(run_child(NULL) == 0);
    }
    ENDING("closed-stderr") close(STDERR_FILENO);
    ENDING("exit-in-handler") way_out = exit;
    ENDING("_exit-in-handler") way_out = _exit;
    ENDING("quick_exit-in-handler") way_out = quick_exit;
    ENDING("errx-in-handler") way_out = call_errx;
    if (strstr(argv[1], "-in-handler"))
        atexit(end_with_a_block_in_hand);
    ENDING("errx-in-main") way_out = call_errx;
    ENDING("error-in-main") way_out = call_error;
    if (strstr(argv[1], "-in-main"))
        end_with_a_block_in_hand();
    ENDING("chdir") return chdir("/");
    return 0;
}
