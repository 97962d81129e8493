#pragma once

#include <string>
#include <string_view>

namespace ferry::abi {

inline constexpr std::string_view kKernelPrefix = "__omp_offloading_";

// Device code reaches a `link` variable, and under unified memory any variable, through a pointer
// whose name has this suffix.
inline constexpr std::string_view kPointerSuffix = "_decl_tgt_ref_ptr";

// A static variable is told from those of other files by this and a number, after its name.
inline constexpr std::string_view kLocalSuffix = "__of_file_";

// A function or variable as its source spells it, without parameters.
std::string sourceName(std::string_view symbol);

// The function that holds a target region, as its source spells it, from the kernel's symbol.
std::string enclosingFunction(std::string_view kernel_name);
std::string_view enclosingSymbol(std::string_view kernel_name);

// What a table calls a kernel: KernelInfo::body_function or else that function, cut to fit a
// column.
std::string kernelTitle(std::string_view kernel_name, std::string_view body_function);

}  // namespace ferry::abi
