#include "compiler/codegen/library_code.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "abi/kernel_name.h"
#include "compiler/codegen/callable_functions.h"
#include "compiler/codegen/shared_variables.h"
#include "compiler/passes/common/host_symbols.h"
#include "compiler/passes/common/offload_info.h"
#include "compiler/passes/fortran/type_descriptions.h"

namespace ferry::codegen {
namespace {

constexpr llvm::StringLiteral kOffloadInfo = "omp_offload.info";

std::string bitcodeOf(const llvm::Module& module) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  return bytes;
}

// Kernels stay behind, and so does whatever a user can define for itself.
bool isOffered(const llvm::GlobalValue& symbol) {
  if (symbol.isDeclarationForLinker() || symbol.hasLocalLinkage() || isBookkeeping(symbol))
    return false;
  return !symbol.isDiscardableIfUnused() || holdsState(symbol);
}

// The lender's image initialises its variables, so the lent code leaves their values out.
Symbols lentSymbols(llvm::Module& library) {
  std::vector<llvm::GlobalValue*> offered;
  for (llvm::GlobalValue& symbol : library.global_values())
    if (isOffered(symbol)) offered.push_back(&symbol);
  for (const std::string& holder : passes::indirectFunctionHolders(library))
    offered.push_back(library.getNamedValue(holder));
  return reachableFrom(offered, holdsState);
}

void dropUnusedDeclarations(llvm::Module& module) {
  for (llvm::GlobalObject& symbol : llvm::make_early_inc_range(module.global_objects())) {
    symbol.removeDeadConstantUsers();
    if (symbol.isDeclaration() && symbol.use_empty()) symbol.eraseFromParent();
  }
}

std::unique_ptr<llvm::Module> extract(llvm::Module& library, const Symbols& lent) {
  llvm::ValueToValueMapTy copies;
  std::unique_ptr<llvm::Module> code =
      llvm::CloneModule(library, copies, [&](const llvm::GlobalValue* symbol) {
        return lent.contains(const_cast<llvm::GlobalValue*>(symbol)) && !holdsState(*symbol);
      });
  for (llvm::GlobalValue* symbol : lent) {
    if (!holdsState(*symbol)) continue;
    auto& variable = llvm::cast<llvm::GlobalVariable>(*copies[symbol]);
    variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
    variable.addAttribute(kLentAs, symbol->getName());
    if (symbol->hasLocalLinkage()) variable.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  for (llvm::GlobalObject& symbol : code->global_objects()) symbol.setComdat(nullptr);
  dropUnusedDeclarations(*code);
  if (llvm::NamedMDNode* info = code->getNamedMetadata(kOffloadInfo)) info->eraseFromParent();
  for (const std::string& holder : passes::indirectFunctionHolders(library))
    passes::listIndirectFunction(*code, holder);
  return code;
}

class Borrower {
 public:
  Borrower(llvm::Module& module, std::span<const Lender> lenders, passes::Context& context)
      : module_(module), context_(context) {
    llvm::StringSet<> public_anywhere = passes::hostSymbols(context.options());
    for (const Lender& lender : lenders) {
      llvm::StringSet<> public_here = passes::hostSymbols({.shared_libraries = {lender.file}});
      std::unique_ptr<llvm::Module> code = open(lender);
      for (const llvm::GlobalValue& symbol : code->global_values()) {
        llvm::StringRef name = symbol.getName();
        // What the host cannot see is `nohost`, or else is hidden and must not stand in for
        // another.
        if (!isOffered(symbol) || (!public_here.contains(name) && public_anywhere.contains(name)))
          continue;
        const llvm::GlobalValue* own = module.getNamedValue(name);
        if (!own || own->hasLocalLinkage() || own->isDeclarationForLinker())
          providers_.try_emplace(name, &lender);
        else if (holdsState(symbol))
          defined_twice.insert(name);
      }
      for (const std::string& holder : passes::indirectFunctionHolders(*code))
        indirect_functions_.emplace_back(holder, &lender);
      for (const std::string& holder : passes::descriptionHolders(*code))
        descriptions_.emplace_back(holder, &lender);
      if (lender.serves && code->getNamedValue(callableOf(lender)))
        with_callable_.push_back(&lender);
    }
  }

  // Borrowed code may lack something in its turn.
  void borrowAll() {
    while (const Lender* lender = nextLender()) {
      std::unique_ptr<llvm::Module> code = open(*lender);
      keepApart(*code, *lender);
      bool failed =
          llvm::Linker::linkModules(module_, std::move(code), llvm::Linker::LinkOnlyNeeded);
      context_.throwErrors();
      if (failed) fail("cannot link the device code in '{}'", lender->file.string());
      used.insert(lender->fingerprint);
    }
  }

  llvm::StringSet<> defined_twice;
  std::set<uint64_t> used;

 private:
  using Holders = std::vector<std::pair<std::string, const Lender*>>;

  std::unique_ptr<llvm::Module> open(const Lender& lender) const {
    auto code =
        llvm::getLazyBitcodeModule({lender.bitcode, lender.file.native()}, module_.getContext());
    if (!code)
      fail("the device code in '{}' is corrupt ({}); link it again", lender.file.string(),
           llvm::toString(code.takeError()));
    if (llvm::GlobalValue* callable = (*code)->getNamedValue(kCallable))
      callable->setName(callableOf(lender));
    return std::move(*code);
  }

  static std::string callableOf(const Lender& lender) {
    return fmt::format("{}.{:x}", kCallable.str(), lender.fingerprint);
  }

  void want(Holders& holders) {
    for (const auto& [holder, lender] : std::exchange(holders, {})) {
      if (!lender->serves || module_.getNamedValue(holder)) continue;
      providers_[holder] = lender;
      declare(holder);
      passes::listIndirectFunction(module_, holder);
    }
  }

  // A pointer from the host may name any indirect function, and one from another binary's kernel
  // any whose address that takes.
  void wantTargetsOfPointers() {
    want(indirect_functions_);
    for (const Lender* lender : std::exchange(with_callable_, {})) {
      providers_[callableOf(*lender)] = lender;
      declare(callableOf(*lender));
    }
  }

  // Null once nothing that a kernel can reach is to be had.
  const Lender* nextLender() {
    Symbols live = neededSymbols(module_);
    if (llvm::any_of(live, callsThroughPointer)) wantTargetsOfPointers();
    // A polymorphic value may have any type.
    if (llvm::any_of(live, passes::asksForDescription)) want(descriptions_);
    live = neededSymbols(module_);
    const Lender* next = nullptr;
    for (llvm::GlobalValue* symbol : live) {
      const Lender* lender = providers_.lookup(symbol->getName());
      if (!lender || !symbol->isDeclarationForLinker()) continue;
      if (!lender->serves) refuse(*lender, *symbol);
      if (auto* function = llvm::dyn_cast<llvm::Function>(symbol)) function->deleteBody();
      // Fortran's procedures name a `link` variable, and mean its pointer.
      if (std::string pointer = (symbol->getName() + abi::kPointerSuffix).str();
          providers_.contains(pointer))
        declare(pointer);
      if (!next) next = lender;
    }
    return next;
  }

  llvm::GlobalValue* declare(llvm::StringRef pointer) {
    return module_.getOrInsertGlobal(pointer, llvm::PointerType::getUnqual(module_.getContext()));
  }

  [[noreturn]] void refuse(const Lender& lender, const llvm::GlobalValue& symbol) const {
    fail(
        "device code uses '{0}' of '{1}', which has no device code for {2}: it was built for {3}. "
        "Build that library for {2} too, or link with an --offload-arch that it has",
        llvm::demangle(symbol.getName()), lender.file.string(), context_.arch().name(),
        lender.archs);
  }

  // A library's code uses its own functions and variables, as its kernels do, even where another
  // binary has one of that name. Weak functions and constants are meant to be merged.
  void keepApart(llvm::Module& code, const Lender& lender) const {
    std::string fingerprint = fmt::format("{:x}", lender.fingerprint);
    for (llvm::GlobalValue& symbol : code.global_values()) {
      auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&symbol);
      bool is_lent = variable && variable->hasAttribute(kLentAs);
      if (is_lent) variable->addAttribute(kLentBy, fingerprint);
      if (!symbol.isDeclarationForLinker() && !symbol.hasLocalLinkage() &&
          (is_lent || !symbol.isWeakForLinker()) && providers_.lookup(symbol.getName()) != &lender)
        symbol.setName(symbol.getName() + "." + fingerprint);
    }
    if (llvm::NamedMDNode* info = code.getNamedMetadata(kOffloadInfo)) info->eraseFromParent();
  }

  llvm::Module& module_;
  passes::Context& context_;
  llvm::StringMap<const Lender*> providers_;  // of what the module does not define
  Holders indirect_functions_, descriptions_;
  std::vector<const Lender*> with_callable_;
};

}  // namespace

void nameLocalVariables(llvm::Module& input, size_t index) {
  for (llvm::GlobalVariable& variable : input.globals())
    if (variable.hasLocalLinkage() && holdsState(variable))
      variable.setName(fmt::format("{}.{}", variable.getName().str(), index));
}

void lendCode(llvm::Module& library, const abi::Arch& arch, LinkedImage& linked) {
  if (arch.isGpu()) offerCallable(library, lentSymbols(library));
  Symbols lent = lentSymbols(library);
  std::unique_ptr<llvm::Module> code = extract(library, lent);
  // Code that has only moved to other lines is the same code.
  std::unique_ptr<llvm::Module> bare = llvm::CloneModule(*code);
  llvm::StripDebugInfo(*bare);
  linked.fingerprint = llvm::xxh3_64bits(bitcodeOf(*bare));
  if (arch.isGpu()) {
    // One GPU may run the library's image for sm_90 beside the program's for sm_80.
    for (llvm::Function& function : *bare) function.setAttributes({});
    uint64_t origin = llvm::xxh3_64bits(bitcodeOf(*bare));
    markOrigin(library, origin);
    markOrigin(*code, origin);
  }
  linked.lent_code = bitcodeOf(*code);
  for (llvm::GlobalValue* symbol : lent)
    if (holdsState(*symbol)) exportVariable(llvm::cast<llvm::GlobalVariable>(*symbol));
}

llvm::StringSet<> borrowCode(llvm::Module& module, std::span<const Lender> lenders,
                             passes::Context& context, LinkedImage& linked) {
  if (lenders.empty()) return {};
  Borrower borrower(module, lenders, context);
  borrower.borrowAll();
  linked.lenders = std::move(borrower.used);
  return std::move(borrower.defined_twice);
}

}  // namespace ferry::codegen
