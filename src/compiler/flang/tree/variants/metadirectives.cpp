// Flang lowers no `metadirective`. Each variant that may be chosen gets a copy of the code:
//
//   !$omp metadirective when(user={condition(n > 99)}: parallel do)   -->   if (n > 99) then
//   do i = 1, n                                                               !$omp parallel do
//                                                                             do i = 1, n ...
//                                                                           else
//                                                                             do i = 1, n ...
//
// Nothing may come between `target` and `teams`, so if a variant has `teams` the host chooses, and
// each variant gets a kernel of its own.
#include "compiler/flang/tree/variants/selectors.h"
#include "compiler/flang/tree/variants/variants.h"

namespace ferry::flang {
namespace {

using llvm::omp::Association;
using Place = Block::iterator;

// disguises.cpp has marked the directives of `begin metadirective` and `end metadirective`.
bool isDelimiter(Specification& directive) { return findClause<Clause::Full>(directive); }
bool isEnd(Specification& directive) {
  return isDelimiter(directive) && clausesOf(directive).size() == 1;
}

Specification* metadirectiveIn(Statement& statement) {
  Specification* directive = anyDirectiveOf(statement);
  return directive && directive->DirId() == Directive::OMPD_metadirective ? directive : nullptr;
}

struct Variants {
  std::vector<Selector> selectors;
  std::vector<const Specification*> directives;  // for each, then the fall-back; null for nothing

  bool any(const std::function<bool(const Specification&)>& holds) const {
    return llvm::any_of(directives,
                        [&](const Specification* variant) { return variant && holds(*variant); });
  }
  bool hasAssociation(Association wanted) const {
    return any([&](const Specification& variant) {
      return llvm::omp::getDirectiveAssociation(variant.DirId()) == wanted;
    });
  }
};

Variants variantsOf(Specification& directive, const Tree& tree) {
  auto unless_nothing = [](const Specification* variant) {
    return variant && variant->DirId() != Directive::OMPD_nothing ? variant : nullptr;
  };
  Variants variants;
  const Specification* fallback = nullptr;
  for (Clause& clause : clausesOf(directive)) {
    auto* otherwise = std::get_if<Clause::Otherwise>(&clause.u);
    auto* by_default = std::get_if<Clause::Default>(&clause.u);
    if (auto* when = std::get_if<Clause::When>(&clause.u)) {
      auto& [modifiers, variant] = when->v.t;
      const auto* selector = findModifier<parser::OmpContextSelector>(modifiers);
      if (!selector)
        failAt(tree.locate(clause.source), "'when' needs a context selector before a colon");
      variants.selectors.push_back(readSelector(*selector, tree));
      variants.directives.push_back(unless_nothing(variant ? &variant->value() : nullptr));
    } else if (otherwise) {
      if (otherwise->v && otherwise->v->v) fallback = &otherwise->v->v->value();
    } else if (by_default && by_default->v.u.index() == 1) {
      fallback = &std::get<1>(by_default->v.u).value();
    } else if (!std::holds_alternative<Clause::Full>(clause.u)) {
      failAt(tree.locate(clause.source),
             "a metadirective takes only 'when', 'otherwise' and 'default'");
    }
  }
  variants.directives.push_back(unless_nothing(fallback));
  if (variants.any([](const Specification& variant) {
        return llvm::omp::getDirectiveCategory(variant.DirId()) !=
                   llvm::omp::Category::Executable ||
               hasLeaf(variant, Directive::OMPD_sections) ||
               llvm::is_contained({Directive::OMPD_cancel, Directive::OMPD_cancellation_point,
                                   Directive::OMPD_dispatch, Directive::OMPD_allocators},
                                  variant.DirId());
      }))
    failAt(tree.locate(directive.source),
           "Ferry cannot choose this kind of directive in a metadirective; choose it with the "
           "preprocessor or an IF construct");
  return variants;
}

// Just past the statement, or past all of a loop that ends at a label.
Place endOfStatement(Place start, Place limit) {
  auto* executable = std::get_if<parser::ExecutableConstruct>(&start->u);
  using LabelDo = parser::Statement<Indirection<parser::LabelDoStmt>>;
  auto* loop = executable ? std::get_if<LabelDo>(&executable->u) : nullptr;
  bool found = !loop;
  while (!found && std::next(start) != limit)
    visit(*++start, {.label = [&](parser::Label& label, bool is_definition) {
      found |= is_definition && label == std::get<0>(loop->statement.value().t);
    }});
  return std::next(start);
}

// Moves out the statements that the variants apply to.
Block takeBody(Block& block, Place place, const Variants& variants, const Tree& tree) {
  Specification& directive = *metadirectiveIn(*place);
  Place first = std::next(place), last = first;
  if (isEnd(directive)) failAt(tree.locate(directive.source), "this ends no 'begin metadirective'");
  if (isDelimiter(directive)) {
    for (int depth = 1;; ++last) {
      if (last == block.end())
        failAt(tree.locate(directive.source),
               "'begin metadirective' needs an 'end metadirective' in the same block");
      if (Specification* inner = metadirectiveIn(*last); inner && isDelimiter(*inner))
        depth += isEnd(*inner) ? -1 : 1;
      if (depth == 0) break;
    }
    *last = make::action(directive.source, parser::ContinueStmt());
  } else if (variants.hasAssociation(Association::LoopNest) ||
             variants.hasAssociation(Association::Block)) {
    bool needs_block = variants.any([](const Specification& variant) {
      return llvm::omp::getDirectiveAssociation(variant.DirId()) == Association::Block &&
             variant.DirId() != Directive::OMPD_atomic;
    });
    if (first == block.end() || metadirectiveIn(*first) || (needs_block && !declarationsOf(*first)))
      failAt(tree.locate(directive.source),
             "this metadirective has no loop or BLOCK construct to apply to; use 'begin "
             "metadirective' and 'end metadirective'");
    last = endOfStatement(first, block.end());
  }
  Block body;
  body.splice(body.end(), block, first, last);
  if (isDelimiter(directive)) block.erase(last);
  return body;
}

Block apply(const Specification* variant, Block body, CharBlock at) {
  if (!variant) return body;
  Specification directive = copy(*variant);
  directive.source = at;
  if (llvm::omp::getDirectiveAssociation(variant->DirId()) != Association::None)
    return listOf<Statement>(make::construct(std::move(directive), std::move(body)));
  body.push_front(make::construct(std::move(directive)));
  return body;
}

// At the start of a procedure's statements, the parser takes a metadirective for a declaration.
void reclaim(SpecificationPart& part, Block& body) {
  using Declarative = parser::OpenMPDeclarativeConstruct;
  Place start = body.begin();
  bool has_started = false;
  auto take = [&](Declarative& construct) {
    auto* metadirective = std::get_if<parser::OmpMetadirectiveDirective>(&construct.u);
    if (!metadirective) return false;
    has_started = true;
    body.emplace(start, parser::ExecutableConstruct(Indirection(parser::OpenMPConstruct(
                            parser::OpenMPStandaloneConstruct(std::move(*metadirective))))));
    return true;
  };
  std::get<std::list<Declarative>>(part.t).remove_if(take);
  entriesOf(part).remove_if([&](parser::DeclarationConstruct& entry) {
    if (auto* construct = declarationIn<Declarative>(entry)) return take(*construct);
    auto* assignment =
        has_started
            ? std::get_if<parser::Statement<Indirection<parser::StmtFunctionStmt>>>(&entry.u)
            : nullptr;
    if (!assignment) return false;
    body.insert(
        start,
        make::action(assignment->source,
                     std::move(assignment->statement.value().ConvertToAssignment().statement)));
    return true;
  });
}

class Expander {
 public:
  explicit Expander(Tree& tree) : tree_(tree), chooser_(tree) {}

  void expand(Block& block, const Context& context) {
    for (Place place = block.begin(); place != block.end();) {
      if (metadirectiveIn(*place)) {
        *place = choose(block, place, context, nullptr);
      } else if (Block* region = regionThatChoosesTeams(*place)) {
        *place = choose(*region, region->begin(), {Directive::OMPD_target}, &*place);
      } else {
        for (Block* inner : blocksOf(*place)) {
          if (SpecificationPart* part = declarationsOf(*place)) reclaim(*part, *inner);
          expand(*inner, contextInside(*place, context));
        }
        ++place;
      }
    }
  }

 private:
  Block* regionThatChoosesTeams(Statement& statement) {
    Specification* target = directiveOf(statement);
    if (!target || target->DirId() != Directive::OMPD_target) return nullptr;
    Block* region = blocksOf(statement).front();
    Specification* first = region->empty() ? nullptr : metadirectiveIn(region->front());
    auto has_teams = [](const Specification& variant) {
      return hasLeaf(variant, Directive::OMPD_teams);
    };
    return first && variantsOf(*first, tree_).any(has_teams) ? region : nullptr;
  }

  // The result stands for the metadirective, or for `target` if there is one.
  Statement choose(Block& block, Place place, const Context& context, Statement* target) {
    CharBlock at = metadirectiveIn(*place)->source;
    Variants variants = variantsOf(*metadirectiveIn(*place), tree_);
    Block body = takeBody(block, place, variants, tree_);
    std::vector<const Selector*> selectors;
    selectors.reserve(variants.selectors.size());
    for (const Selector& selector : variants.selectors) selectors.push_back(&selector);
    std::vector<Candidate> candidates = chooser_.rank(selectors, context);
    bool is_first = true;
    auto build = [&](std::optional<size_t> index) {
      // One copy keeps the original's labels and FORMAT statements.
      Block own = chooser_.duplicate(body);
      if (std::exchange(is_first, false)) own.swap(body);
      Block code = apply(variants.directives[index.value_or(selectors.size())], std::move(own), at);
      if (!target) return code;
      Block whole = chooser_.duplicate(listOf<Statement>(copy(*target)));
      Block& region = *blocksOf(whole.front()).front();
      region.pop_front();
      region.splice(region.begin(), code);
      return whole;
    };
    return chooser_.choose(at, candidates, build, target ? directiveOf(*target) : nullptr);
  }

  Tree& tree_;
  Chooser chooser_;
};

}  // namespace

void expandMetadirectives(Tree& tree) {
  bool has_any = false;
  visit(tree.program, {.directive = [&](Specification& directive) {
          has_any |= directive.DirId() == Directive::OMPD_metadirective;
        }});
  if (!has_any) return;
  Expander expander(tree);
  forEachScope(tree.program, [&](Scope& scope) {
    Block none;
    reclaim(*scope.declarations, scope.body ? *scope.body : none);
    if (!none.empty())
      failAt(tree.locate(metadirectiveIn(none.front())->source),
             "Ferry cannot choose among declarations with a metadirective; use the preprocessor");
    if (scope.body) expander.expand(*scope.body, {});
  });
}

}  // namespace ferry::flang
