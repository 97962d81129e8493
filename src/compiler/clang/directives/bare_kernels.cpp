// Clang 22 compiles `ompx_bare` for GPUs alone, and for other targets drops all but the first size
// of a grid. So it gets an ordinary `teams`, whose region is marked for the device link:
//
//   #pragma omp target teams ompx_bare num_teams(a, b) thread_limit(c, d)
//
//   const int size_1 = a, size_2 = b, size_3 = c, size_4 = d;
//   #pragma omp target teams num_teams((a) * (b)) thread_limit((c) * (d))
//   { __ferry_bare_kernel(size_1, size_2, 1, size_3, size_4, 1); STATEMENT }
//
// The clauses repeat the expressions, so that constants stay constants in C.
#include "abi/kernel_language.h"
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

using namespace clang;

// Rewrites the clause, and adds its sizes to those so far. False if it has none or too many.
bool flatten(Construct& construct, StringRef name, std::vector<Tokens>& sizes,
             std::vector<Tokens>& variables) {
  const Writer& write = construct.write;
  auto clause =
      llvm::find_if(construct.directive.clauses, [&](const Clause& each) { return each.is(name); });
  if (clause == construct.directive.clauses.end() || clause->arguments.empty()) return false;
  std::vector<Tokens> factors = splitAt(clause->arguments, tok::comma);
  if (factors.size() > abi::kGridDimensions) return false;
  for (Tokens& factor : factors) {
    variables.push_back(construct.declare("const long", "size", write("(long)($0)", {factor})));
    sizes.push_back(variables.back());
    factor = write("($0)", {factor});
  }
  sizes.insert(sizes.end(), abi::kGridDimensions - factors.size(), write("1"));
  clause->arguments = write.joined(factors, "*");
  return true;
}

}  // namespace

void markBareKernel(Construct& construct) {
  Directive& directive = construct.directive;
  const Writer& write = construct.write;
  if (!directive.has("ompx_bare") || !directive.startsWith("target teams")) return;
  Token where = directive.remove("ompx_bare").front();
  auto refuse = [&](const std::string& message) {
    construct.reject(where, message);
    if (construct.canAddCode()) construct.dropDirective();
  };
  if (!construct.canAddCode() || directive.has("distribute") || directive.has("loop"))
    return refuse("'ompx_bare' goes on a 'target teams' directive of its own");
  if (directive.has("reduction"))
    return refuse("an 'ompx_bare' kernel cannot have a reduction; use 'atomic'");
  std::vector<Tokens> sizes, variables;
  if (!flatten(construct, "num_teams", sizes, variables) ||
      !flatten(construct, "thread_limit", sizes, variables))
    return refuse("'ompx_bare' needs 'num_teams' and 'thread_limit', each with one to three sizes");

  // The program need not include any header.
  Tokens all = write.joined(sizes);
  auto declare = [&](const std::string& symbol, const std::string& parameters) {
    return write("__attribute__((__nothrow__)) extern void " + symbol + "_(" + parameters +
                 "long, long, long, long, long, long) __asm__(\"" + symbol + "\");");
  };
  construct.surround(declare(abi::kBareKernelMark, ""));
  if (!construct.source.compiler.getLangOpts().OpenMPIsTargetDevice)
    construct.surround(write("$0 __ferry_check_grid_(__builtin_FILE(), __builtin_LINE(), $1);",
                             {declare("__ferry_check_grid", "const char*, unsigned, "), all}));
  if (directive.has("default") || directive.has("defaultmap"))
    directive.add(write("firstprivate($0)", {write.joined(variables)}));
  construct.setStatement(write("{ $0($1); $2 }", {write(std::string(abi::kBareKernelMark) + "_"),
                                                  all, construct.statement()}));
}

}  // namespace ferry::driver
