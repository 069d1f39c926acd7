/* Runs one scenario: PROGRAM NAME [fixed]. Without a name, lists them. */
#ifndef HAS_OWN_KERNELS
#include "tests/scenarios/api.h"
#endif

static struct {
    const char *name;
    void (*run)(bool fixed);
} scenarios[256];
static int count;

void scenario_register(const char *name, void (*run)(bool fixed))
{
    scenarios[count].name = name;
    scenarios[count++].run = run;
}

int main(int argc, char **argv)
{
    for (int i = 0; i < count; i++) {
        if (argc == 1) {
            puts(scenarios[i].name);
        } else if (strcmp(argv[1], scenarios[i].name) == 0) {
            REQUIRE(cudaSetDevice(0) == cudaSuccess);
            scenarios[i].run(argc > 2);
            return 0;
        }
    }
    return argc > 1;
}
