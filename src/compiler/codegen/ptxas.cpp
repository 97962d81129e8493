// `ptxas -v` reports on each function like this, and adds the last line for a kernel:
//
//   ptxas info    : Function properties for NAME
//       8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
//   ptxas info    : Used 32 registers, used 1 barriers, 24 bytes cumulative stack size, 68 bytes
//   smem
#include "compiler/codegen/ptxas.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>

#include "abi/ptx_name.h"
#include "support/files.h"
#include "support/process.h"

namespace ferry::codegen {
namespace {

constexpr uint64_t kRegisterBytes = 4;

// 0 when the line does not mention it.
uint64_t numberBefore(llvm::StringRef line, llvm::StringRef unit) {
  size_t end = line.find(unit);
  uint64_t number = 0;
  if (end != llvm::StringRef::npos)
    llvm::to_integer(line.take_front(end).rsplit(' ').second, number);
  return number;
}

void readResources(llvm::StringRef line, abi::KernelInfo& kernel) {
  if (line.contains(" bytes stack frame")) {
    kernel.stack_bytes = numberBefore(line, " bytes stack frame");
    kernel.spills = llvm::divideCeil(numberBefore(line, " bytes spill stores"), kRegisterBytes);
  } else if (line.contains(": Used ")) {
    kernel.registers = numberBefore(line, " registers");
    kernel.shared_bytes = numberBefore(line, " bytes smem");
    kernel.stack_bytes =
        std::max(kernel.stack_bytes, numberBefore(line, " bytes cumulative stack"));
  }
}

void readReport(llvm::StringRef report, passes::Context& context) {
  llvm::StringMap<abi::KernelInfo*> kernels;
  for (abi::KernelInfo& kernel : context.kernels()) kernels[abi::ptxName(kernel.name)] = &kernel;
  abi::KernelInfo* current = nullptr;
  for (llvm::StringRef line : llvm::split(report, '\n')) {
    if (llvm::StringRef name = line.split("Function properties for ").second; !name.empty())
      current = kernels.lookup(name.trim());
    else if (current)
      readResources(line, *current);
  }
}

[[noreturn]] void reportFailure(llvm::StringRef report, passes::Context& context) {
  std::string problems;
  for (llvm::StringRef line : llvm::split(report, '\n'))
    if (line.starts_with("ptxas") && !line.starts_with("ptxas info")) problems += "\n" + line.str();
  auto named = std::ranges::find_if(context.kernels(), [&](const abi::KernelInfo& kernel) {
    return llvm::StringRef(problems).contains("'" + abi::ptxName(kernel.name) + "'");
  });
  failAt(named == context.kernels().end() ? SourceLocation() : passes::locationOf(*named),
         "ptxas cannot build for {}:{}", context.arch().name(), problems);
}

// Relocatable code would do for a part too, but its calls take up to five times the registers.
constexpr std::string_view kForPart = "--extensible-whole-program";

std::optional<std::string> assemble(std::string_view ptx, std::string_view flag,
                                    passes::Context& context) {
  const passes::Options& options = context.options();
  std::filesystem::path ptxas = options.cuda_dir / "bin" / "ptxas";
  if (options.cuda_dir.empty() || !std::filesystem::exists(ptxas)) return std::nullopt;

  TemporaryDirectory folder;
  std::string input = folder.path() / "image.ptx", output = folder.path() / "image.cubin";
  writeFile(input, ptx);
  std::vector<std::string> command = {ptxas, "-v", "--gpu-name", options.arch.processor,
                                      input, "-o", output};
  if (!flag.empty()) command.emplace_back(flag);
  ProcessResult result = runProcess(command, Capture::Both);
  if (llvm::StringRef(result.output).contains("is not defined for option 'gpu-name'")) {
    if (flag == kForPart) return std::nullopt;
    printDiagnostic("warning", {},
                    fmt::format("{} does not know {}, so the image holds only PTX, which the "
                                "driver compiles when the program starts",
                                ptxas.string(), options.arch.processor));
    return std::nullopt;
  }
  if (result.status != 0) reportFailure(result.output, context);
  readReport(result.output, context);
  return readFile(output);
}

}  // namespace

std::optional<std::string> runPtxas(std::string_view ptx, bool keep_lines,
                                    passes::Context& context) {
  return assemble(ptx, keep_lines ? "--generate-line-info" : "", context);
}

std::optional<std::string> runPtxasOnPart(std::string_view ptx, passes::Context& context) {
  if (!std::filesystem::exists(context.options().cuda_dir / "bin/nvlink")) return std::nullopt;
  return assemble(ptx, kForPart, context);
}

std::string runNvlink(const std::vector<std::string_view>& cubins, const passes::Context& context) {
  TemporaryDirectory folder;
  std::string output = folder.path() / "image.cubin";
  std::vector<std::string> command = {context.options().cuda_dir / "bin/nvlink", "--arch",
                                      context.arch().processor, "-o", output};
  for (auto [index, cubin] : llvm::enumerate(cubins))
    writeFile(command.emplace_back(folder.path() / fmt::format("{}.cubin", index)), cubin);
  ProcessResult result = runProcess(command, Capture::Both);
  if (result.status != 0)
    fail("nvlink cannot link for {}:\n{}", context.arch().name(), result.output);
  return readFile(output);
}

}  // namespace ferry::codegen
