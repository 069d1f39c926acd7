/* Does to its descriptors or environment what its argument names, and frees a block twice.
 */
#include "tests/scenarios/api.h"

#include <fcntl.h>
#include <unistd.h>

#define WHEN(name) if (strcmp(argv[1], name) == 0)

static void misuse_gpu(void)
{
    void *block;
    cudaMalloc(&block, 100);
    cudaFree(block);
    cudaFree(block);
}

static void reuse_descriptors(void)
{
    misuse_gpu();
    printf("%d\n", dup(STDIN_FILENO));
    closefrom(STDERR_FILENO);
    for (int expected = STDERR_FILENO; expected < 16; expected++)
        REQUIRE(open("data", O_WRONLY | O_CREAT | O_APPEND, 0666) == expected);
    void *block;
    cudaMalloc(&block, 100);
    cudaFree((char *)block + 1);
    cudaFree(block);
}

static void overwrite_environment(void)
{
    for (char **entry = environ; *entry; entry++) {
        char *first_home = *entry;
        *entry = strdup(first_home);
        memset(first_home, 0, strlen(first_home));
    }
    misuse_gpu();
}

static void fill_stderr(void)
{
    int flags = fcntl(STDERR_FILENO, F_GETFL);
    fcntl(STDERR_FILENO, F_SETFL, flags | O_NONBLOCK);
    while (write(STDERR_FILENO, "progress", 8) > 0) {
    }
    fcntl(STDERR_FILENO, F_SETFL, flags);
    misuse_gpu();
}

int main(int argc, char **argv)
{
    WHEN("descriptors") reuse_descriptors();
    WHEN("environment") overwrite_environment();
    WHEN("full-stderr") fill_stderr();
    return 0;
}
