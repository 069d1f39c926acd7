/* Optimised C++: its report needs inlined frames, demangled names and exceptions that still work.
 */
#include <cuda_runtime_api.h>

#include <stdexcept>

namespace physics
{
template <class T> struct Field {
    void *data;
    __attribute__((always_inline)) explicit Field(int count)
    {
        cudaMalloc(&data, count * sizeof(T));
    }
};

struct Solver {
    __attribute__((noinline)) static void step(int count)
    {
        Field<double> temperature(count);
        throw std::runtime_error("diverged");
    }
};
} // namespace physics

int main(int argc, char **)
{
    try {
        physics::Solver::step(100 * argc);
    } catch (const std::runtime_error &) {
        return 0;
    }
    return 1;
}
