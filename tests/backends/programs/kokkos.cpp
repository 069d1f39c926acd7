/* A Kokkos solver. Its argument plants a defect; without one it is correct. A second one has it set
 * callbacks of its own. */
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <string>

using Field = Kokkos::View<double *>;
enum { CELLS = 1 << 18 };

/* Its size decides how it reaches the GPU: as an argument, in constant memory, or in a buffer. */
template <class View, int BALLAST> struct Scale {
    View values;
    double factors[BALLAST];
    KOKKOS_FUNCTION void operator()(int i) const
    {
        values(i) *= 1 + factors[i % BALLAST];
    }
};

static double step(const Field &temperature)
{
    Field next("next", CELLS);
    Kokkos::parallel_for(
        "diffuse", CELLS - 1,
        KOKKOS_LAMBDA(int i) { next(i) = (temperature(i) + temperature(i + 1)) / 2; });
    Kokkos::deep_copy(temperature, next);
    Kokkos::parallel_for("small", CELLS, Scale<Field, 1>{temperature, {}});
    Kokkos::parallel_for("constant", CELLS, Scale<Field, 200>{temperature, {}});
    Kokkos::parallel_for("staged", CELLS, Scale<Field, 5000>{temperature, {}});
    double total = 0;
    Kokkos::parallel_reduce(
        "total", CELLS, KOKKOS_LAMBDA(int i, double &sum) { sum += temperature(i); }, total);
    return total;
}

static Field survivor;

static void solve(const std::string &defect)
{
    Field temperature("temperature", CELLS), source("source", CELLS);
    auto initial = Kokkos::create_mirror(Kokkos::HostSpace(), temperature);
    for (int i = 0; i < CELLS; i++)
        initial(i) = i % 8;
    Kokkos::deep_copy(temperature, initial);
    Kokkos::Profiling::pushRegion("time loop");
    double total = 0;
    for (int i = 0; i < 10; i++) {
        if (i == 0 || defect == "needless-copy")
            Kokkos::deep_copy(source, initial);
        Kokkos::parallel_for(
            "heat", CELLS, KOKKOS_LAMBDA(int cell) { temperature(cell) += source(cell); });
        total = step(temperature);
        if (defect == "leak")
            new Field("scratch", 1000);
    }
    Kokkos::Profiling::popRegion();
    if (defect == "host-view") {
        Kokkos::View<double *, Kokkos::HostSpace> boundary("boundary", CELLS);
        Kokkos::parallel_for("apply boundary", CELLS, Scale<decltype(boundary), 1>{boundary, {}});
        Kokkos::fence();
    }
    if (defect == "outlives")
        survivor = Field("survivor", 100);
    printf("%.0f\n", total);
}

/* Some are of events that spacesan follows too, and some of others. */
static void set_callbacks()
{
    using namespace Kokkos::Tools::Experimental;
    using Space = Kokkos_Profiling_SpaceHandle;
    set_init_callback(
        [](int, uint64_t, uint32_t, Kokkos_Profiling_KokkosPDeviceInfo *) { puts("init"); });
    set_begin_parallel_for_callback([](const char *name, uint32_t, uint64_t *) { puts(name); });
    set_begin_deep_copy_callback([](Space, const char *name, const void *, Space, const char *,
                                    const void *, uint64_t) { printf("copy to %s\n", name); });
    set_finalize_callback([] { puts("finalize"); });
}

int main(int argc, char **argv)
{
    std::string variant = argc > 1 ? argv[1] : "";
    if (argc > 2)
        set_callbacks();
    Kokkos::initialize();
    if (variant == "amd") {
        Kokkos::Tools::declareMetadata("GPU architecture", "AMD_GFX90A");
        new Field("padded", 100);
    }
    solve(variant);
    Kokkos::finalize();
}
