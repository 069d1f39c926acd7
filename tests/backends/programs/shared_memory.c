/* With unified shared memory, a map clause neither allocates nor copies. */
#include <stdlib.h>

#pragma omp requires unified_shared_memory

int main(void)
{
    int *mapped = calloc(100, sizeof(int)), *unmapped = calloc(100, sizeof(int));
#pragma omp target enter data map(to : mapped [0:100])
#pragma omp target map(tofrom : mapped [0:100])
    mapped[0] = ++unmapped[0];
    return mapped[0] != 1;
}
