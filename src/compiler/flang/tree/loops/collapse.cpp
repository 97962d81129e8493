// Flang collapses only loops whose bounds ignore each other, and that have no code between them.
//
// A triangle becomes the rectangle around it, with a test:
//
//   do j = 1, n                     do j = 1, n
//     do i = 1, j        -->          do i = 1, n
//                                       if (i > j) cycle
//
// Any other loop that Flang cannot take, and those inside it, run in order within an iteration.
#include "compiler/flang/tree/loops/nests.h"
#include "compiler/flang/tree/rewrites.h"

namespace ferry::flang {
namespace {

// Whether an expression rises with the index (1), falls (-1) or ignores it (0); none if unknown.
using Slope = std::optional<int>;

int signOf(int64_t number) { return number < 0 ? -1 : 1; }

Slope slopeOf(Expr& expression, const parser::Name& index) {
  if (!mentions(expression, index)) return 0;
  if (nameOf(expression)) return 1;
  auto scaled = [&](Indirection<Expr>& part, std::optional<int64_t> factor) -> Slope {
    Slope slope = slopeOf(part.value(), index);
    return slope && factor ? Slope(*slope * signOf(*factor)) : std::nullopt;
  };
  auto sum = [](Slope a, Slope b) -> Slope {
    return a && b && *a * *b >= 0 ? Slope(*a != 0 ? *a : *b) : std::nullopt;
  };
  if (auto* inner = std::get_if<Expr::Parentheses>(&expression.u)) return scaled(inner->v, 1);
  if (auto* minus = std::get_if<Expr::Negate>(&expression.u)) return scaled(minus->v, -1);
  if (auto* add = std::get_if<Expr::Add>(&expression.u))
    return sum(scaled(std::get<0>(add->t), 1), scaled(std::get<1>(add->t), 1));
  if (auto* subtract = std::get_if<Expr::Subtract>(&expression.u))
    return sum(scaled(std::get<0>(subtract->t), 1), scaled(std::get<1>(subtract->t), -1));
  auto* product = std::get_if<Expr::Multiply>(&expression.u);
  if (!product) return std::nullopt;
  auto& [left, right] = product->t;
  return literalOf(left.value()) ? scaled(right, literalOf(left.value()))
                                 : scaled(left, literalOf(right.value()));
}

std::optional<int64_t> stepOf(const DoLoop& loop) {
  return loop.step() ? literalOf(*loop.step()) : 1;
}

// Moves the one bound that depends on the outer loop as far out as it ever is. Returns the test for
// an iteration that this adds; none if the loop is no such triangle. With both bounds moving, as in
// a band, the rectangle could be far larger.
std::optional<Expr> widen(const DoLoop& inner, const DoLoop& outer) {
  bool is_first = mentions(inner.first(), outer.index());
  Expr& bound = is_first ? inner.first() : inner.last();
  Slope slope = slopeOf(bound, outer.index());
  std::optional<int64_t> step = stepOf(inner), outer_step = stepOf(outer);
  if (!slope || !step || !outer_step ||
      (is_first && (mentions(inner.last(), outer.index()) || std::abs(*step) != 1)))
    return std::nullopt;

  bool is_upper = is_first == (*step < 0);
  Expr index = make::variable(inner.index()), limit = make::parentheses(copy(bound));
  Expr& extreme = (*slope * signOf(*outer_step) > 0) == is_upper ? outer.last() : outer.first();
  visit(bound, {.expression = [&](Expr& part) {
          if (const parser::Name* name = nameOf(part); name && name->source == outer.index().source)
            part = make::parentheses(copy(extreme));
        }});
  return is_upper ? make::binary<Expr::GT>(std::move(index), std::move(limit))
                  : make::binary<Expr::LT>(std::move(index), std::move(limit));
}

// Returns how many loops are then rectangular.
size_t makeRectangular(const std::vector<DoLoop>& nest, bool may_widen, CharBlock at) {
  Block tests;
  size_t depth = 1;
  for (; depth < nest.size(); depth++) {
    std::vector<DoLoop> outer(nest.data(), nest.data() + depth);
    std::erase_if(outer, [&](const DoLoop& loop) { return !nest[depth].dependsOn(loop); });
    if (outer.empty()) continue;
    std::optional<Expr> is_added =
        may_widen && outer.size() == 1 ? widen(nest[depth], outer[0]) : std::nullopt;
    if (!is_added) break;
    Statement skip =
        make::action(at, Indirection(parser::CycleStmt(std::optional<parser::Name>())));
    tests.push_back(make::ifThen(at, std::move(*is_added), listOf<Statement>(std::move(skip))));
  }
  for (Statement& test : tests) nest[depth - 1].prepend(std::move(test));
  return depth;
}

// The indices of the loops that are left would be private too.
void keepIndicesPrivate(LoopConstruct& construct, const DoLoop& innermost, size_t loops_left) {
  Specification& directive = directiveOf(construct);
  Block* block = innermost.block;
  for (; loops_left > 0; loops_left--) {
    auto next = llvm::find_if(*block, fortranConstructIn<parser::DoConstruct>);
    if (next == block->end()) return;
    auto* loop = fortranConstructIn<parser::DoConstruct>(*next);
    if (!loop->IsDoNormal()) return;
    const parser::Name& index =
        std::get<parser::LoopControl::Bounds>(loop->GetLoopControl()->u).name.thing;
    addPrivate(directive, index);
    block = &std::get<Block>(loop->t);
  }
}

size_t countLoops(Block& block) {
  size_t count = 0;
  visit(block, {.block = [&](Block& inner) {
          for (Statement& statement : inner)
            count += fortranConstructIn<parser::DoConstruct>(statement) ||
                     looseStatementIn<parser::LabelDoStmt>(statement);
        }});
  return count;
}

void fitCollapse(LoopConstruct& construct) {
  Specification& directive = directiveOf(construct);
  std::optional<size_t> wanted = collapseOf(directive);
  // Flang reports a `collapse` of more loops than there are.
  if (!wanted || *wanted < 2 || countLoops(std::get<Block>(construct.t)) < *wanted) return;
  std::vector<DoLoop> nest = perfectNestOf(construct);
  if (nest.empty()) return;
  // After `simd`, the indices have the values that the loops leave.
  bool shows_indices =
      hasLeaf(directive, Directive::OMPD_simd) && !hasLeaf(directive, Directive::OMPD_target);
  size_t depth = makeRectangular(nest, !shows_indices, directive.source);
  if (depth == *wanted) return;
  for (Clause& clause : clausesOf(directive))
    if (auto* collapse = std::get_if<Clause::Collapse>(&clause.u))
      unwrap(collapse->v) = make::integer(static_cast<int64_t>(depth));
  if (!shows_indices) keepIndicesPrivate(construct, nest[depth - 1], *wanted - depth);
}

}  // namespace

void fitCollapses(Tree& tree) { forEachLoopConstruct(tree, fitCollapse); }

}  // namespace ferry::flang
