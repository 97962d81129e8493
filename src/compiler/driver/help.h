#pragma once

#include <string_view>

namespace ferry::driver {

// {0} is the command's name and {1} the front end's.
inline constexpr std::string_view kHelp = R"(Usage: {0} [FLAGS] FILE...

Compiles and links OpenMP programs whose target regions run on GPUs or on the CPU.
Every flag of {1} works, -fopenmp is implied, and the OpenMP version is 5.1 by default.

Devices:
  --offload-arch=LIST     cpu, sm_80, sm_90, gfx90a, gfx942, gfx942:xnack+, ..., sim-nvidia,
                          sim-amd, sim (both), sim-radeon, or native: this machine's GPUs and cpu (default)
  -fopenmp-targets=LIST   the same by triple, alone or with -Xopenmp-target -march=GPU
  -fopenmp-force-usm      as if every file said `requires unified_shared_memory`
  --cuda-path=DIR         where ptxas and libdevice are
  --rocm-path=DIR         where AMD's device libraries are
  --target=TRIPLE         the host: aarch64-linux-gnu cross-compiles for Arm

Checking and tuning:
  -fsanitize=offload      find wrong maps and data races while the program runs
  -Rpass=ferry            say which shape each kernel got
  -Rpass-missed=ferry     say what stood in the way of a better one

Other:
  -v, -###                show the commands that are run, or only show them
  --version               show the versions of {1} and Ferry

FERRY_ADD_ARCH=LIST in the environment adds devices to those of every compile and link.
The offload flags of NVIDIA's compilers (-mp, -gpu) and of GCC (-foffload) work too.
A link needs none of these: objects record what they were compiled for.
See `man {0}`, and `{1} --help` for the other flags.
)";

}  // namespace ferry::driver
