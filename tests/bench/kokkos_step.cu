/* Times a step of a Kokkos solver that makes a temporary View. */
#include "tests/bench/worker.h"

#include <Kokkos_Core.hpp>

using Field = Kokkos::View<double *>;
enum { CELLS = 1 << 16 };

static void step(const Field &temperature)
{
    Field next("next", CELLS);
    Kokkos::parallel_for(
        "diffuse", CELLS - 1,
        KOKKOS_LAMBDA(int i) { next(i) = (temperature(i) + temperature(i + 1)) / 2; });
    Kokkos::deep_copy(temperature, next);
    double total = 0;
    Kokkos::parallel_reduce(
        "total", CELLS, KOKKOS_LAMBDA(int i, double &sum) { sum += temperature(i); }, total);
}

int main()
{
    Kokkos::ScopeGuard kokkos;
    Field temperature("temperature", CELLS);
    return serve({{"kokkos", {100, [&] { step(temperature); }}}});
}
