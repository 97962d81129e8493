// The kinds of machine that programs run on. Code for `cpu` and for the simulator is the host's.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace ferry::abi {

enum class Host { X86, Arm };

#ifdef __aarch64__
inline constexpr Host kThisHost = Host::Arm;
#else
inline constexpr Host kThisHost = Host::X86;
#endif

// As Debian's folders and cross tools name it: "aarch64-linux-gnu".
std::string_view nameOf(Host host);
// As Clang names it: "aarch64-unknown-linux-gnu".
std::string_view tripleOf(Host host);
// What every machine of the kind can run, as LLVM names it.
std::string_view baselineProcessor(Host host);
// Nothing for a processor or system that Ferry does not run on.
std::optional<Host> hostOfTriple(std::string_view triple);

// Where, among Ferry's resources, the libraries and bitcode for that host are.
std::filesystem::path librariesFor(Host host, const std::filesystem::path& resource_dir);

}  // namespace ferry::abi
