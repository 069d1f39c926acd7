/* Uses one vendor library correctly, or with `drop` forgets its handle: libraries NAME [drop]. */
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <cusolverDn.h>
#include <thrust/device_vector.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <cstdio>
#include <map>
#include <string>

enum { SIDE = 256, COUNT = SIDE * SIDE };

static void use_cublas(float *data, bool drop)
{
    cublasHandle_t handle;
    float one = 1, zero = 0;
    cublasCreate(&handle);
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, data, SIDE, data, SIDE, &zero, data + COUNT,
                SIDE);
    if (!drop)
        cublasDestroy(handle);
}

static void use_cufft(float *data, bool drop)
{
    cufftHandle plan;
    cufftPlan1d(&plan, 10007, CUFFT_C2C, 2);
    cufftExecC2C(plan, (cufftComplex *)data, (cufftComplex *)data, CUFFT_FORWARD);
    if (!drop)
        cufftDestroy(plan);
}

static void use_curand(float *data, bool drop)
{
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, data, COUNT);
    if (!drop)
        curandDestroyGenerator(generator);
}

static void use_cusolver(float *data, bool drop)
{
    cusolverDnHandle_t handle;
    int size;
    cusolverDnCreate(&handle);
    cusolverDnSgetrf_bufferSize(handle, 32, 32, data, 32, &size);
    cusolverDnSgetrf(handle, 32, 32, data, 32, data + COUNT, NULL, (int *)data + 2048);
    if (!drop)
        cusolverDnDestroy(handle);
}

/* Static containers free their memory after the runtime has gone. */
static std::map<int, thrust::device_vector<int> *> cache;

static void use_thrust(float *, bool drop)
{
    auto *values = new thrust::device_vector<int>(COUNT);
    thrust::sequence(values->begin(), values->end());
    thrust::sort(values->begin(), values->end(), thrust::greater<int>());
    printf("%d\n", (int)(*values)[0]);
    if (!drop)
        cache[cache.size()] = values;
}

int main(int argc, char **argv)
{
    std::map<std::string, void (*)(float *, bool)> uses = {{"cublas", use_cublas},
                                                           {"cufft", use_cufft},
                                                           {"curand", use_curand},
                                                           {"cusolver", use_cusolver},
                                                           {"thrust", use_thrust}};
    float *data, first;
    cudaMalloc(&data, 2 * COUNT * sizeof(float));
    cudaMemset(data, 0, 2 * COUNT * sizeof(float));
    for (int i = 0; i < 6; i++)
        uses.at(argv[1])(data, argc > 2);
    cudaError_t status = cudaMemcpy(&first, data, sizeof first, cudaMemcpyDeviceToHost);
    printf("%g\n", first);
    cudaFree(data);
    return status;
}
