#include "abi/kernel_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace ferry::abi {
namespace {

// Flang writes _QMmoduleFhostPname: upper-case tags before lower-case names.
std::string fortranName(std::string_view symbol) {
  if (symbol == "_QQmain") return "main";
  return std::string(symbol.substr(symbol.find_last_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") + 1));
}

std::string cxxName(const std::string& symbol) {
  std::unique_ptr<char, void (*)(void*)> text(
      __cxxabiv1::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return symbol;
  // Without the parameters, which can run to hundreds of letters.
  std::string name = text.get();
  size_t end = name.rfind(')');
  if (end == std::string::npos) return name;
  for (int depth = 1; depth > 0 && end > 0;) {
    end--;
    depth += (name[end] == ')') - (name[end] == '(');
  }
  return name.substr(0, end);
}

// "f<A<int>>(int)::g" becomes "f<...>(...)::g".
std::string withoutArguments(std::string_view name) {
  std::string kept;
  int depth = 0;
  for (char letter : name) {
    if ((letter == '>' || letter == ')') && depth > 0) {
      depth--;
      if (depth == 0) kept += "...";
    }
    if (depth == 0) kept += letter;
    if (letter == '<' || letter == '(') depth++;
  }
  return kept;
}

}  // namespace

std::string sourceName(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find(kLocalSuffix));
  if (symbol.starts_with("_Q")) return fortranName(symbol);
  return symbol.starts_with("_Z") ? cxxName(std::string(symbol)) : std::string(symbol);
}

// The symbol is __omp_offloading_DEVICE_FILE_FUNCTION_lLINE.
std::string_view enclosingSymbol(std::string_view kernel_name) {
  if (!kernel_name.starts_with(kKernelPrefix)) return kernel_name;
  std::string_view name = kernel_name.substr(kKernelPrefix.size());
  for (int field = 0; field < 2; field++) name.remove_prefix(name.find('_') + 1);
  return name.substr(0, name.rfind("_l"));
}

std::string enclosingFunction(std::string_view kernel_name) {
  std::string_view symbol = enclosingSymbol(kernel_name);
  return symbol == kernel_name ? std::string(symbol) : sourceName(symbol);
}

std::string kernelTitle(std::string_view kernel_name, std::string_view body_function) {
  constexpr size_t kWidest = 60;
  std::string name =
      body_function.empty() ? enclosingFunction(kernel_name) : std::string(body_function);
  if (name.size() > kWidest) name = withoutArguments(name);
  return name.size() > kWidest ? "..." + name.substr(name.size() - kWidest + 3) : name;
}

}  // namespace ferry::abi
