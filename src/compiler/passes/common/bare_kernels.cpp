// Takes the calls of ompx.h, and the teams regions that the plug-in marked as bare. It leaves plain
// OpenMP, so that the checker and every device need know nothing of the extension:
//
//   teams { __ferry_bare_kernel(gx, 1, 1, 16, 8, 1); f(ompx_thread_id(1)); ompx_sync_block(); }
//   teams { parallel { f(omp_get_thread_num() / 16); barrier } }
//
// The region's own function becomes the parallel one, so each thread has its own copy of what was
// the team's. The functions that ask for an index are inlined into it, where the sizes are known.
// Anywhere else, a grid has one dimension.
#include "compiler/passes/common/bare_kernels.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include <array>

#include "abi/kernel_language.h"
#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/openmp/rewrites.h"

namespace ferry::passes {
namespace {

using namespace llvm::PatternMatch;
using Sizes = std::array<llvm::Value*, abi::kGridDimensions>;

constexpr llvm::StringRef kBarriers = "ompx_sync_block";

struct Query {
  llvm::StringLiteral name;
  llvm::StringLiteral routine;  // which gives it for one dimension
  bool of_block;
  bool is_index;
};

constexpr Query kQueries[] = {{"ompx_block_id", "omp_get_team_num", false, true},
                              {"ompx_grid_dim", "omp_get_num_teams", false, false},
                              {"ompx_thread_id", "omp_get_thread_num", true, true},
                              {"ompx_block_dim", "omp_get_num_threads", true, false}};

llvm::Value* ask(llvm::IRBuilder<>& builder, const Query& query) {
  llvm::CallInst* call = callRuntime(builder, query.routine, builder.getInt32Ty());
  call->setDoesNotThrow();
  return call;
}

// The first dimension runs fastest, as in a GPU's warps.
Sizes splitIndex(llvm::IRBuilder<>& builder, llvm::Value* rest, const Sizes& sizes) {
  Sizes index;
  index.fill(builder.getInt32(0));
  for (unsigned dimension = 0;; dimension++) {
    auto is_one = [](llvm::Value* size) { return match(size, m_One()); };
    if (llvm::all_of(llvm::drop_begin(sizes, dimension + 1), is_one)) {
      index[dimension] = rest;
      return index;
    }
    index[dimension] = builder.CreateURem(rest, sizes[dimension]);
    rest = builder.CreateUDiv(rest, sizes[dimension]);
  }
}

void answer(llvm::CallInst& call, const Sizes& answers) {
  llvm::IRBuilder<> builder(&call);
  llvm::Value* chosen = answers.back();
  for (unsigned dimension = answers.size() - 1; dimension-- > 0;) {
    llvm::Value* asked = builder.CreateICmpEQ(call.getArgOperand(0), builder.getInt32(dimension));
    if (match(asked, m_Zero())) continue;
    chosen = match(asked, m_One()) ? answers[dimension]
                                   : builder.CreateSelect(asked, answers[dimension], chosen);
  }
  replaceAndErase(call, chosen);
}

void inlineCallsOf(llvm::Function& region, const FunctionSet& wanted, const CallGraph& graph) {
  std::vector<llvm::CallBase*> calls = instructionsIn<llvm::CallBase>(region);
  while (!calls.empty()) {
    llvm::CallBase* call = calls.back();
    calls.pop_back();
    llvm::Function* callee = call->getCalledFunction();
    if (!wanted.contains(callee) || graph.isRecursive(*callee)) continue;
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(*call, info, /*MergeAttributes=*/true);
    llvm::append_range(calls, info.InlinedCallSites);
  }
}

// Returns whether the grid or the block may have a second dimension.
bool answerFromMark(llvm::CallInst& mark) {
  llvm::Function& region = *mark.getFunction();
  llvm::DominatorTree dominators(region);
  llvm::IRBuilder<> builder(&mark);
  bool several = false;
  for (const Query& query : kQueries) {
    Sizes sizes;
    for (auto [dimension, size] : llvm::enumerate(sizes)) {
      size = builder.CreateTrunc(mark.getArgOperand(query.of_block * sizes.size() + dimension),
                                 builder.getInt32Ty());
      several |= dimension > 0 && !match(size, m_One());
    }
    std::vector<llvm::CallInst*> calls = callsIn(region, query.name);
    std::erase_if(calls, [&](llvm::CallInst* call) { return !dominators.dominates(&mark, call); });
    if (calls.empty()) continue;
    if (query.is_index) sizes = splitIndex(builder, ask(builder, query), sizes);
    for (llvm::CallInst* call : calls) answer(*call, sizes);
  }
  mark.eraseFromParent();
  return several;
}

// For a GPU, Clang itself makes such a local a variable of the team's.
void shareTeamLocals(llvm::Function& function) {
  for (auto local : openmp::AllocatedLocal::in(function)) {
    auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(local.bytes());
    if (!bytes || !local.isInTeamMemory()) continue;
    auto* type =
        llvm::ArrayType::get(llvm::Type::getInt8Ty(function.getContext()), bytes->getZExtValue());
    auto* variable = new llvm::GlobalVariable(
        *function.getParent(), type, false, llvm::GlobalValue::InternalLinkage,
        llvm::Constant::getNullValue(type), local.variableName());
    variable->setSection(abi::kTeamSection);
    variable->setAlignment(local.alignment());
    local.replaceWith(*variable);
  }
}

// The teams get a new function, which only starts the old one on all their threads.
void startThreads(openmp::Teams teams, llvm::Function& kernel) {
  llvm::Function& threads = teams.region();
  llvm::Function& team = *copyOf(threads);
  for (llvm::BasicBlock& block : team) block.dropAllReferences();
  team.erase(team.begin(), team.end());
  team.takeName(&threads);
  threads.setName(kernel.getName() + ".bare");
  threads.replaceAllUsesWith(&team);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(team.getContext(), "entry", &team));
  if (llvm::DISubprogram* source = team.getSubprogram())
    builder.SetCurrentDebugLocation(
        llvm::DILocation::get(team.getContext(), source->getLine(), 0, source));
  llvm::SmallVector<llvm::Value*> captures(
      llvm::make_pointer_range(llvm::drop_begin(team.args(), 2)));
  openmp::emitParallel(builder, threads, captures);
  builder.CreateRetVoid();
  for (auto start : openmp::TargetRegion::in(*teams->getFunction())) openmp::startAllThreads(start);
}

// With -g, the region only calls the function that holds its code.
bool isBare(llvm::Function& region) {
  return llvm::any_of(instructionsIn<llvm::CallBase>(region), [](llvm::CallBase* call) {
    llvm::Function* callee = calleeOf(*call);
    return externalCallee(*call) == abi::kBareKernelMark ||
           (callee && !callsIn(*callee, abi::kBareKernelMark).empty());
  });
}

std::vector<llvm::Function*> functionsThatAsk(llvm::Module& module) {
  std::vector<llvm::Function*> functions;
  for (const Query& query : kQueries)
    for (llvm::CallInst* call : runtimeCalls(module, query.name))
      functions.push_back(call->getFunction());
  return functions;
}

// The wrappers of ompx.h have no lines.
SourceLocation usersLocation(llvm::Instruction& call, const FunctionSet& reached) {
  if (call.getFunction()->getSubprogram()) return locationOf(call);
  for (llvm::User* user : call.getFunction()->users())
    if (auto* outer = llvm::dyn_cast<llvm::CallBase>(user))
      if (reached.contains(outer->getFunction())) return locationOf(*outer);
  return {};
}

void expandKernels(llvm::Module& module, Context& context) {
  std::vector<llvm::Function*> asking = functionsThatAsk(module);
  // A barrier in the header's wrapper has no line of its own.
  for (llvm::StringRef prefix : {llvm::StringRef(abi::kBareKernelMark), kBarriers})
    for (llvm::CallInst* call : runtimeCallsStartingWith(module, prefix))
      asking.push_back(call->getFunction());
  CallGraph graph(module);
  FunctionSet to_inline = graph.callers(asking);
  std::vector<llvm::Function*> with_dimensions;
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    FunctionSet reached = graph.reachable({kernel}, {.pointers = false});
    std::optional<openmp::Teams> teams = openmp::teamsAmong(reached.getArrayRef());
    if (!teams || !isBare(teams->region())) continue;
    for (llvm::Function* function : reached) shareTeamLocals(*function);
    llvm::Function& region = teams->region();
    inlineCallsOf(region, to_inline, graph);
    if (answerFromMark(*callsIn(region, abi::kBareKernelMark).front()))
      with_dimensions.push_back(&region);
    startThreads(*teams, *kernel);
    kernel->addFnAttr(kBareAttribute);
  }

  FunctionSet reached = CallGraph(module).reachable(with_dimensions, {});
  for (const Query& query : kQueries)
    for (llvm::CallInst* call : runtimeCalls(module, query.name))
      if (reached.contains(call->getFunction()))
        return context.error(
            usersLocation(*call, reached),
            "a kernel whose grid has several dimensions reaches this query by recursion or through "
            "a pointer; ask in the kernel, and pass the answer down as an argument");
}

}  // namespace

void expandBareKernels(llvm::Module& module, Context& context) {
  if (module.getFunction(abi::kBareKernelMark)) {
    expandKernels(module, context);
    runLlvmPasses(module, context, "globaldce");
  }
  for (const Query& query : kQueries)
    for (llvm::CallInst* call : runtimeCalls(module, query.name)) {
      llvm::IRBuilder<> builder(call);
      llvm::Value* other = builder.getInt32(query.is_index ? 0 : 1);
      answer(*call, {ask(builder, query), other, other});
    }
  for (llvm::CallInst* call : runtimeCallsStartingWith(module, kBarriers)) {
    llvm::IRBuilder<> builder(call);
    SourceLocation where = locationOf(*call);
    llvm::Value* place = builder.CreateAddrSpaceCast(
        openmp::createPlace(builder, {where.file, "", where.line, where.column}),
        builder.getPtrTy());
    llvm::CallInst* barrier = openmp::emit(builder, Entry::Barrier, place, builder.getInt32(0));
    barrier->setConvergent();
    barrier->setDoesNotThrow();
    call->eraseFromParent();
  }
  const abi::Arch& arch = context.arch();
  for (llvm::CallInst* call : runtimeCalls(module, "__warpSize"))
    replaceAndErase(*call, llvm::ConstantInt::get(
                               call->getType(), arch.isGpu() ? arch.lanes() : abi::kCpuWarpLanes));
}

}  // namespace ferry::passes
