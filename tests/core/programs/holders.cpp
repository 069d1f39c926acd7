/* holders WAY [PLUGIN]: keeps a block of 1000 bytes in that way, and loses some of 77 bytes. */
#include "tests/programs/stack.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

void *volatile root;
const char *plugin;

void keep(void **where)
{
    cudaMalloc(where, 1000);
}

/* The address stays in an object that nothing points to. */
void lose(size_t object_size = 48)
{
    cudaMalloc(&static_cast<void **>(calloc(1, object_size))[3], 77);
}

/* Points into the middle of an object, whose first word has the block. */
void inside(size_t size, size_t alignment = 16)
{
    lose(size);
    char *object = static_cast<char *>(memset(aligned_alloc(alignment, size), 0, size));
    keep(reinterpret_cast<void **>(object));
    root = object + size - 9;
    lose(size);
}

void deep()
{
    void **object = static_cast<void **>(calloc(1, 24));
    keep(object + 2);
    for (int depth = 0; depth < 20000; depth++) {
        void **outer = static_cast<void **>(calloc(1, 24 + depth % 7 * 80));
        outer[2] = object;
        object = outer;
    }
    root = object;
}

void many()
{
    static std::vector<void **> cells(400000);
    for (auto &cell : cells)
        cell = new void *[4]();
    keep(cells.front());
}

void own_pool()
{
    void **pool = static_cast<void **>(
        mmap(nullptr, 1 << 24, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    keep(pool + 100000);
    root = pool + 5;
}

void read_only(size_t size)
{
    void **table = static_cast<void **>(aligned_alloc(getpagesize(), size));
    keep(table + 9);
    root = table;
    if (mprotect(table, size, PROT_READ))
        abort();
}

/* The only pointer leads to a page that cannot be read, as to a coroutine's stack. */
void behind_guard_page(size_t size)
{
    void **stack = static_cast<void **>(aligned_alloc(getpagesize(), size));
    keep(stack + size / sizeof *stack - 9);
    root = stack;
    if (mprotect(stack, getpagesize(), PROT_NONE))
        abort();
}

void in_argument_of_exit_handler()
{
    void **object = static_cast<void **>(calloc(1, 48));
    keep(object + 1);
    on_exit([](int, void *) {}, object);
}

void in_table_of_hsearch()
{
    ENTRY entry = {const_cast<char *>("key"), nullptr};
    keep(&entry.data);
    hcreate(10);
    hsearch(entry, ENTER);
}

/* libc points to a stream's buffer, and just behind an object that a free chunk follows. */
void beside_tables_of_libc()
{
    static void *kept;
    keep(&kept);
    void *lost;
    cudaMalloc(&lost, 77);
    fwrite(&lost, sizeof lost, 1, tmpfile());
    lose(50008);
    void *freed = malloc(50008);
    root = malloc(50008);
    free(freed);
}

/* Its destructor drops the address, but only after the search. */
void in_global_vector()
{
    static std::vector<void *> blocks(1);
    keep(blocks.data());
}

void pinned_table()
{
    void **table;
    cudaHostAlloc(reinterpret_cast<void **>(&table), 1 << 20, 0);
    keep(table + 100000);
    root = table;
}

void registered_member()
{
    char *object = static_cast<char *>(calloc(1, 8192));
    cudaHostRegister(object + 4096, 1000, 0);
    root = object;
}

/* A global still points to the object that had the lost block, which has been freed. */
void dangling(size_t size)
{
    static void *kept;
    keep(&kept);
    void **object = static_cast<void **>(calloc(1, size));
    cudaMalloc(object + 5, 77);
    root = object;
    free(object);
}

std::atomic<bool> is_ready;

void in_live_thread(const std::function<void()> &work)
{
    std::thread([work] {
        cudaSetDevice(0);
        lose();
        work();
        wipe_stack();
        is_ready = true;
        for (;;)
            pause();
    }).detach();
    while (!is_ready)
        usleep(100);
}

void on_stack_of_waiting_thread()
{
    void *block;
    keep(&block);
    wipe_stack();
    int poller = epoll_create1(0);
    epoll_event event;
    is_ready = true;
    epoll_wait(poller, &event, 1, -1);
    syscall(SYS_exit_group, 3); /* it has noticed the search */
}

/* The address is in memory only with its bits inverted. */
void in_register_of_running_thread()
{
    uintptr_t hidden;
    keep(reinterpret_cast<void **>(&hidden));
    hidden = ~hidden;
    wipe_stack();
#ifdef __x86_64__
    asm volatile("not %0; movb $1, (%1); 1: jmp 1b" : : "b"(hidden), "r"(&is_ready));
#else
    asm volatile("mvn %0, %0; strb %w2, [%1]; 1: b 1b" : : "r"(hidden), "r"(&is_ready), "r"(1));
#endif
}

void in_thread_local()
{
    static thread_local void *block;
    keep(&block);
}

void in_late_thread_local()
{
    keep(reinterpret_cast<void **(*)()>(dlsym(dlopen(plugin, RTLD_NOW), "thread_local_slot"))());
}

void under_key()
{
    pthread_key_t key;
    for (int i = 0; i < 40; i++) /* past those that fit into the thread's descriptor */
        pthread_key_create(&key, nullptr);
    void **object = new void *();
    keep(object);
    pthread_setspecific(key, object);
}

void after_thread_has_ended()
{
    static pthread_t thread;
    static void *kept;
    keep(&kept);
    pthread_create(
        &thread, nullptr,
        [](void *) -> void * {
            static thread_local void *block;
            cudaSetDevice(0);
            cudaMalloc(&block, 77);
            return nullptr;
        },
        nullptr);
    pthread_join(thread, nullptr);
}

void end_with_local(void (*end)())
{
    void *block;
    keep(&block);
    wipe_stack();
    end();
}

/* The exit waits until this thread has left pthread_create, in whose frames malloc leaves words. */
void exit_in_other_thread()
{
    std::thread([] {
        while (!is_ready)
            usleep(100);
        exit(0);
    }).detach();
    wipe_stack();
    is_ready = true;
    for (;;)
        pause();
}

void in_owner_of_context()
{
    CUcontext context;
    cuCtxCreate(&context, nullptr, 0, 0);
    void **owner = new void *();
    keep(owner);
    lose();
    cuCtxDestroy(context);
    delete owner;
}

void in_owner_at_reset()
{
    void **owner = new void *();
    keep(owner);
    cudaDeviceReset();
    delete owner;
}

/* Makes a system call fail in this process, as a sandbox would. */
void forbid(unsigned call)
{
    sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    sock_fprog filter = {std::size(steps), steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        abort();
}

int main(int, char **arguments)
{
    /* Strings built in this frame would cover parts of old addresses, and so make up new ones. */
    static constexpr std::pair<std::string_view, void (*)()> ways[] = {
        {"small-object", [] { inside(48); }},
        {"medium-object", [] { inside(5000); }},
        {"large-object", [] { inside(100000); }},
        {"mapped-object", [] { inside(40 << 20); }},
        {"aligned-object", [] { inside(1 << 20, 1 << 16); }},
        {"other-arena", [] { std::thread([] { cudaSetDevice(0), inside(5000); }).join(); }},
        {"after-sbrk",
         [] { sbrk(5000), std::vector<std::string>(9000, std::string(99, 'x')), deep(); }},
        {"deep", deep},
        {"many", many},
        {"read-only-object", [] { read_only(1 << 16); }},
        {"read-only-mapping", [] { read_only(40 << 20); }},
        {"guarded-object", [] { behind_guard_page(100000); }},
        {"guarded-mapping", [] { behind_guard_page(40 << 20); }},
        {"exit-handler", in_argument_of_exit_handler},
        {"hsearch", in_table_of_hsearch},
        {"beside-libc", beside_tables_of_libc},
        {"global-vector", in_global_vector},

        {"own-pool", own_pool},
        {"pinned-table", pinned_table},
        {"registered-member", registered_member},
        {"dangling-small", [] { dangling(200); }},
        {"dangling-large", [] { dangling(20000); }},
        {"thread-stack", [] { in_live_thread(on_stack_of_waiting_thread); }},
        {"thread-register", [] { in_live_thread(in_register_of_running_thread); }},
        {"thread-local", [] { in_live_thread(in_thread_local); }},
        {"late-thread-local", [] { in_live_thread(in_late_thread_local); }},
        {"thread-key", [] { in_live_thread(under_key); }},
        {"untraceable", [] { forbid(SYS_ptrace), in_live_thread(on_stack_of_waiting_thread); }},
        {"unlisted-threads", [] { forbid(SYS_getdents64); }},
        {"own-thread-local", in_thread_local},
        {"own-key", under_key},
        {"ended-thread", after_thread_has_ended},
        {"exit", [] { end_with_local([] { exit(0); }); }},
        {"exit-in-thread", [] { end_with_local(exit_in_other_thread); }},
        {"terminated", [] { end_with_local([] { raise(SIGTERM); }); }},
        {"context", in_owner_of_context},
        {"reset", in_owner_at_reset},
    };
    plugin = arguments[2];
    cudaSetDevice(0);
    lose();
    wipe_stack();
    for (const auto &[name, way] : ways) {
        if (name == arguments[1]) {
            way();
            return 0;
        }
    }
    abort();
}
