// How code that Flang compiles calls procedures that gfortran compiled. The two agree on plain
// arguments, but not on the symbols of module procedures, nor on array descriptors.
#pragma once

#include <cstddef>
#include <string_view>

namespace ferry::abi {

// The driver declares such a procedure under the name
//
//   gfortran$MASK$MODULE$PROCEDURE$
//
// and ferry-flang calls the real one. Bit n of the decimal MASK says that argument n is a
// descriptor. MODULE is empty for an external procedure.
inline constexpr std::string_view kGfortranPrefix = "gfortran$";

// Takes Flang's descriptor, or null, and room for gfortran's, and returns gfortran's, or null.
inline constexpr char kToGfortranDescriptor[] = "__ferry_gfortran_descriptor";
inline constexpr size_t kGfortranDescriptorBytes = 400;

}  // namespace ferry::abi
