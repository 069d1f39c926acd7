/* spacesan doctor: what is installed, and whether a program can be checked. */
#include "reports/commands/commands.h"
#include "reports/commands/flags.h"
#include "reports/commands/installation.h"
#include "reports/support/fail.h"
#include "reports/support/terminal.h"
#include "reports/support/values.h"
#include "reports/symbols/dwarf.h"
#include "reports/symbols/elf_facts.h"
#include "reports/wording/kernel_coverage.h"
#include "reports/wording/wording.h"
#include "rewriter/rewriter.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char usage[] =
    "Usage: spacesan doctor [PROGRAM]...\n"
    "Says which runtimes and devices are here, and whether each program can be checked.\n"
    "Exits with 1 if one cannot.\n";

/* CUDA and HIP give these functions the same parameters. */
static const struct runtime {
    const char *name, *hook;
    const char *const *files;
    const char *start, *version, *count, *device_name;
} runtimes[] = {
    {"CUDA", "cuLaunchKernel", WORDS("libcuda.so.1"), "cuInit", "cuDriverGetVersion",
     "cuDeviceGetCount", "cuDeviceGetName"},
    {"HIP", "hipLaunchKernel",
     WORDS("libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
           "/opt/rocm/lib/libamdhip64.so"),
     "hipInit", "hipRuntimeGetVersion", "hipGetDeviceCount", "hipDeviceGetName"},
    {"LLVM's OpenMP offload", "__tgt_target_kernel",
     WORDS("libomptarget.so", "libomptarget.so.21.1", "libomptarget.so.20.1",
           "libomptarget.so.19.1", "libomptarget.so.18.1")},
    {"GCC's OpenMP", "GOMP_target_ext", WORDS("libgomp.so.1"), .count = "omp_get_num_devices"},
};

static void list_devices(void *library, const struct runtime *runtime)
{
    int (*start)(unsigned) = dlsym(library, runtime->start),
        (*get_version)(int *) = dlsym(library, runtime->version);
    int (*get_count)(int *) = dlsym(library, runtime->count),
                         (*get_name)(char *, int, int) = dlsym(library, runtime->device_name);
    int version = 0, count = 0,
        error = start && get_version && get_count && get_name ? start(0) : -1;
    if (error || get_version(&version) != 0 || get_count(&count) != 0) {
        line(stdout, "  no device: %s gives error %d", runtime->start, error);
        return;
    }
    line(stdout, "  version %d", version);
    for (int device = 0; device < count; device++) {
        char name[128] = "";
        get_name(name, sizeof name - 1, device);
        line(stdout, "  GPU %d: %s", device, name);
    }
}

static void examine_runtime(const struct runtime *runtime, const char *our_library)
{
    const char *const *file = runtime->files;
    void *library = NULL;
    while (*file && !(library = dlopen(*file, RTLD_LAZY)))
        file++;
    line(stdout, "%s: %s%s", runtime->name, library ? *file : "not on the loader's path",
         elf_exports(our_library, runtime->hook) ? "" : "; this spacesan was built without it");
    int (*count)(void) = library && runtime->count ? dlsym(library, runtime->count) : NULL;
    if (library && runtime->start && runtime->count)
        list_devices(library, runtime);
    else if (count)
        line(stdout, "  offload devices: %d", count());
}

/* Searches PATH as a shell would. To be freed. */
static char *find_program(const char *name)
{
    char *folders = format("%s", getenv("PATH") && !strchr(name, '/') ? getenv("PATH") : ""),
         *path = NULL;
    for (char *rest = *folders ? folders : NULL; rest && !path;) {
        path = format("%s/%s", strsep(&rest, ":"), name);
        if (access(path, X_OK) != 0) {
            free(path);
            path = NULL;
        }
    }
    free(folders);
    return path ? path : format("%s", name);
}

static bool has_lines(const char *path)
{
    const struct binary *binary = binary_open(path, NULL);
    return binary && binary_has_lines(binary);
}

/* Looks for the calls that GCC and NVIDIA's compilers make of directives, and for two routines. */
static bool uses_openacc(const char *path)
{
    for (const char *const *prefix = WORDS("GOACC_", "__pgi_uacc_", "acc_malloc", "acc_copyin");
         *prefix; prefix++)
        if (elf_imports(path, *prefix))
            return true;
    return false;
}

/* The compute capability of the first GPU, such as 90, or 0. */
static unsigned cuda_architecture(void)
{
    enum { MAJOR = 75, MINOR = 76 }; /* CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_ */
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*get)(int *, int, int) = driver ? dlsym(driver, "cuDeviceGetAttribute") : NULL;
    int major = 0, minor = 0;
    return get && !get(&major, MAJOR, 0) && !get(&minor, MINOR, 0) ? 10 * major + minor : 0;
}

/* Deep mode loads it from beside the library. */
static bool has_rewriter(const char *our_library)
{
    char *path =
        format("%.*s" REWRITER_LIBRARY, (int)(basename(our_library) - our_library), our_library);
    bool is_there = access(path, R_OK) == 0;
    if (!is_there)
        line(stdout, "  mode=deep cannot look inside any kernel: %s is missing", path);
    free(path);
    return is_there;
}

/* Code that was compiled separately has its PTX in a section of its own. */
static void examine_kernels(const char *path, const char *our_library)
{
    size_t size = 0, counts[OBSTACLE_COUNT] = {0};
    void *bytes = elf_section(path, "__nv_relfatbin", &size);
    bytes = bytes ? bytes : elf_section(path, ".nv_fatbin", &size);
    if (bytes && has_rewriter(our_library))
        spacesan_rewriter.survey((struct image){bytes, size}, cuda_architecture(), counts);
    if (counts[OBSTACLE_NONE])
        line(stdout, "  mode=deep can look inside the kernels of %s",
             wording_count((long long)counts[OBSTACLE_NONE], "source file").text);
    for (enum obstacle obstacle = OBSTACLE_NONE + 1; obstacle < OBSTACLE_COUNT; obstacle++)
        if (counts[obstacle])
            line(stdout, "  mode=deep cannot look inside the code of %s: %s",
                 wording_count((long long)counts[obstacle], "source file").text,
                 obstacle_explanation(obstacle));
    free(bytes);
}

static bool examine_program(const char *path, const char *our_library)
{
    struct stat status;
    struct elf_facts facts = elf_facts_of(path);
    const char *obstacle =
        stat(path, &status) != 0 || access(path, R_OK) != 0 ? strerror(errno)
        : status.st_mode & (S_ISUID | S_ISGID) || getxattr(path, "security.capability", NULL, 0) > 0
            ? "it is setuid, setgid or has capabilities, so the loader ignores LD_PRELOAD"
        : facts.is_script                                    ? NULL
        : !facts.machine                                     ? "it is not a program"
        : facts.machine != elf_facts_of(our_library).machine ? "it is built for another processor"
        : !facts.has_loader  ? "it is linked statically, so nothing can be preloaded"
        : uses_openacc(path) ? "it uses OpenACC, whose data clauses and regions are not followed"
                             : NULL;
    if (obstacle)
        line(stdout, "%s cannot be checked: %s", path, obstacle);
    else if (facts.is_script)
        line(stdout, "%s is a script: what counts is the programs that it runs", path);
    else
        line(stdout, "%s can be checked%s", path,
             has_lines(path) ? ", with source lines"
                             : ", but has no debug information: build with -g for source lines");
    if (!obstacle && !facts.is_script)
        examine_kernels(path, our_library);
    return !obstacle;
}

int subcommand_doctor(int count, char **arguments)
{
    const struct command_line command =
        flags_read(count, arguments, (struct syntax){.usage = usage});
    char *folder = find_library_folder(), *library = format("%s/" LIBRARY, folder);
    bool is_well = true;
    line(stdout, "spacesan " VERSION ": %s", library);
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes; i++)
        examine_runtime(&runtimes[i], library);
    for (int i = 0; i < command.operand_count; i++) {
        char *path = find_program(command.operands[i]);
        is_well &= examine_program(path, library);
        free(path);
    }
    free(library);
    free(folder);
    return !is_well;
}
