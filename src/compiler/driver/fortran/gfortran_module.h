#pragma once

#include <filesystem>
#include <string>

namespace ferry::driver {

// The module that holds the declarations, and that the one which programs use takes them from.
inline constexpr char kInnerModuleSuffix[] = "_of_gfortran";

// Fortran source that declares what one of gfortran's module files does, so that Flang checks calls
// as gfortran would, and they reach the library that gfortran built (see abi/gfortran.h).
//
// It covers what MPI's modules have: constants, plain variables, interoperable types, and generic,
// external, module and abstract procedures. Anything else is left out, so that using it is an
// error.
std::string translateGfortranModule(const std::filesystem::path& file);

}  // namespace ferry::driver
