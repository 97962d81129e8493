#include "compiler/flang/tree/variants/selectors.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler/flang/markers.h"

namespace ferry::flang {
namespace {

using Set = Trait::Set;

constexpr unsigned kSpellingVersion = 52;
constexpr int64_t kInitialDevice = -1;

std::string nameOf(Directive directive) {
  return llvm::omp::getOpenMPDirectiveName(directive, kSpellingVersion).str();
}

Set setOf(parser::OmpTraitSetSelectorName::Value name) {
  using Name = parser::OmpTraitSetSelectorName::Value;
  switch (name) {
    case Name::Construct: return Set::Construct;
    case Name::Device: return Set::Device;
    case Name::Target_Device: return Set::TargetDevice;
    case Name::Implementation: return Set::Implementation;
    case Name::User: break;
  }
  return Set::User;
}

template <typename Kind>
const Kind* literalIn(const Expr& expression) {
  const auto* literal = std::get_if<parser::LiteralConstant>(&expression.u);
  return literal ? std::get_if<Kind>(&literal->u) : nullptr;
}

int64_t scoreOf(const parser::OmpTraitScore& score, const Tree& tree) {
  const auto* literal = literalIn<parser::IntLiteralConstant>(unwrap(score));
  int64_t value = 0;
  if (!literal || !llvm::to_integer(std::get<0>(literal->t).ToString(), value, 10))
    failAt(tree.locate(score.source), "a score must be an integer literal");
  return value;
}

// The parser takes a property for a name, a clause or an expression, as its selector suggests.
void readProperty(const parser::OmpTraitProperty& written, Trait& trait) {
  const auto* extension = std::get_if<parser::OmpTraitPropertyExtension>(&written.u);
  auto either = [&]<typename Kind>(const Kind* direct) {
    return direct || !extension ? direct : std::get_if<Kind>(&extension->u);
  };
  if (const auto* value = either(std::get_if<parser::ScalarExpr>(&written.u))) {
    trait.expression = std::make_shared<Expr>(copy(unwrap(*value)));
    const auto* text = literalIn<parser::CharLiteralConstant>(*trait.expression);
    trait.property = text ? text->GetString() : trait.expression->source.ToString();
  } else if (const auto* name = either(std::get_if<parser::OmpTraitPropertyName>(&written.u))) {
    trait.property = name->v;
    trait.expression = std::make_shared<Expr>(make::variable(make::name(name->v)));
  } else {
    trait.property = llvm::StringRef(written.source.ToString()).trim().str();
  }
  if (trait.name != "condition" && trait.name != "device_num") trait.expression = nullptr;
}

bool isSupported(const Trait& trait) {
  switch (trait.set) {
    case Set::Construct: return trait.property.empty();
    case Set::Device:
    case Set::TargetDevice:
      if (trait.name == "device_num") return trait.set == Set::TargetDevice && trait.expression;
      return trait.name == "kind" || trait.name == "arch" || trait.name == "isa" ||
             trait.name == "vendor";
    case Set::Implementation:
      return trait.name != "atomic_default_mem_order" && trait.name != "extension";
    case Set::User: break;
  }
  return trait.name == "condition" && trait.expression;
}

// The sum of 2^p over their places in the context; none unless all are there, in order.
std::optional<int64_t> constructScore(const Selector& selector, const Context& context) {
  int64_t score = 0;
  size_t place = context.size();
  for (const Trait& trait : llvm::reverse(selector)) {
    if (trait.set != Set::Construct) continue;
    do {
      if (place-- == 0) return std::nullopt;
    } while (nameOf(context[place]) != trait.name);
    score += int64_t{1} << place;
  }
  return score;
}

int64_t otherScore(const Selector& selector, size_t depth) {
  int64_t score = 0;
  std::set<std::pair<Set, std::string>> counted;
  for (const Trait& trait : selector) {
    if (!counted.emplace(trait.set, trait.name).second) continue;
    int weight = trait.name == "kind" ? 1 : trait.name == "arch" ? 2 : trait.name == "isa" ? 4 : 0;
    score += trait.score + (int64_t{weight} << depth);
  }
  return score;
}

bool isStrictSubset(const Selector& part, const Selector& whole) {
  return part.size() < whole.size() &&
         llvm::all_of(
             part,
             [&](const Trait& trait) {
               return llvm::any_of(whole, [&](const Trait& other) {
                 return std::tie(trait.set, trait.name, trait.property) ==
                        std::tie(other.set, other.name, other.property);
               });
             });
}

Expr askRuntime(Externals& externals, const Trait& trait, Expr is_default, Expr device) {
  return make::binary<Expr::NE>(
      externals.result(Passed::Int32, markers::kDeviceHasTrait,
                       Argument{Passed::Int32, std::move(is_default)},
                       Argument{Passed::Int32, std::move(device)},
                       Argument{Passed::String, make::string(trait.name + '\0')},
                       Argument{Passed::String, make::string(trait.property + '\0')}),
      make::integer(0));
}

Expr testOfTarget(Externals& externals, const Trait& trait, Specification& target) {
  auto* device = findClause<Clause::Device>(target);
  parser::Name is_default = externals.variable(4, make::integer(device ? 0 : 1));
  parser::Name number =
      externals.variable(4, device ? copy(unwrap(std::get<1>(device->v.t))) : make::integer(0));
  auto set = [&](const parser::Name& name, int64_t value) {
    return make::assignment(target.source, make::variable(name), make::integer(value));
  };
  if (Expr* condition = deviceConditionOf(target))
    externals.atStart(
        make::ifThen(target.source, make::negation(make::parentheses(copy(*condition))),
                     listOf<Statement>(set(is_default, 0), set(number, kInitialDevice))));
  return askRuntime(externals, trait, make::variable(is_default), make::variable(number));
}

// A device answers for itself.
Expr testOfDevice(Externals& externals, const Trait& trait, const Selector& all) {
  auto number = llvm::find_if(all, [](const Trait& other) { return other.name == "device_num"; });
  Trait question = trait.name == "device_num" ? Trait{trait.set, "kind", "any"} : trait;
  Expr asked = askRuntime(externals, question, make::integer(number == all.end()),
                          number == all.end() ? make::integer(0) : copy(*number->expression));
  return make::binary<Expr::OR>(
      std::move(asked),
      make::binary<Expr::AND>(externals.hasTrait("kind", "nohost"),
                              externals.hasTrait(question.name, question.property)));
}

Expr testOf(Externals& externals, const Trait& trait, const Selector& all, Specification* target) {
  if (trait.set == Set::User) return copy(*trait.expression);
  if (trait.set == Set::TargetDevice) return testOfDevice(externals, trait, all);
  return target ? testOfTarget(externals, trait, *target)
                : externals.hasTrait(trait.name, trait.property);
}

}  // namespace

Selector readSelector(const parser::OmpContextSelectorSpecification& written, const Tree& tree) {
  Selector selector;
  for (const parser::OmpTraitSetSelector& set : written.v)
    for (const parser::OmpTraitSelector& entry : std::get<1>(set.t)) {
      const auto& [name, properties] = entry.t;
      const auto* directive = std::get_if<Directive>(&name.u);
      Trait trait{setOf(std::get<0>(set.t).v),
                  directive ? nameOf(*directive) : llvm::StringRef(name.ToString()).lower()};
      if (!properties) {
        selector.push_back(trait);
      } else {
        if (const auto& score = std::get<0>(properties->t)) trait.score = scoreOf(*score, tree);
        for (const parser::OmpTraitProperty& property : std::get<1>(properties->t))
          readProperty(property, selector.emplace_back(trait));
      }
      if (!llvm::all_of(selector, isSupported))
        failAt(tree.locate(entry.source),
               "Ferry cannot match the selector '{}' in this form; choose by construct, kind, "
               "arch, isa, vendor, requires or condition",
               trait.name);
    }
  return selector;
}

Context contextInside(Statement& statement, Context outside) {
  if (Specification* directive = anyDirectiveOf(statement))
    for (Directive leaf : llvm::omp::getLeafConstructsOrSelf(directive->DirId())) {
      if (leaf == Directive::OMPD_target) outside.clear();
      outside.push_back(leaf);
    }
  return outside;
}

Chooser::Chooser(Tree& tree) {
  auto note = [&](Specification& directive) {
    if (directive.DirId() == Directive::OMPD_requires)
      for (Clause& clause : clausesOf(directive))
        requirements_.insert(llvm::omp::getOpenMPClauseName(clause.Id()).str());
  };
  visit(tree.program,
        {.directive = note, .label = [&](parser::Label& label, bool) { labels_.insert(label); }});
}

bool Chooser::isImplemented(const Trait& trait) const {
  if (trait.name == "vendor") return trait.property == "llvm";
  return requirements_.contains(trait.name == "requires" ? trait.property : trait.name);
}

std::vector<Candidate> Chooser::rank(const std::vector<const Selector*>& selectors,
                                     const Context& context) const {
  // A procedure's code for a device counts as inside `target`.
  Context on_device = context;
  if (!llvm::is_contained(context, Directive::OMPD_target))
    on_device.insert(on_device.begin(), Directive::OMPD_target);
  std::vector<Candidate> candidates;
  std::vector<std::pair<int64_t, int64_t>> merits(selectors.size());
  for (auto [index, selector] : llvm::enumerate(selectors)) {
    std::optional<int64_t> score = constructScore(*selector, on_device);
    Candidate candidate{index, {}};
    if (!constructScore(*selector, context))
      candidate.tests.push_back({Set::Device, "kind", "nohost"});
    for (const Trait& trait : *selector) {
      const auto* literal =
          trait.expression ? literalIn<parser::LogicalLiteralConstant>(*trait.expression) : nullptr;
      if (trait.set == Set::Implementation || literal) {
        if (!(literal ? std::get<bool>(literal->t) : isImplemented(trait))) score.reset();
      } else if (trait.set != Set::Construct) {
        candidate.tests.push_back(trait);
      }
    }
    if (!score) continue;
    merits[index] = {*score + otherScore(*selector, on_device.size()),
                     llvm::count_if(selectors, [&](const Selector* other) {
                       return isStrictSubset(*other, *selector);
                     })};
    candidates.push_back(std::move(candidate));
  }
  llvm::sort(candidates, [&](auto& a, auto& b) {
    return std::tie(merits[b.index], a.index) < std::tie(merits[a.index], b.index);
  });
  auto certain =
      llvm::find_if(candidates, [](Candidate& candidate) { return candidate.tests.empty(); });
  if (certain != candidates.end()) candidates.erase(certain + 1, candidates.end());
  return candidates;
}

Statement Chooser::choose(CharBlock at, const std::vector<Candidate>& candidates,
                          const std::function<Block(std::optional<size_t>)>& build,
                          Specification* target) {
  Externals externals(at);
  bool needs_fallback = candidates.empty() || !candidates.back().tests.empty();
  Block chain = build(needs_fallback ? std::nullopt : std::optional(candidates.back().index));
  for (const Candidate& candidate : llvm::reverse(candidates)) {
    if (candidate.tests.empty()) continue;
    // In a BLOCK, the names of its constructs do not clash with those of the other copies.
    Block body = listOf<Statement>(make::block(at, {}, build(candidate.index)));
    std::optional<Expr> condition;
    for (const Trait& trait : candidate.tests) {
      Expr test = make::parentheses(testOf(externals, trait, candidate.tests, target));
      condition = condition ? make::binary<Expr::AND>(std::move(*condition), std::move(test))
                            : std::move(test);
    }
    chain = listOf<Statement>(
        make::ifThen(at, std::move(*condition), std::move(body), std::move(chain)));
  }
  return externals.around(std::move(chain));
}

Block Chooser::duplicate(const Block& statements) {
  Block result = copy(statements);
  std::map<parser::Label, parser::Label> renumbered;
  visit(result, {.label = [&](parser::Label& label, bool is_definition) {
          if (!is_definition) return;
          while (!labels_.insert(next_label_).second) next_label_--;
          renumbered[label] = next_label_;
        }});
  visit(result, {.label = [&](parser::Label& label, bool) {
          if (auto found = renumbered.find(label); found != renumbered.end()) label = found->second;
        }});
  return result;
}

}  // namespace ferry::flang
