#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compiler/driver/architectures.h"
#include "compiler/driver/clang/dependencies.h"
#include "compiler/driver/command_line.h"
#include "compiler/driver/link/inputs.h"
#include "compiler/driver/plan.h"
#include "support/error.h"
#include "support/files.h"
#include "toolchain/native_gpus.h"

namespace ferry::driver {
namespace {

using testing::ElementsAre;
using Words = std::vector<std::string>;

CommandLine parse(const Words& words) { return parseCommandLine(words, Language::C); }

TEST(CommandLine, KeepsOtherSanitizersForTheFrontEnd) {
  CommandLine line = parse({"-fsanitize=address,offload"});
  EXPECT_TRUE(line.sanitize);
  EXPECT_THAT(line.forwarded, ElementsAre("-gline-tables-only", "-fsanitize=address"));
  EXPECT_FALSE(parse({"-fsanitize=offload", "-fno-sanitize=all"}).sanitize);
}

TEST(CommandLine, LeavesValuesThatLookLikeItsFlags) {
  Words words = {"-o", "-fopenmp", "-Xlinker", "--help", "-Xarch_device", "-fsanitize=offload"};
  EXPECT_EQ(parse(words).forwarded, words);
}

TEST(CommandLine, MatchesRemarkPatternsAgainstFerry) {
  EXPECT_TRUE(parse({"-Rpass=.*"}).remarks);
  EXPECT_FALSE(parse({"-Rpass=inline"}).remarks);
  EXPECT_FALSE(parse({"-Rpass=ferry"}).missed_remarks);
  EXPECT_TRUE(parse({"-Rpass-missed=inline|ferry"}).missed_remarks);
}

TEST(CommandLine, TakesAnX86ProcessorToMeanCpu) {
  CommandLine line =
      parse({"-fopenmp-targets=x86_64-pc-linux-gnu", "-Xopenmp-target", "-march=znver3"});
  EXPECT_EQ(archList(line.archs), "cpu");
}

TEST(CommandLine, RemovesExcludedArchitectures) {
  EXPECT_EQ(archList(parse({"--offload-arch=sim,cpu", "--no-offload-arch=sim-amd"}).archs),
            "sim-nvidia,cpu");
}

TEST(CommandLine, TakesNvidiasFlags) {
  CommandLine line = parse({"-mp=gpu", "-gpu=cc80,cc90,cuda12.4,mem:unified", "-Minfo=mp"});
  EXPECT_EQ(archList(line.archs), "sm_80,sm_90");
  EXPECT_THAT(line.forwarded, ElementsAre("-fopenmp-force-usm", "-Rpass=ferry"));
  EXPECT_THROW(parse({"-gpu=autocompare"}), Error);
  EXPECT_THROW(parse({"-stdpar=gpu"}), Error);
}

TEST(CommandLine, TakesGccsFlags) {
  CommandLine line = parse({"-foffload=nvptx-none,amdgcn-amdhsa", "-foffload-options=-lm",
                            "-foffload-options=amdgcn-amdhsa=-O3 -march=gfx90a",
                            "-foffload=nvptx-none=-misa=sm_53"});
  EXPECT_EQ(archList(line.archs), "gfx90a,sm_70");
  EXPECT_THAT(line.forwarded, ElementsAre());
  EXPECT_THROW(parse({"-foffload=intelmic"}), Error);
}

TEST(Architectures, CompilesOnceForThoseThatShareIr) {
  CommandLine line = parse({"--offload-arch=sim,sm_90,gfx942:xnack+,gfx90a"});
  EXPECT_EQ(archList(frontEndArchs(line.archs)), "sm_90,gfx942,gfx90a");
}

TEST(NativeGpus, ReadsTheKernelsListOfAmdProcessors) {
  TemporaryDirectory root;
  EXPECT_TRUE(nativeGpus(root.path()).empty());
  int index = 0;
  for (const char* version : {"0", "90010", "90010"}) {
    auto node = root.path() / "sys/class/kfd/kfd/topology/nodes" / std::to_string(index++);
    create_directories(node);
    writeFile(node / "properties", std::string("simd_count 4\ngfx_target_version ") + version);
  }
  EXPECT_EQ(archList(nativeGpus(root.path())), "gfx90a");
}

TEST(Plan, ReadsBackAnyWord) {
  Job job{{"/bin/clang", "", "two words", "a\"b\\c$d", "line\nbreak"}};
  Plan plan = parsePlan("clang version 22\nclang: warning: odd\n" + job.text(true) + "\n");
  ASSERT_EQ(plan.jobs.size(), 1);
  EXPECT_EQ(plan.jobs[0].words, job.words);
  EXPECT_EQ(plan.banner, "clang version 22\n");
  EXPECT_EQ(plan.diagnostics, "clang: warning: odd\n");
}

TEST(Dependencies, AddsEachNewHeaderOnce) {
  Words devices = {"a.o: a.c \\\n  x\\ y.h gpu.h\n", "a.o: a.c gpu.h\n"};
  EXPECT_EQ(mergeDependencies("a.o: a.c x\\ y.h\nx\\ y.h:\n", devices, true),
            "a.o: a.c x\\ y.h \\\n  gpu.h\nx\\ y.h:\ngpu.h:\n");
}

TEST(LinkInputs, FollowsLinkerScriptsButNotTheOutput) {
  TemporaryDirectory folder;
  auto script = folder.path() / "libscript.so", output = folder.path() / "old.a";
  writeFile(script, "/* INPUT(no) */ GROUP ( AS_NEEDED ( /proc/self/exe ) -lscript )");
  writeFile(output, "!<arch>\ntruncated");
  Job link{{"ld", "-o", output, "-L", folder.path(), "-lscript"}};
  EXPECT_THAT(scanLinkInputs(link).shared_libraries, ElementsAre("/proc/self/exe"));
}

}  // namespace
}  // namespace ferry::driver
