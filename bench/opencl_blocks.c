// The suite's three block kernels in OpenCL, at the suite's sizes, for PoCL to run on the CPU.
// Prints "name microseconds": the median call.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { kSize = 1 << 20, kBlock = 256, kTile = 16, kSide = 256, kRuns = 9 };

static const char* source =
    "#define ARRAYS global const double* restrict x, global const double* restrict y, \\\n"
    "               global double* restrict z\n"
    "kernel void indexed_by_thread(int n, ARRAYS) {\n"
    "  int i = get_global_id(0);\n"
    "  if (i < n) z[i] = x[i] * y[i];\n"
    "}\n"
    "kernel void block_sums(int n, ARRAYS) {\n"
    "  local double part[256];\n"
    "  int t = get_local_id(0);\n"
    "  part[t] = x[get_global_id(0)];\n"
    "  for (int step = 128; step; step /= 2) {\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    if (t < step) part[t] += part[t + step];\n"
    "  }\n"
    "  if (t == 0) z[get_group_id(0)] = part[0];\n"
    "}\n"
    "kernel void tiled_matmul(int n, ARRAYS) {\n"
    "  local double left[16][16], right[16][16];\n"
    "  int r = get_local_id(1), s = get_local_id(0);\n"
    "  int row = get_global_id(1), column = get_global_id(0);\n"
    "  double sum = 0;\n"
    "  for (int step = 0; step < n; step += 16) {\n"
    "    left[r][s] = x[row * n + step + s], right[r][s] = y[(step + r) * n + column];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (int k = 0; k < 16; k++) sum += left[r][k] * right[k][s];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  }\n"
    "  z[row * n + column] = sum;\n"
    "}\n";

static cl_command_queue queue;
static cl_program program;
static cl_mem arrays[3];

static void check(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", status);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e6 * time.tv_sec + 1e-3 * time.tv_nsec;
}

static int ascending(const void* one, const void* other) {
  return (*(const double*)one > *(const double*)other) -
         (*(const double*)one < *(const double*)other);
}

// The first call compiles the kernel for its block, and is not the median.
static void measure(const char* name, int n, int rows, int block_rows, double first_result) {
  cl_int status = 0;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  check(status);
  check(clSetKernelArg(kernel, 0, sizeof n, &n));
  for (int k = 0; k < 3; k++)
    check(clSetKernelArg(kernel, k + 1, sizeof(cl_mem), (void*)&arrays[k]));
  size_t grid[] = {n, rows}, block[] = {kBlock / block_rows, block_rows};
  double times[kRuns], got = 0;
  for (int run = 0; run < kRuns; run++) {
    double start = now();
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, grid, block, 0, NULL, NULL));
    check(clFinish(queue));
    times[run] = now() - start;
  }
  check(clEnqueueReadBuffer(queue, arrays[2], CL_TRUE, 0, sizeof got, &got, 0, NULL, NULL));
  if (fabs(got - first_result) > 1e-9 * first_result) {
    fprintf(stderr, "%s: got %.12g, expected %.12g\n", name, got, first_result);
    exit(1);
  }
  qsort(times, kRuns, sizeof *times, ascending);
  printf("%s %.1f\n", name, times[kRuns / 2]);
}

int main(void) {
  static double x[kSize], y[kSize];
  for (int i = 0; i < kSize; i++) x[i] = 1 + i * 37 % 4001 / 1024.0, y[i] = 0.5 + i % 13 / 8.0;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL));
  for (int k = 0; k < 3; k++)
    arrays[k] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof x, k == 0 ? x : y, NULL);

  double sum = 0, product = 0;
  for (int k = 0; k < kBlock; k++) sum += x[k];
  for (int k = 0; k < kSide; k++) product += x[k] * y[k * kSide];
  measure("indexed_by_thread", kSize, 1, 1, x[0] * y[0]);
  measure("block_sums", kSize, 1, 1, sum);
  measure("tiled_matmul", kSide, kSide, kTile, product);
}
