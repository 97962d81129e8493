#include "compiler/passes/checker/accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <llvm/IR/DebugInfo.h>
#include "abi/kernel_name.h"
#include "abi/variable_names.h"
#include "compiler/passes/fortran/array_sums.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes::checker {
namespace {

using abi::check::Site;

// The one value that is ever stored in a local which nothing else can reach.
const llvm::Value* onlyValueOf(const llvm::Value& local) {
  const llvm::Value* stored = nullptr;
  for (const llvm::User* user : local.users()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
    if (store && !stored && store->getValueOperand() != &local)
      stored = store->getValueOperand();
    else if (!llvm::isa<llvm::LoadInst, llvm::LifetimeIntrinsic>(user))
      return nullptr;
  }
  return stored;
}

const llvm::Value* objectOf(const llvm::Value* pointer) {
  constexpr int kMostSteps = 4;
  for (int step = 0;; step++) {
    pointer = llvm::getUnderlyingObject(pointer, 0);
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(pointer);
    bool from_local = load && llvm::isa<llvm::AllocaInst>(load->getPointerOperand());
    const llvm::Value* stored = from_local ? onlyValueOf(*load->getPointerOperand()) : nullptr;
    if (!stored || !stored->getType()->isPointerTy() || step == kMostSteps) return pointer;
    pointer = stored;
  }
}

// Assigning to a bit-field reads its neighbours, which need have no value.
bool onlyMergesBits(const llvm::LoadInst& load) {
  using namespace llvm::PatternMatch;
  if (!load.hasOneUse() || !match(load.user_back(), m_And(m_Value(), m_ConstantInt())))
    return false;
  return llvm::all_of(load.user_back()->users(), [&](const llvm::User* merge) {
    return match(merge, m_Or(m_Value(), m_Value())) &&
           llvm::any_of(merge->users(), [&](auto* user) {
             return match(user, m_Store(m_Specific(merge), m_Specific(load.getPointerOperand())));
           });
  });
}

// The host works out a kernel's trip count as a hint, even from values that only the device has.
bool onlyFeedsLoopBound(const llvm::Value& value) {
  if (!value.hasOneUse()) return false;
  const llvm::User* user = value.user_back();
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
    return store->getPointerOperand()->getName().starts_with(".capture_expr.");
  return llvm::isa<llvm::BinaryOperator, llvm::CastInst>(user) && onlyFeedsLoopBound(*user);
}

class Finder {
 public:
  Finder(llvm::Function& function, llvm::function_ref<bool(const llvm::Value&)> matters)
      : layout_(function.getDataLayout()),
        outlined_by_flang_(openmp::isOutlinedByFlang(function)),
        on_host_(!function.getParent()->getModuleFlag("openmp-device")),
        matters_(matters) {}

  void visit(llvm::Instruction& instruction) {
    if (!instruction.getDebugLoc() || instruction.getDebugLoc().getLine() == 0) return;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      if (!onlyMergesBits(*load) && !(on_host_ && onlyFeedsLoopBound(*load)))
        addScalar(*load, load->getType(), 0);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      addScalar(*store, store->getValueOperand()->getType(), Site::kWrites);
    } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
      addScalar(*update, update->getType(), 0);
      addScalar(*update, update->getType(), Site::kWrites);
    } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      addScalar(*exchange, exchange->getNewValOperand()->getType(), 0);
      addScalar(*exchange, exchange->getNewValOperand()->getType(), Site::kWrites);
    } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
        add({copy, copy->getRawSource(), copy->getLength(), Site::kBulk, false});
      add({block, block->getRawDest(), block->getLength(), Site::kBulk | Site::kWrites, false});
    } else if (externalCallee(instruction).starts_with(kArrayAdd)) {
      addToArray(llvm::cast<llvm::CallInst>(instruction));
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      for (unsigned index = 0; index < call->arg_size(); index++)
        if (llvm::Type* type = call->getParamByValType(index))
          add({call, call->getArgOperand(index), sizeOf(type), Site::kBulk, false});
    }
  }

  std::vector<Access> found;

 private:
  llvm::ConstantInt* sizeOf(llvm::Type* type) const {
    return llvm::ConstantInt::get(type->getContext(),
                                  llvm::APInt(64, layout_.getTypeStoreSize(type)));
  }

  template <typename Instruction>
  void addScalar(Instruction& instruction, llvm::Type* type, uint32_t flags) {
    llvm::ConstantInt* bytes = sizeOf(type);
    if (instruction.isAtomic()) flags |= Site::kAtomic;
    add({&instruction, instruction.getPointerOperand(), bytes, flags,
         instruction.getAlign().value() >= bytes->getZExtValue()});
  }

  // The device runtime updates the element, then or later.
  void addToArray(llvm::CallInst& call) {
    auto* bytes = llvm::cast<llvm::ConstantInt>(call.getArgOperand(kAddedElementBytes));
    llvm::Type* element = llvm::IntegerType::get(call.getContext(), 8 * bytes->getZExtValue());
    for (uint32_t flags : {Site::kAtomic, Site::kAtomic | Site::kWrites})
      add({&call, call.getArgOperand(kAddedElement), sizeOf(element), flags, true});
  }

  void add(const Access& access) {
    const llvm::Value* object = objectOf(access.pointer);
    if (llvm::isa<llvm::AllocaInst, llvm::GlobalValue>(object)) {
      if (matters_(*object)) found.push_back(access);
      return;
    }
    // The parameters of an outlined region that are the OpenMP runtime's own.
    bool runtimes = llvm::isa<llvm::Argument>(object) &&
                    (outlined_by_flang_ || object->getName().starts_with("."));
    if (!runtimes) found.push_back(access);
  }

  const llvm::DataLayout& layout_;
  bool outlined_by_flang_;
  bool on_host_;
  llvm::function_ref<bool(const llvm::Value&)> matters_;
};

// Clang numbers a name that is taken, and marks the homes of parameters.
llvm::StringRef plainName(llvm::StringRef name) { return name.split('.').first; }

std::string nameOfLocal(const llvm::Value& local) {
  for (const llvm::DbgVariableRecord* record :
       llvm::findDVRDeclares(const_cast<llvm::Value*>(&local)))
    if (!record->getVariable()->isArtificial()) return record->getVariable()->getName().str();
  llvm::StringRef name = local.getName();
  bool made_up = name.contains(".tmp") || name.starts_with("__") || name.starts_with("retval") ||
                 name.starts_with("coerce") || name.starts_with("agg.") ||
                 name.starts_with("omp.") || name.starts_with("structArg");
  return made_up ? "" : plainName(name).str();
}

// Clang keeps the address of what a reference or a private copy stands for in a `tmp`.
const llvm::Value* standsFor(const llvm::Value& local) {
  if (plainName(local.getName()).ltrim('_').rtrim("0123456789") != "tmp") return nullptr;
  const llvm::Value* stored = onlyValueOf(local);
  return stored && llvm::isa<llvm::LoadInst, llvm::AllocaInst, llvm::AddrSpaceCastInst>(stored)
             ? stored
             : nullptr;
}

std::string pathOf(const llvm::Value& pointer) {
  if (llvm::StringRef name = pointer.getName(); name.consume_front(abi::kNamedAddress))
    return plainName(name).str();
  if (llvm::isa<llvm::GlobalValue>(pointer))
    return abi::sourceName(pointer.getName().substr(pointer.getName().rfind('.') + 1));
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&pointer)) {
    const llvm::Value* meant = standsFor(*load->getPointerOperand());
    return pathOf(meant && meant != load ? *meant : *load->getPointerOperand());
  }
  if (const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(&pointer))
    return pathOf(*cast->getPointerOperand());
  if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(&pointer)) {
    std::string whole = pathOf(*step->getPointerOperand());
    bool member = step->getSourceElementType()->isStructTy() && step->getNumIndices() == 2 &&
                  step->hasName() && !step->getName().starts_with("gep_");
    if (!member || whole.empty()) return whole;
    std::string field = step->getName().rtrim("0123456789").str();
    return whole == "this" ? field : whole + "." + field;
  }
  bool variable = llvm::isa<llvm::AllocaInst, llvm::Argument>(pointer) ||
                  openmp::calls(pointer, Entry::AllocateShared);
  return variable ? nameOfLocal(pointer) : "";
}

}  // namespace

bool isUsersCode(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  if (function.isDeclaration() || function.hasFnAttribute(llvm::Attribute::Naked)) return false;
  if (name.contains("omp_reduction") || name.contains("omp.reduction")) return false;
  if (openmp::isOutlinedByClang(function)) return !name.ends_with("_wrapper");
  return !name.starts_with(".omp") && !name.starts_with(".red_");
}

std::vector<Access> findAccesses(llvm::Function& function,
                                 llvm::function_ref<bool(const llvm::Value&)> matters) {
  Finder finder(function, matters);
  for (llvm::Instruction& instruction : llvm::instructions(function)) finder.visit(instruction);
  return std::move(finder.found);
}

// Clang keeps the variable's address in a local, and loads that once.
bool readsUnchangedCapture(const Access& access) {
  const auto* address = llvm::dyn_cast<llvm::LoadInst>(access.pointer);
  if (access.flags != 0 || !address ||
      !openmp::isOutlinedByClang(*access.instruction->getFunction()))
    return false;
  const auto* home = llvm::dyn_cast<llvm::AllocaInst>(address->getPointerOperand());
  const auto* parameter =
      home ? llvm::dyn_cast_or_null<llvm::Argument>(onlyValueOf(*home)) : nullptr;
  return parameter && parameter->hasNonNullAttr() &&
         llvm::count_if(home->users(), llvm::IsaPred<llvm::LoadInst>) == 1 &&
         llvm::all_of(address->users(), llvm::IsaPred<llvm::LoadInst>);
}

void keepApart(llvm::ArrayRef<llvm::AllocaInst*> locals) {
  for (llvm::AllocaInst* local : locals)
    for (llvm::User* user : llvm::make_early_inc_range(local->users()))
      if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
}

std::string variableName(const llvm::Value& pointer) {
  std::string name = pathOf(pointer);
  return name == "this" ? "" : name;
}

}  // namespace ferry::passes::checker
