// OpenMP kernels take host pointers, and find the device's copy in the mapping table.
#include "suite.h"

void* make_resident(void* host, size_t bytes) {
  char* first = host;
#pragma omp target enter data map(to : first[0 : bytes])
  return host;
}

void copy_back(void* host, const void* resident, size_t bytes) {
  char* first = host;
  (void)resident;
#pragma omp target update from(first[0 : bytes])
}

void release_resident(void* resident, size_t bytes) {
  char* first = resident;
#pragma omp target exit data map(delete : first[0 : bytes])
}
