// Takes kernels as the front ends wrote them, changes no code, and notes two things that only the
// tools need.
//
// In RAJA or Kokkos every region stands on one line of a header. What its user knows it by is the
// lambda or functor among the arguments of its template:
//
//   forall<Policy>(range, [=](int i) { ... });
//
// And the profiler should advise `collapse` only for a loop that holds another.
#include "compiler/passes/common/describe_kernels.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <set>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/source_files.h"
#include "compiler/passes/openmp/loops.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// "main::$_0" for the call operator of a lambda in main; empty for any other kind of function.
std::string classOfCallOperator(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  if (!source || !source->getName().starts_with("operator()")) return {};
  std::string symbol = function.getName().split('.').first.str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str())) return {};
  std::unique_ptr<char, void (*)(void*)> name(
      demangler.getFunctionDeclContextName(nullptr, nullptr), std::free);
  return name ? name.get() : "";
}

// The function that holds the lambda, without its parameters; nothing for a functor.
std::optional<std::string> holderOfLambda(llvm::StringRef closure) {
  auto [holder, name] = closure.rsplit("::'lambda");
  if (name.empty()) std::tie(holder, name) = closure.rsplit("::$_");
  if (name.empty()) return std::nullopt;
  holder.consume_back(" const");
  size_t end = holder.size();
  for (int depth = 0; end > 0 && (depth > 0 || (end == holder.size() && holder.back() == ')'));
       end--)
    depth += (holder[end - 1] == ')') - (holder[end - 1] == '(');
  return holder.take_front(end).str();
}

// A library passes functors and lambdas of its own too, but not from the file being compiled.
void findBody(abi::KernelInfo& kernel, const FunctionSet& reached) {
  std::string function = llvm::demangle(abi::enclosingSymbol(kernel.name));
  size_t arguments = function.find('<');
  if (arguments == std::string::npos) return;
  int best = -1;
  for (const llvm::Function* callee : reached) {
    std::string type = classOfCallOperator(*callee);
    if (type.empty() || function.find(type, arguments) == std::string::npos) continue;
    const llvm::DISubprogram& source = *callee->getSubprogram();
    std::optional<std::string> holder = holderOfLambda(type);
    int rank = 2 * (fileOf(source) == source.getUnit()->getFilename()) + holder.has_value();
    if (rank <= best) continue;
    best = rank;
    kernel.body_function = holder ? "lambda in " + *holder : type;
    kernel.body_file = fileOf(source);
    kernel.body_line = source.getLine();
  }
}

bool hasCycle(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return !back_edges.empty();
}

// The loops that Clang writes for one directive all start on its line. Flang writes none.
bool hasInnerLoop(const FunctionSet& reached) {
  std::set<unsigned> lines;
  for (llvm::Function* function : reached) {
    if (!openmp::isOutlined(*function)) continue;
    for (auto loop : openmp::CallbackLoop::in(*function))
      if (hasCycle(loop.body())) return true;
    if (openmp::WorksharingLoop::in(*function).empty()) continue;
    for (llvm::BasicBlock& block : *function) {
      llvm::MDNode* loop = block.getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
      if (!loop || loop->getNumOperands() < 2) continue;
      if (auto* start = llvm::dyn_cast<llvm::DILocation>(loop->getOperand(1)))
        lines.insert(start->getLine());
    }
  }
  return lines.size() > 1;
}

}  // namespace

void describeKernels(llvm::Module& module, Context& context) {
  CallGraph graph(module);
  for (abi::KernelInfo& kernel : context.kernels()) {
    FunctionSet reached = graph.reachable({module.getFunction(kernel.name)}, {.pointers = false});
    findBody(kernel, reached);
    kernel.has_inner_loop = hasInnerLoop(reached);
  }
}

}  // namespace ferry::passes
