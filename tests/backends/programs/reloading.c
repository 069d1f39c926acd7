/*
 * Loads a plug-in that offloads, uses it and unloads it, three times. Without an image in the host,
 * LLVM's runtime ends at each unload. Usage: HOST PLUGIN [leak | overrun]
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef PLUGIN
enum { N = 16 };

int offsets[] = {1, 2};
#pragma omp declare target(offsets)

int work(int turn, const char *defect)
{
    static int input[N];
    int output[N + 1] = {0}, last = strcmp(defect, "overrun") == 0 ? N : N - 1;
    input[0] = turn;
#pragma omp target enter data map(to : input)
#pragma omp target map(output [0:N])
    output[0] = output[last] = input[0] + offsets[0];
    if (strcmp(defect, "leak") != 0) {
#pragma omp target exit data map(release : input)
    }
    return output[0];
}
#else
int main(int count, char **arguments)
{
#ifdef _OPENMP
#pragma omp target
    {
    }
#endif
    const char *defect = count > 2 ? arguments[2] : "";
    for (int load = 0; load < 3; load++) {
        void *plugin = dlopen(arguments[1], RTLD_NOW);
        int (*work)(int, const char *) = dlsym(plugin, "work"), sum = 0;
        for (int turn = 0; turn < (*defect ? 1 : 600); turn++)
            sum += work(10 * load + turn, defect);
        printf("%d\n", sum);
        dlclose(plugin);
    }
}
#endif
