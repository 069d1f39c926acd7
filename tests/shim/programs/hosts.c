/* A C program that does to its process what its argument names, and leaks 100 bytes on the way. */
#include "backends/api/spacesan.h"
#include "tests/scenarios/api.h"

#include <dlfcn.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *hostility;
#define WHEN(name) if (strcmp(hostility, name) == 0)

static void leak(void)
{
    void *block;
    REQUIRE(cudaMalloc(&block, 100) == cudaSuccess);
}

static void use_briefly(void)
{
    char host[100] = "";
    void *block;
    REQUIRE(cudaMalloc(&block, 100) == cudaSuccess);
    cudaMemcpy(block, host, 100, cudaMemcpyHostToDevice);
    cudaFree(block);
}

__attribute__((constructor)) static void before_main(int argc, char **argv)
{
    hostility = argv[1];
    WHEN("before-main") leak();
}

__attribute__((destructor)) static void after_exit(void)
{
    WHEN("after-exit") leak();
}

static void clean_up(void *text)
{
    use_briefly();
    puts(text);
}

static void *until_stopped(void *exits)
{
    pthread_cleanup_push(clean_up, "cleaned up");
    if (exits)
        pthread_exit(NULL);
    pthread_cancel(pthread_self());
    for (int i = 0; i < 100; i++) /* no hook may be a cancellation point */
        use_briefly();
    leak();
    pthread_testcancel();
    pthread_cleanup_pop(0);
    return NULL;
}

static void stop_thread(bool exits)
{
    pthread_t thread;
    pthread_create(&thread, NULL, until_stopped, exits ? &thread : NULL);
    pthread_join(thread, NULL);
}

static void call_plugin(const char *path)
{
    void (*unwind)(void (*)(void)) = dlsym(dlopen(path, RTLD_NOW), "throw_through_threads");
    unwind(use_briefly);
}

static void run_child(bool spawns, const char *program)
{
    char *arguments[] = {(char *)program, "child", NULL};
    pid_t child = 0;
    int status = 0;
    if (spawns) {
        posix_spawnp(&child, program, NULL, NULL, arguments, environ);
    } else if ((child = vfork()) == 0) { /* NOLINT: the function under test */
        execvp(program, arguments);
        _exit(1);
    }
    printf("%d\n", waitpid(child, &status, 0) == child ? status : -1);
}

static void unload_runtime(void)
{
    for (int i = 0; i < 3; i++) {
        void *driver = dlopen("libcuda.so.1", RTLD_NOW), *context, *block;
        ((int (*)(void **, int))dlsym(driver, "cuDevicePrimaryCtxRetain"))(&context, 0);
        ((int (*)(void *))dlsym(driver, "cuCtxSetCurrent"))(context);
        ((int (*)(void **, size_t))dlsym(driver, "cuMemAlloc_v2"))(&block, 100);
        ((int (*)(void *))dlsym(driver, "cuMemFree_v2"))(block);
        dlclose(driver);
    }
}

/* Nothing more can be mapped, while the records of these parts need more. */
static void starve(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max});
    for (int i = 0; i < 200000; i++)
        spacesan_pool_allocate((char *)&limit + i, 1, NULL);
    use_briefly();
    setrlimit(RLIMIT_AS, &limit);
}

/* Strict mode has moved these addresses, so the runtime cannot free them as they are. */
static void starve_with_blocks(void)
{
    void *device, *pinned;
    REQUIRE(cudaMalloc(&device, 100) == cudaSuccess &&
            cudaHostAlloc(&pinned, 100, 0) == cudaSuccess);
    starve();
    REQUIRE(cudaFree(device) == cudaSuccess && cudaFreeHost(pinned) == cudaSuccess);
}

int main(int argc, char **argv)
{
    WHEN("dlclose") unload_runtime();
    use_briefly();
    WHEN("cancel") return stop_thread(false), 0;
    WHEN("before-main") return 0;
    WHEN("after-exit") return 0;
    leak();
    WHEN("pthread-exit") stop_thread(true);
    WHEN("main-exits") pthread_exit(NULL);
    WHEN("exceptions") call_plugin(argv[2]);
    WHEN("vfork") run_child(false, "echo"), run_child(false, "/no/such/program");
    WHEN("spawn") run_child(true, "echo");
    WHEN("exec") execlp("echo", "echo", "replaced", NULL);
    WHEN("starve") starve();
    WHEN("starve-with-blocks") starve_with_blocks();
    return 0;
}
