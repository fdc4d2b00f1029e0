#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/wasm/limits.hpp"
#include "runtime/wasm/module.hpp"
#include "runtime/wasm/opcode.hpp"

namespace wasmscope::wasm {

using Types = std::span<const ValType>;

/// The operand types and open blocks at one point of a function body. Every check throws LoadError.
class TypeStack {
 public:
  /// What dead code gets when it pops more than it pushed. It matches every type.
  static constexpr ValType any{0};

  struct Block {
    Opcode opener;  // or the else, catch or catch_all that began its current part
    bool is_dead;   // control cannot reach this point of it
    ValType* floor;
    Types params;
    Types results;

    Types label_types() const { return opener == Opcode::loop ? params : results; }
  };

  explicit TypeStack(std::span<const std::uint8_t> module_bytes) : module_bytes_(module_bytes) {}

  /// Errors are reported against the instruction that starts here.
  void move_to(std::uint32_t offset) { offset_ = offset; }
  std::uint32_t offset() const { return offset_; }

  void push(ValType type) {
    limit::operands.check(top_ - storage_.get() + 1, offset_);
    *top_++ = type;
  }
  void push(Types types) {
    if (types.empty()) return;
    limit::operands.check(top_ - storage_.get() + types.size(), offset_);
    top_ = std::ranges::copy(types, top_).out;
  }

  void pop(ValType expected) {
    if (top_ != floor_ && top_[-1] == expected) [[likely]] {
      --top_;
    } else {
      pop_checked({&expected, 1});
    }
  }
  void pop(Types expected) {
    if (!expected.empty()) pop_checked(expected);
  }
  ValType pop_any() {
    if (top_ != floor_) return *--top_;
    if (!innermost().is_dead) refuse_operands("a value", 1);
    return any;
  }
  /// Checks the top of the stack and leaves it as it is.
  void expect(Types expected) const;

  bool has_blocks() const { return !blocks_.empty(); }
  /// has_blocks() holds for the rest.
  const Block& innermost() const { return blocks_.back(); }
  const Block& outermost() const { return blocks_.front(); }
  const Block& label(std::uint32_t depth) const {
    if (depth >= blocks_.size()) throw_invalid(offset_, "unknown label ", depth);
    return blocks_[blocks_.size() - 1 - depth];
  }

  /// Opens a block on an empty stack of its own.
  void open(Opcode opener, Types params, Types results) {
    limit::nesting.check(blocks_.size(), offset_);  // the function's own block is not counted
    blocks_.push_back({opener, false, top_, params, results});
    floor_ = top_;
  }
  /// Ends a part of the innermost block, which must have left exactly its results, and begins the next.
  void next_part(Opcode opener) {
    pop_results();
    blocks_.back().opener = opener;
    blocks_.back().is_dead = false;
  }
  /// Ends the innermost block and hands its results to the one around it.
  void close() {
    pop_results();
    const Types results = innermost().results;
    blocks_.pop_back();
    if (blocks_.empty()) return;
    floor_ = innermost().floor;
    push(results);
  }
  void mark_dead() {
    top_ = floor_;
    blocks_.back().is_dead = true;
  }

 private:
  std::size_t height() const { return top_ - floor_; }
  void pop_checked(Types expected);
  void pop_results() {
    if (height() > innermost().results.size()) refuse_operands(to_string(innermost().results), height());
    pop(innermost().results);
  }
  [[noreturn]] void refuse_operands(std::string_view expected, std::size_t shown) const;

  std::span<const std::uint8_t> module_bytes_;
  std::uint32_t offset_ = 0;
  std::unique_ptr<ValType[]> storage_ = std::make_unique_for_overwrite<ValType[]>(limit::operands.max);
  ValType* top_ = storage_.get();
  ValType* floor_ = top_;  // the innermost block's
  std::vector<Block> blocks_;
};

}  // namespace wasmscope::wasm
