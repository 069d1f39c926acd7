/* A program of GCC's runs a plug-in of clang's, and then asks its own runtime for memory. */
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    void *plugin = dlopen(arguments[count - 1], RTLD_NOW);
    if (!plugin)
        return 1;
    int (*work)(int, const char *) = dlsym(plugin, "work");
    work(0, "");
    /* libgomp has no device after the host, but LLVM's runtime has one of that number. */
    printf("%d\n", omp_target_alloc(1, omp_get_initial_device() + 1) != NULL);
}
