#include "compiler/passes/checker/library_calls.h"

#include <llvm/IR/Module.h>

#include "compiler/passes/checker/accesses.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::checker {
namespace {

using abi::check::Site;

bool writesNothingOfOurs(llvm::StringRef name) {
  return openmp::entryNamed(name) != Entry::None ||
         startsWithAny(name, {"__tgt_", "omp_", "ompx_", "llvm_omp_", "__ferry_", "_Zdl", "_Zda",
                              "__cxa_", "__assert", "_FortranAioOutput", "_FortranAStop"}) ||
         llvm::is_contained(
             {"free", "printf", "fprintf", "vprintf", "__printf_chk", "__fprintf_chk", "puts",
              "fputs", "strlen", "strcmp", "strncmp", "memcmp"},
             name);
}

class HostCall {
 public:
  HostCall(llvm::CallBase& call, Hooks& hooks)
      : call_(call), hooks_(hooks), name_(calleeName(call)) {}

  bool note() { return noteAllocation() || noteBytes() || noteAccessible() || noteFortran(); }

 private:
  // A program may declare these names its own way. `shape` has p for a pointer, i for an integer.
  bool is(std::initializer_list<llvm::StringRef> names, llvm::StringRef shape) const {
    return llvm::is_contained(names, name_) && has(shape);
  }

  bool has(llvm::StringRef shape) const {
    if (call_.arg_size() < shape.size()) return false;
    for (auto [index, letter] : llvm::enumerate(shape)) {
      llvm::Type* type = argument(index)->getType();
      if (!(letter == 'p' ? type->isPointerTy() : type->isIntegerTy())) return false;
    }
    return true;
  }

  llvm::Value* argument(unsigned index) const { return call_.getArgOperand(index); }

  static llvm::Value* wide(llvm::IRBuilder<>& builder, llvm::Value* number) {
    return builder.CreateZExtOrTrunc(number, builder.getInt64Ty());
  }

  bool noteAllocation() {
    if (is({"posix_memalign"}, "pii") && call_.getType()->isIntegerTy()) {
      BuilderAt builder(after(call_));
      llvm::Value* block = builder.CreateSelect(builder.CreateIsNull(&call_),
                                                builder.CreateLoad(builder.getPtrTy(), argument(0)),
                                                llvm::ConstantPointerNull::get(builder.getPtrTy()));
      return noteBlock(builder, block, argument(2));
    }
    bool is_new =
        startsWithAny(name_, {"_Znwm", "_Znam"}) && (name_.size() == 5 || name_.contains("St"));
    bool size_first = (is_new && has("i")) || is({"malloc"}, "i");
    bool size_second = is({"realloc"}, "pi") || is({"aligned_alloc", "memalign"}, "ii");
    if (!call_.getType()->isPointerTy() || !(size_first || size_second || is({"calloc"}, "ii")))
      return false;
    BuilderAt builder(after(call_));
    return noteBlock(
        builder, &call_,
        size_first    ? argument(0)
        : size_second ? argument(1)
                      : builder.CreateMul(wide(builder, argument(0)), wide(builder, argument(1))));
  }

  bool noteBlock(llvm::IRBuilder<>& builder, llvm::Value* block, llvm::Value* bytes) {
    hooks_.call(builder, "new_block", {block, wide(builder, bytes), hooks_.site(call_, "")});
    return true;
  }

  bool noteBytes() {
    bool returns_count = call_.getType()->isIntegerTy();
    if (is({"memcpy", "memmove", "__memcpy_chk", "__memmove_chk"}, "ppi")) {
      BuilderAt builder(&call_);
      access(builder, 1, argument(2), 0);
      return access(builder, 0, argument(2), Site::kWrites);
    }
    if (is({"memset", "__memset_chk"}, "pii")) {
      BuilderAt builder(&call_);
      return access(builder, 0, argument(2), Site::kWrites);
    }
    if (is({"fread", "fwrite"}, "pii") && returns_count) {
      BuilderAt builder(after(call_));
      return access(builder, 0,
                    builder.CreateMul(wide(builder, &call_), wide(builder, argument(1))),
                    name_ == "fread" ? Site::kWrites : 0);
    }
    if (is({"read", "pread", "pread64", "recv", "write", "pwrite", "pwrite64"}, "ipi") &&
        returns_count) {
      BuilderAt builder(after(call_));
      llvm::Value* done = builder.CreateBinaryIntrinsic(
          llvm::Intrinsic::smax, &call_, llvm::Constant::getNullValue(call_.getType()));
      return access(builder, 1, done, name_.contains("write") ? 0 : Site::kWrites);
    }
    return false;
  }

  bool access(llvm::IRBuilder<>& builder, unsigned index, llvm::Value* bytes, uint32_t flags) {
    hooks_.call(builder, "host", {argument(index), wide(builder, bytes), siteOf(index, flags)});
    return true;
  }

  llvm::Constant* siteOf(unsigned index, uint32_t flags) {
    return hooks_.site(call_, variableName(*argument(index)), flags | Site::kBulk);
  }

  // A program that was told that a device reaches some host memory may use it there.
  bool noteAccessible() {
    if (!is({"omp_target_is_accessible"}, "pii") || !call_.getType()->isIntegerTy()) return false;
    BuilderAt builder(after(call_));
    llvm::Value* bytes = builder.CreateSelect(builder.CreateIsNull(&call_), builder.getInt64(0),
                                              wide(builder, argument(1)));
    hooks_.call(builder, "accessible", {argument(0), bytes});
    return true;
  }

  // Flang's runtime takes arrays as descriptors.
  bool noteFortran() {
    if (!name_.consume_front("_FortranA")) return false;
    if (is({"AllocatableAllocate", "PointerAllocate", "AllocatableAllocateSource",
            "PointerAllocateSource"},
           "p")) {
      BuilderAt builder(after(call_));
      hooks_.call(builder, "new_array",
                  {argument(0), hooks_.site(call_, variableName(*argument(0)))});
    } else if (is({"Assign", "AssignTemporary", "AssignExplicitLengthCharacter",
                   "AssignPolymorphic"},
                  "pp")) {
      readArray(1);
      writeArray(0);
    } else if (is({"ioOutputDescriptor", "ioOutputDerivedType"}, "pp")) {
      readArray(1);
    } else if (is({"ioInputDescriptor", "ioInputDerivedType"}, "pp")) {
      writeArray(1);
    } else if (is({"RandomNumber"}, "p")) {
      writeArray(0);
    } else if (is({"CopyOutAssign"}, "p")) {
      BuilderAt builder(&call_);
      hooks_.call(builder, "array",
                  {argument(0), llvm::ConstantPointerNull::get(builder.getPtrTy())});
    } else if (name_.starts_with("DotProduct") && has("pp")) {
      readArray(0);
      readArray(1);
    } else if (readsWholeArray()) {
      readArray(0);
    } else {
      return false;
    }
    return true;
  }

  // A reduction to a scalar, with no mask as its last argument.
  bool readsWholeArray() const {
    if (name_.ends_with("Dim") || name_.contains("Character") || !has("p")) return false;
    if (startsWithAny(name_, {"Sum", "Product", "Maxval", "Minval"}))
      return llvm::isa<llvm::ConstantPointerNull>(argument(call_.arg_size() - 1));
    return name_.starts_with("Norm2") || is({"All", "Any", "Count"}, "p");
  }

  void readArray(unsigned index) {
    BuilderAt builder(&call_);
    hooks_.call(builder, "array", {argument(index), siteOf(index, 0)});
  }

  // Afterwards, since an assignment may reallocate.
  void writeArray(unsigned index) {
    BuilderAt builder(after(call_));
    hooks_.call(builder, "array", {argument(index), siteOf(index, Site::kWrites)});
  }

  llvm::CallBase& call_;
  Hooks& hooks_;
  llvm::StringRef name_;
};

// Each file says which of its functions are instrumented, so one that is only declared, or is
// called through a pointer, is looked up when the program runs.
bool mayLeave(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (!callee || callee->isDeclaration()) return true;
  // A library's inline function need have no address.
  return callee->isDeclarationForLinker() && !callee->hasFnAttribute(llvm::Attribute::AlwaysInline);
}

void noteEscapes(llvm::CallBase& call, llvm::Value* callee, Hooks& hooks) {
  if (writesNothingOfOurs(calleeName(call)) || call.onlyReadsMemory()) return;
  BuilderAt builder(&call);
  for (unsigned index = 0; index < call.arg_size(); index++) {
    llvm::Value* pointer = call.getArgOperand(index);
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer->stripPointerCasts());
    if (!pointer->getType()->isPointerTy() ||
        llvm::isa<llvm::ConstantData, llvm::Function>(pointer))
      continue;
    if ((global && global->isConstant()) || call.onlyReadsMemory(index)) continue;
    hooks.call(builder, "escape", {callee, pointer});
  }
}

}  // namespace

// All of the user's device code is in the module, so only a library's function is left undefined.
void noteDeviceCall(llvm::CallBase& call, Hooks& hooks) {
  if (call.getCalledFunction() && mayLeave(call))
    noteEscapes(call,
                llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(call.getContext())),
                hooks);
}

void noteHostCall(llvm::CallBase& call, Hooks& hooks) {
  if (mayLeave(call) && !HostCall(call, hooks).note())
    noteEscapes(call, call.getCalledOperand(), hooks);
}

}  // namespace ferry::passes::checker
