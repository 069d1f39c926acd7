/* One launch gets addresses of nothing many times, and then one of the host's memory if asked to.
 */
#include "tests/scenarios/api.h"

#include <sys/mman.h>

static float host[100];

int main(int count, char **arguments)
{
    enum { NOTHINGS = 20 };
    float *nothing = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < NOTHINGS + (count > 1); i++)
        LAUNCH(fill, 0, i < NOTHINGS ? nothing + i : host, 0);
}
