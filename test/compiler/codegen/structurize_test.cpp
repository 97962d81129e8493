#include "compiler/codegen/structurize.h"

#include <gmock/gmock.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Pass.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/passes/common/optimize.h"

namespace ferry::codegen {
namespace {

// `pick` returns its number unless `first` is true and `second` is false.
constexpr char kCode[] = R"(
target triple = "amdgcn-amd-amdhsa"
define i32 @pick(i1 %first, i1 %second, i64 %number, ptr %note) {
entry:
  br i1 %first, label %ask, label %narrow
ask:
  br i1 %second, label %yes, label %no
yes:
  store volatile i32 0, ptr %note
  br label %asked
no:
  store volatile i64 3, ptr %note
  br label %asked
asked:
  br i1 %second, label %narrow, label %done
narrow:
  %low = trunc i64 %number to i32
  br label %done
done:
  %result = phi i32 [ %low, %narrow ], [ 1, %asked ]
  ret i32 %result
})";

class Structurize : public testing::Test {
 protected:
  llvm::Function& pick() { return *module_->getFunction("pick"); }

  uint64_t resultWhenBothAreTrue() {
    pick().getArg(0)->replaceAllUsesWith(llvm::ConstantInt::getTrue(types_));
    pick().getArg(1)->replaceAllUsesWith(llvm::ConstantInt::getTrue(types_));
    pick().getArg(2)->replaceAllUsesWith(llvm::ConstantInt::get(pick().getArg(2)->getType(), 42));
    passes::runLlvmPasses(pick(), context_, "sccp,simplifycfg");
    auto* end = llvm::cast<llvm::ReturnInst>(pick().back().getTerminator());
    return llvm::cast<llvm::ConstantInt>(end->getReturnValue())->getZExtValue();
  }

  llvm::LLVMContext types_;
  llvm::SMDiagnostic problem_;
  std::unique_ptr<llvm::Module> module_ = llvm::parseAssemblyString(kCode, problem_, types_);
  passes::Context context_{{.arch = abi::parseArch("gfx942")}};
};

TEST_F(Structurize, KeepsTheValueOfEachPath) {
  structurize(pick());
  EXPECT_TRUE(
      llvm::any_of(pick(), [](auto& block) { return block.getName().starts_with("Flow"); }));
  EXPECT_EQ(resultWhenBothAreTrue(), 42U);
}

// Once this fails, compiler/codegen/structurize.cpp can go.
TEST_F(Structurize, LlvmStillLosesIt) {
  passes::runLlvmPasses(pick(), context_, "structurizecfg");
  EXPECT_EQ(resultWhenBothAreTrue(), 1U);
}

TEST_F(Structurize, TakesThePlaceOfLlvmsPassInTheCodeGenerator) {
  struct Listed : CodegenPasses {
    void add(llvm::Pass* pass) override {
      bool is_llvms = pass->getPassName() == "Structurize control flow";
      found += is_llvms;
      if (is_llvms) replaced += replaces(*pass);
      CodegenPasses::add(pass);
    }
    int found = 0, replaced = 0;
  } passes;
  llvm::SmallString<0> text;
  llvm::raw_svector_ostream stream(text);
  context_.machine().addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::Null);
  EXPECT_EQ(passes.found, 1);
  EXPECT_EQ(passes.replaced, 1);
}

}  // namespace
}  // namespace ferry::codegen
