/* Loses one block, at the site that its argument names. Many of the sites have similar names. */
#include "tests/programs/apart.h"

#include <cuda_runtime_api.h>
#include <string>

extern "C" int omp_get_thread_num(); /* the linter has no omp.h */

#define INLINED __attribute__((always_inline)) inline

APART static void lose()
{
    void *block = nullptr;
    cudaMalloc(&block, 64);
    __asm__ volatile("");
}

#define BODY                  \
    {                         \
        lose();               \
        __asm__ volatile(""); \
    }

/* clang-format off */
namespace mesh {
namespace {
APART void read() BODY
APART void write() BODY
struct Coarse { INLINED static void build() BODY };
struct Fine { INLINED static void build() BODY };
}
template <class Value> APART void fill() BODY
APART void scale(int) BODY
APART void scale(double) BODY
struct Step { APART void operator()() BODY };
struct Halo { APART void operator()() BODY };
}
/* clang-format on */

APART static void on_thread(int wanted)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == wanted)
        BODY
}

#define CASE(name) if (argv[1] == std::string(name))

int main(int, char **argv)
{
    CASE("read") mesh::read();
    CASE("write") mesh::write();
    CASE("coarse") mesh::Coarse::build();
    CASE("fine") mesh::Fine::build();
    CASE("float") mesh::fill<float>();
    CASE("double") mesh::fill<double>();
    CASE("whole") mesh::scale(1);
    CASE("real") mesh::scale(1.0);
    CASE("step") mesh::Step()();
    CASE("halo") mesh::Halo()();
    CASE("main") lose();
    CASE("first-thread") on_thread(0);
    CASE("second-thread") on_thread(1);
    CASE("first-lambda")[]() APART BODY();
    CASE("second-lambda")[]() APART BODY();
    __asm__ volatile("");
}
