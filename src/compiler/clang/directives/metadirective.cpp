// Clang 22 chooses a metadirective's variant while it parses, and takes a condition that is not a
// constant by then for false. Such a condition moves into an `if`, around two metadirectives that
// Clang can decide:
//
//   when(user = {condition(n > 0)}: target)    if (n > 0) { when(user = {condition(1)}: target) S }
//   S                                          else       { when(user = {condition(0)}: target) S }
//
// A `target_device` selector is such a condition too, which asks the runtime.
#include <clang/AST/Decl.h>
#include <clang/Basic/TargetInfo.h>

#include "abi/device_traits.h"
#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

using namespace clang;

// One `when` or `otherwise` clause.
struct Variant {
  Token name;
  std::vector<Tokens> selectors;  // those that Clang decides, such as `device = {kind(gpu)}`
  Tokens score;                   // of the condition
  Tokens condition;               // to test at run time; empty if there is none
  Tokens directive;
  bool holds = false;  // the condition, in the branch that is being written

  bool hasOnlyCondition() const { return selectors.empty(); }
};

bool isConstant(const Source& source, TokenSpan expression) {
  const ASTContext& ast = source.compiler.getASTContext();
  return llvm::all_of(expression, [&](const Token& token) {
    if (token.isNot(tok::identifier)) return token.isNot(tok::kw_this);
    const ValueDecl* value = source.valueCalled(token);
    if (!value || value->getDeclContext()->isDependentContext()) return false;
    const auto* variable = dyn_cast<VarDecl>(value);
    return isa<EnumConstantDecl>(value) || (variable && ast.getLangOpts().CPlusPlus &&
                                            variable->isUsableInConstantExpressions(ast));
  });
}

// A device's own code can only ask about itself.
Tokens askDevice(Construct& construct, const Tokens& device, StringRef selector,
                 StringRef property) {
  const Writer& write = construct.write;
  const CompilerInstance& compiler = construct.source.compiler;
  if (compiler.getLangOpts().OpenMPIsTargetDevice) {
    bool has = abi::hasTrait({compiler.getTarget().getTriple().getArchName().str(),
                              compiler.getTarget().getTargetOpts().CPU},
                             selector, property);
    return write("((void)($0), $1)",
                 {device.empty() ? write("0") : device, write(has ? "1" : "0")});
  }
  Tokens function = write(construct.source.uniqueName("has_trait"));
  construct.surround(write(
      R"(extern int $0(int, int, const char*, const char*) __asm__("__ferry_device_has_trait");)",
      {function}));
  auto quoted = [&](StringRef text) { return write('"' + text.str() + '"'); };
  return write("$0($1, $2, $3)",
               {function, device.empty() ? write("1, 0") : write("0, $0", {device}),
                quoted(selector), quoted(property)});
}

Tokens testOfDevice(Construct& construct, const Directive& traits) {
  const Writer& write = construct.write;
  Tokens device;
  for (const Clause& trait : traits.clauses)
    if (trait.is("device_num")) device = write("(int)($0)", {trait.arguments});
  std::vector<Tokens> tests = {askDevice(construct, device, "kind", "any")};
  for (const Clause& trait : traits.clauses) {
    if (trait.is("device_num")) continue;
    for (const Tokens& property : splitAt(trait.arguments, tok::comma))
      tests.push_back(askDevice(construct, device, wordOf(trait.name),
                                StringRef(write.spelling(property)).trim('"')));
  }
  return write.joined(tests, "&&");
}

// Takes in one set of selectors: NAME = { TRAITS }.
void addSelectors(Construct& construct, const Tokens& set, Variant& variant) {
  const Writer& write = construct.write;
  Directive traits(set.size() > 4 ? TokenSpan(set).drop_front(3).drop_back() : TokenSpan());
  Tokens test;
  if (!traits.clauses.empty() && wordOf(set[0]) == "target_device")
    test = testOfDevice(construct, traits);
  if (traits.clauses.size() == 1 && wordOf(set[0]) == "user" && traits.has("condition")) {
    std::vector<Tokens> parts = splitAt(traits.clauses[0].arguments, tok::colon);
    bool has_score = parts.size() > 1 && parts[0].size() > 3;
    if (has_score) variant.score = TokenSpan(parts[0]).drop_front(2).drop_back();
    if (has_score || !variant.condition.empty() || !isConstant(construct.source, parts.back()))
      test = parts.back();
  }
  if (test.empty()) return variant.selectors.push_back(set);
  variant.condition =
      variant.condition.empty() ? test : write("($0) && ($1)", {variant.condition, test});
}

Variant parseVariant(Construct& construct, const Clause& clause) {
  Variant variant{.name = clause.name};
  std::vector<Tokens> parts = splitAt(clause.arguments, tok::colon);
  if (clause.is("when") && parts.size() > 1) {
    std::vector<Tokens> sets = splitAt(parts[0], tok::comma);
    // A constant condition has to join the test of the device, since there can be only one.
    std::ranges::partition(
        sets, [](const Tokens& set) { return !set.empty() && wordOf(set[0]) == "target_device"; });
    for (const Tokens& set : sets) addSelectors(construct, set, variant);
  }
  variant.directive = parts.back();
  return variant;
}

class Resolver {
 public:
  explicit Resolver(Construct& construct) : construct_(construct), write_(construct.write) {
    for (const Clause& clause : llvm::drop_begin(construct.directive.clauses))
      variants_.push_back(parseVariant(construct, clause));
  }

  void resolve() {
    orderByScore();
    if (llvm::all_of(variants_, [](const Variant& each) { return each.condition.empty(); })) {
      construct_.directive = Directive(decided());
      return;
    }
    Tokens& statement = construct_.statement();
    rejectStatics(statement);
    statement = branches(0, Tokens(statement));
    construct_.dropDirective();
  }

 private:
  // Clang cannot read the score of a condition, and among equals it takes the first variant.
  void orderByScore() {
    std::multimap<uint64_t, Variant, std::greater<>> ordered;
    bool has_selectors = !llvm::all_of(variants_, std::mem_fn(&Variant::hasOnlyCondition));
    for (const Variant& variant : variants_) {
      uint64_t score = 0;
      if (!variant.score.empty() &&
          (has_selectors || StringRef(write_.spelling(variant.score)).getAsInteger(0, score)))
        construct_.reject(variant.score[0],
                          "a condition's score must be a number, and the other selectors must be "
                          "run-time conditions too; put the clauses in order instead");
      ordered.emplace(score, variant);
    }
    variants_ = std::vector(llvm::make_second_range(ordered).begin(),
                            llvm::make_second_range(ordered).end());
  }

  // The tests go through variables, or Clang would skip a branch that it can see is dead, and then
  // count the regions of this line differently for the host and for a device.
  Tokens branches(size_t next, const Tokens& statement) {
    while (next < variants_.size() && variants_[next].condition.empty()) next++;
    if (next == variants_.size()) return leaf(statement);
    Variant& variant = variants_[next];
    // Among variants that have only a condition, the first whose condition holds wins.
    bool settles = llvm::all_of(llvm::drop_begin(variants_, next), [](const Variant& later) {
      return later.condition.empty() || later.hasOnlyCondition();
    });
    variant.holds = true;
    Tokens if_true = branches(settles ? variants_.size() : next + 1, statement);
    variant.holds = false;
    return write_("{ int $0 = !!($1); if ($0) { $2 } else { $3 } }",
                  {write_(construct_.source.uniqueName("selected")), variant.condition, if_true,
                   branches(next + 1, statement)});
  }

  Tokens leaf(const Tokens& statement) {
    if (const Variant* chosen = certainChoice()) {
      Directive directive(chosen->directive);
      if (directive.clauses.empty() || directive.startsWith("nothing")) return statement;
      Construct alone(construct_.source, chosen->directive, chosen->name.getLocation(),
                      Construct::Place::Alone);
      alone.setStatement(statement);
      editClauses(alone);
      Tokens delimiters = alone.write("@@");
      return alone.tokens(delimiters[0], delimiters[1]);
    }
    return write_("@$0@ $1", {decided(), statement});
  }

  // Null where the choice is Clang's to make.
  const Variant* certainChoice() const {
    const Variant* fallback = nullptr;
    const Variant* chosen = nullptr;
    for (const Variant& variant : variants_) {
      if (!variant.condition.empty() && !variant.holds) continue;
      if (!variant.hasOnlyCondition()) return nullptr;
      if (variant.condition.empty()) fallback = &variant;
      if (variant.holds && !chosen) chosen = &variant;
    }
    return chosen ? chosen : fallback;
  }

  // The metadirective, with each run-time condition as it is in this branch.
  Tokens decided() const {
    Tokens tokens = write_("$0 $1", {construct_.directive.clauses[0].name, sameCaptures()});
    bool has_fallback = false;
    for (const Variant& variant : variants_) {
      std::vector<Tokens> sets = variant.selectors;
      if (!variant.condition.empty())
        sets.push_back(write_(variant.holds ? "user = {condition(1)}" : "user = {condition(0)}"));
      Construct edited(construct_.source, variant.directive, variant.name.getLocation(),
                       Construct::Place::InMetadirective);
      editClauses(edited);
      has_fallback |= sets.empty();
      llvm::append_range(tokens,
                         write_(sets.empty() ? "$0($2)" : "$0($1 : $2)",
                                {variant.name, write_.joined(sets), edited.directive.tokens()}));
    }
    // With no match, Clang would put an empty statement between a loop's header and its body.
    if (!has_fallback)
      llvm::append_range(
          tokens, write_(construct_.version() >= 52 ? "otherwise(nothing)" : "default(nothing)"));
    return tokens;
  }

  // The host and a device may choose different variants, and must still agree on the variables that
  // a region around them takes in. A clause that never matches names those of all the variants.
  Tokens sameCaptures() const {
    bool asks_device = llvm::any_of(variants_, [](const Variant& variant) {
      return llvm::any_of(variant.selectors, [](const Tokens& set) {
        return set.empty() || wordOf(set[0]) != "user";
      });
    });
    if (!asks_device) return {};
    Tokens uses;
    for (const Variant& variant : variants_)
      for (const Clause& clause : Directive(variant.directive).clauses)
        for (const Tokens& value : valuesOf(clause))
          llvm::append_range(uses, write_("(void)($0),", {value}));
    if (uses.empty()) return {};
    return write_("when(user = {condition(($0 0))} : nothing)", {uses});
  }

  // The expressions and variables that the clause names.
  static std::vector<Tokens> valuesOf(const Clause& clause) {
    StringRef name = wordOf(clause.name);
    std::vector<Tokens> items = ListClause(clause).items;
    llvm::erase_if(items, [](const Tokens& item) { return item.empty(); });
    if (llvm::is_contained({"schedule", "dist_schedule"}, name) && items.size() == 2)
      return {items[1]};
    if (llvm::is_contained({"if", "num_teams", "num_threads", "thread_limit"}, name)) return items;
    if (!llvm::is_contained({"firstprivate", "lastprivate", "private", "reduction"}, name))
      return {};
    for (Tokens& item : items) item = Item(item).base;
    return items;
  }

  void rejectStatics(TokenSpan statement) const {
    for (size_t at = 0; at + 1 < statement.size(); at++)
      if (statement[at].is(tok::kw_static) && at > 0 &&
          statement[at - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace) &&
          !statement[at + 1].isOneOf(tok::kw_const, tok::kw_constexpr))
        construct_.reject(statement[at],
                          "each variant that this metadirective may choose at run time would have "
                          "its own copy of this static variable; declare it before the directive");
  }

  Construct& construct_;
  const Writer& write_;
  std::vector<Variant> variants_;
};

}  // namespace

void resolveMetadirective(Construct& construct) {
  bool well_formed = llvm::all_of(llvm::drop_begin(construct.directive.clauses), [](auto& clause) {
    return clause.parentheses &&
           (clause.is("when") || clause.is("default") || clause.is("otherwise"));
  });
  if (well_formed && construct.version() >= 50) Resolver(construct).resolve();
}

}  // namespace ferry::driver
