#include "compiler/codegen/machine_code.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/codegen/structurize.h"
#include "support/files.h"
#include "support/process.h"

namespace ferry::codegen {
namespace {

std::string compile(llvm::Module& module, passes::Context& context, llvm::CodeGenFileType type) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  CodegenPasses manager;
  manager.add(new llvm::TargetLibraryInfoWrapperPass(module.getTargetTriple()));
  if (context.machine().addPassesToEmitFile(manager, stream, nullptr, type))
    internalError("the code generator cannot write this kind of file");
  manager.run(module);
  context.throwErrors();
  return std::string(bytes);
}

}  // namespace

std::string compileToObject(llvm::Module& module, passes::Context& context) {
  return compile(module, context, llvm::CodeGenFileType::ObjectFile);
}

std::string compileToAssembly(llvm::Module& module, passes::Context& context) {
  return compile(module, context, llvm::CodeGenFileType::AssemblyFile);
}

std::string linkSharedObject(std::string_view object, const passes::Context& context,
                             const std::vector<std::string>& arguments) {
  TemporaryDirectory folder;
  std::string input = folder.path() / "image.o", output = folder.path() / "image.so";
  writeFile(input, object);
  std::vector<std::string> command = {context.options().llvm_bin_dir / "ld.lld", "-shared", "-o",
                                      output, input};
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (context.options().sanitize)
    command.push_back(context.options().hostResource("libferry-check.so"));
  ProcessResult result = runProcess(command, Capture::Both);
  if (result.status != 0)
    fail("cannot link the image for {}:\n{}", context.arch().name(), result.output);
  return readFile(output);
}

}  // namespace ferry::codegen
