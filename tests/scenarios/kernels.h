/* The scenarios' kernels. standins/kernels.c does the same without a GPU. */
#pragma once

#define DEVICE_VARIABLE __device__
#define SYMBOL(name) name
#define LAUNCH_AS(kernel, grid, block, shared_bytes, stream, ...) \
    kernel<<<grid, block, shared_bytes, stream>>>(__VA_ARGS__)

static __constant__ struct view constant_view;

static __global__ void fill(float *out, int count)
{
    if ((int)threadIdx.x < count)
        out[threadIdx.x] = 1;
}

static __global__ void __launch_bounds__(256) poke(float *base, long index)
{
    base[index] = 1;
}

static __global__ void peek(const float *base, long index)
{
    if (((const volatile float *)base)[index] == 12345)
        ((volatile float *)base)[index] = 0;
}

static __global__ void pick(float *out, const float *base, long index)
{
    *out = base[index];
}

static __global__ void visit(struct view view)
{
    *view.data = 1;
}

static __global__ void visit_staged(const struct view *view)
{
    *view->data = 1;
}

static __global__ void visit_constant()
{
    *constant_view.data = 1;
}
