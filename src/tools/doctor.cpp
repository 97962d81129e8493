// `ferry doctor`: checks what Ferry depends on by using it.
#include <functional>

#include "runtime/backends/backends.h"
#include "support/error.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"
#include "toolchain/toolchain.h"
#include "tools/commands.h"

namespace ferry::tools {
namespace fs = std::filesystem;
namespace {

struct Language {
  std::string_view title, compiler, front_end, file;
  std::string_view program;  // exits with 0 when its region ran on a device
  std::string_view packages;
};

constexpr std::string_view kCProgram = R"(#include <omp.h>
#ifdef __cplusplus
#include <cstdlib>
#endif
int main(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  return on_host;
}
)";

constexpr std::string_view kFortranProgram = R"(use omp_lib
logical :: on_host = .true.
!$omp target map(from: on_host)
on_host = omp_is_initial_device()
!$omp end target
if (on_host) error stop
end
)";

constexpr Language kLanguages[] = {
    {"C compiler", "ferry-cc", "clang", "trial.c", kCProgram, "libomp-22-dev and libc6-dev"},
    {"C++ compiler", "ferry-c++", "clang++", "trial.cpp", kCProgram, "libstdc++-12-dev"},
    {"Fortran compiler", "ferry-fc", "flang", "trial.f90", kFortranProgram, "libflang-22-dev"},
};

enum class Need { Always, ForSomeDevices };

class Report {
 public:
  // `check` returns what it found, or throws the cause and the way out.
  void add(std::string_view title, Need need, const std::function<std::string()>& check) {
    try {
      print("ok", title, check());
    } catch (const Error& error) {
      print(need == Need::Always ? "missing" : "absent", title, error.what());
      healthy_ &= need != Need::Always;
    }
  }

  bool healthy() const { return healthy_; }

 private:
  static void print(std::string_view verdict, std::string_view title, std::string_view detail) {
    fmt::print("{:<8} {:<21} {}\n", verdict, title, detail);
  }

  bool healthy_ = true;
};

std::string firstComplaint(const ProcessResult& result) {
  std::vector<std::string> lines = split(result.output, '\n');
  for (const std::string& line : lines)
    if (line.find("error") != std::string::npos) return line;
  return lines.empty() ? fmt::format("status {}", result.status) : lines.front();
}

std::string checkInstallation(const driver::Toolchain& toolchain) {
  for (const char* file : {"libferry.so", "libferry-clang-plugin.so", "devicert-nvptx.bc",
                           "devicert-amdgcn.bc", "devicert-radeon.bc", "linker/ld"})
    if (!exists(toolchain.resource_dir / file))
      fail("there is no '{}'; install Ferry again", (toolchain.resource_dir / file).string());
  return toolchain.resource_dir;
}

std::string tryCompiler(const Language& language, const driver::Toolchain& toolchain) {
  fs::path front_end = toolchain.program(language.front_end);
  TemporaryDirectory folder;
  std::string source = folder.path() / language.file, program = folder.path() / "trial";
  writeFile(source, language.program);
  std::string compiler = fs::canonical("/proc/self/exe").replace_filename(language.compiler);
  ProcessResult built =
      runProcess(std::vector<std::string>{compiler, "--offload-arch=cpu", source, "-o", program},
                 Capture::Both);
  if (built.status != 0)
    fail("a trial build failed ({}); it needs the packages {}", firstComplaint(built),
         language.packages);
  ProcessResult ran =
      runProcess(std::vector<std::string>{"env", "FERRY_DEVICES=cpu", program}, Capture::Both);
  if (ran.status != 0)
    fail("a trial program did not offload ({}); check the OMP_* variables and LD_LIBRARY_PATH",
         firstComplaint(ran));
  return front_end.string() + ": built and ran a kernel";
}

std::string checkCuda(const driver::Toolchain& toolchain) {
  if (toolchain.cuda_dir.empty())
    fail(
        "NVIDIA images will be PTX alone, and cannot call math functions; install the CUDA "
        "toolkit, "
        "or set CUDA_HOME");
  return toolchain.cuda_dir;
}

std::string checkRocm(const driver::Toolchain& toolchain) {
  if (toolchain.rocm_bitcode_dir.empty())
    fail("AMD kernels cannot call math functions; install rocm-device-libs, or set ROCM_PATH");
  return toolchain.rocm_bitcode_dir;
}

std::string checkBackend(const backends::Backend& backend) {
  hal::Discovery found = backend.discover({});
  if (found.devices.empty()) throw Error(found.why_none);
  return fmt::format("{} x {}", found.devices.size(), found.devices.front()->info().name);
}

}  // namespace

int runDoctor() {
  driver::Toolchain toolchain = driver::findToolchain();
  Report report;
  report.add("Ferry", Need::Always, [&] { return checkInstallation(toolchain); });
  report.add("host linker", Need::Always,
             [&] { return toolchain.linker("ld", abi::kThisHost).string(); });
  report.add("device linker", Need::Always, [&] { return toolchain.program("ld.lld").string(); });
  for (const Language& language : kLanguages)
    report.add(language.title, Need::Always, [&] { return tryCompiler(language, toolchain); });
  report.add("CUDA toolkit", Need::ForSomeDevices, [&] { return checkCuda(toolchain); });
  report.add("AMD device libraries", Need::ForSomeDevices, [&] { return checkRocm(toolchain); });
  for (const backends::Backend& backend : backends::all())
    report.add(fmt::format("{} devices", backend.name), Need::ForSomeDevices,
               [&] { return checkBackend(backend); });
  fmt::print("\n{}\n", report.healthy()
                           ? "Ferry works here. What is absent matters only for that vendor's GPUs."
                           : "Mend what is missing, then run `ferry doctor` again.");
  return report.healthy() ? 0 : 1;
}

}  // namespace ferry::tools
