// The host's OpenMP library. Programs link Ferry ahead of it, so Ferry can stand in front of its
// entry points and then pass the call on.
#pragma once

namespace ferry::runtime::host_openmp {

// libomp's own definition of a symbol that Ferry also defines.
void* original(const char* name);

#define FERRY_ORIGINAL(function)                                         \
  ([] {                                                                  \
    static const auto address = reinterpret_cast<decltype(&(function))>( \
        ::ferry::runtime::host_openmp::original(#function));             \
    return address;                                                      \
  }())

bool inParallel();

}  // namespace ferry::runtime::host_openmp
