// LLVM's demangler, held to an Allowance.

#include <cstdlib>
#include <memory>
#include <memory_resource>

#include "runtime/symbols/demangle/allowance.hpp"
#include "runtime/symbols/demangle/schemes.hpp"

// Without this it would include libc++abi's <cxxabi.h>, which clashes with other C++ libraries.
#ifndef _LIBCPP_VERBOSE_ABORT
#define _LIBCPP_VERBOSE_ABORT(...) std::abort()  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
#endif
// Some of its assertions are about the name, which may be anything.
#define DEMANGLE_ASSERT(condition, message) static_cast<void>(0)
#include <demangle/ItaniumDemangle.h>

/// The header leaves this to its user. It skips what tells local names apart: `_1`, `__12_`, or digits that end the
/// name.
const char* itanium_demangle::parse_discriminator(const char* first, const char* last) {
  const std::string_view rest(first, last);
  const auto digits_end = [rest](std::size_t start) { return rest.find_first_not_of("0123456789", start); };
  if (rest.starts_with("__")) {
    const std::size_t end = digits_end(2);
    return end != rest.npos && rest[end] == '_' ? first + end + 1 : first;
  }
  if (rest.starts_with('_')) return rest.size() > 1 && digits_end(1) != 1 ? first + 2 : first;
  return digits_end(0) == rest.npos ? last : first;
}

namespace wasmscope::symbols {
namespace {

namespace itanium = itanium_demangle;
using itanium::Node;

// NOLINTBEGIN(readability-identifier-naming, bugprone-derived-method-shadowing-base-method): the parser calls these
class NodeArena {
 public:
  template <typename Kind, typename... Arguments>
  Kind* makeNode(Arguments&&... arguments) {
    return new (memory_.allocate(sizeof(Kind))) Kind(std::forward<Arguments>(arguments)...);
  }
  void* allocateNodeArray(std::size_t size) { return memory_.allocate((size + 1) * sizeof(Node*)); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

/// The few rules that recurse without passing through these are bounded by the size of a name.
class ShallowParser : public itanium::AbstractManglingParser<ShallowParser, NodeArena> {
 public:
  explicit ShallowParser(std::string_view name)
      : AbstractManglingParser(name.data(), name.data() + name.size()), allowance_(name) {}

  Node* parseEncoding(bool with_parameters = true) {
    return allowance_.nested([&] { return AbstractManglingParser::parseEncoding(with_parameters); });
  }
  Node* parseType() {
    return allowance_.nested([&] { return AbstractManglingParser::parseType(); });
  }
  Node* parseExpr() {
    return allowance_.nested([&] { return AbstractManglingParser::parseExpr(); });
  }
  Node* parseTemplateArg() {
    return allowance_.nested([&] { return AbstractManglingParser::parseTemplateArg(); });
  }

 private:
  Allowance allowance_;
};
// NOLINTEND(readability-identifier-naming, bugprone-derived-method-shadowing-base-method)

/// Spends what printing a tree will cost, since printing cannot be stopped. Nodes are shared, and may form a cycle.
class PrintingCost {
 public:
  explicit PrintingCost(std::string_view name) : allowance_(name) {}

  void add(const Node* node) {
    if (node == nullptr) return;
    allowance_.nested([&] { node->visit([this](const auto* known) { this->add_parts(*known); }); });
  }

 private:
  template <typename Field>
  void add_field(const Field& field) {
    if constexpr (std::is_convertible_v<Field, const Node*>) {
      add(field);
    } else if constexpr (std::is_same_v<Field, itanium::NodeArray>) {
      for (const Node* node : field) add(node);
    } else if constexpr (std::is_same_v<Field, std::string_view>) {
      allowance_.spend(field.size());
    }
  }

  template <typename Kind>
  void add_fields(const Kind& node) {
    node.match([this](const auto&... fields) { (this->add_field(fields), ...); });
  }

  template <typename Kind>
  void add_parts(const Kind& node) {
    if constexpr (std::is_same_v<Kind, itanium::ForwardTemplateReference>) {
      add(node.Ref);
    } else if constexpr (std::is_same_v<Kind, itanium::ParameterPack>) {
      node.match([this](itanium::NodeArray elements) { add_pack(elements); });
    } else if constexpr (std::is_same_v<Kind, itanium::ParameterPackExpansion> ||
                         std::is_same_v<Kind, itanium::FoldExpr> ||
                         std::is_same_v<Kind, itanium::SizeofParamPackExpr>) {
      // These print what they hold once for each element of a pack in it.
      const std::size_t outer_pack = std::exchange(longest_pack_, 1);
      const std::size_t before = allowance_.spent();
      add_fields(node);
      allowance_.spend((allowance_.spent() - before) * (longest_pack_ - 1));
      longest_pack_ = outer_pack;
    } else {
      add_fields(node);
    }
  }

  void add_pack(itanium::NodeArray elements) {
    add_field(elements);
    longest_pack_ = std::max(longest_pack_, elements.size());
  }

  Allowance allowance_;
  std::size_t longest_pack_ = 1;  // within the innermost expansion
};

}  // namespace

std::string demangle_itanium(std::string_view name) {
  ShallowParser parser(name);
  const Node* tree = parser.parse();
  if (tree == nullptr) throw Unreadable();
  PrintingCost(name).add(tree);

  itanium::OutputBuffer output;
  tree->print(output);
  const std::unique_ptr<char, void (*)(void*)> owned(output.getBuffer(), std::free);
  Allowance(name).spend(output.getCurrentPosition());
  return std::string(output);
}

}  // namespace wasmscope::symbols
