// Rust's v0 names, by the grammar in the rustc book's "v0 Symbol Format". They are spelled as llvm-cxxfilt and the
// linker spell them: without crates' hashes.

#include <array>
#include <utility>

#include "runtime/symbols/demangle/allowance.hpp"
#include "runtime/symbols/demangle/schemes.hpp"
#include "runtime/symbols/demangle/unicode.hpp"

namespace wasmscope::symbols {
namespace {

constexpr std::string_view base62_digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// By their tags, from `a` to `z`.
constexpr std::array<std::string_view, 26> basic_types{
    "i8",   "bool", "char", "f64", "str", "f32", "",    "u8", "isize", "usize", "",    "i32", "u32",
    "i128", "u128", "_",    "",    "",    "i16", "u16", "()", "...",   "",      "i64", "u64", "!"};

bool is_between(char character, char first, char last) { return character >= first && character <= last; }

std::string quoted_character(std::string_view hex) {
  constexpr std::string_view escaped = "\t\r\n\\'";
  const std::uint64_t value = parse_hex(hex);
  const char ascii = static_cast<char>(std::min<std::uint64_t>(value, 0x7f));
  if (const std::size_t at = escaped.find(ascii); at != escaped.npos) return {'\'', '\\', "trn\\'"[at], '\''};
  return is_between(ascii, ' ', '~') ? std::string{'\'', ascii, '\''} : "'\\u{" + std::string(hex) + "}'";
}

/// Each method that is named after a rule of the grammar reads it and prints it.
class RustPrinter {
 public:
  explicit RustPrinter(std::string_view name)
      : allowance_(name), input_(name.substr(2, name.find_first_of(".$") - 2)) {}

  std::string symbol() {
    path(Context::value);
    if (next_ < input_.size()) skip_path();  // the crate that instantiated it
    if (next_ < input_.size()) throw Unreadable();
    return std::move(output_);
  }

 private:
  /// Generic arguments are written `::<T>` in a value, and in a trait object they may go on with `Item = T`.
  enum class Context : std::uint8_t { value, type, trait_object };

  char take() {
    if (next_ == input_.size()) throw Unreadable();
    return input_[next_++];
  }

  bool take_if(char tag) {
    const bool is_next = next_ < input_.size() && input_[next_] == tag;
    next_ += is_next;
    return is_next;
  }

  std::uint64_t take_base62() {
    if (take_if('_')) return 0;
    std::uint64_t value = 0;
    while (!take_if('_')) {
      const std::size_t digit = base62_digits.find(take());
      if (digit == base62_digits.npos) throw Unreadable();
      value = value * base62_digits.size() + digit;
    }
    return value + 1;
  }

  std::uint64_t take_optional_base62(char tag) { return take_if(tag) ? take_base62() + 1 : 0; }

  std::string take_identifier() {
    const bool is_punycode = take_if('u');
    std::size_t size = 0;
    do {
      const char digit = take();
      if (!is_between(digit, '0', '9') || size > input_.size()) throw Unreadable();
      size = size * 10 + (digit - '0');
    } while (size != 0 && next_ < input_.size() && is_between(input_[next_], '0', '9'));
    take_if('_');
    if (size > input_.size() - next_) throw Unreadable();
    const std::string_view text = input_.substr(std::exchange(next_, next_ + size), size);
    return is_punycode ? decode_punycode(text) : std::string(text);
  }

  void print(std::string_view text) {
    allowance_.spend(text.size());
    if (is_printing_) output_ += text;
  }

  /// Reads the items before the next `E`, and returns how many there were.
  template <typename Rule>
  std::size_t list(std::string_view separator, Rule item) {
    std::size_t count = 0;
    for (; !take_if('E'); ++count) {
      if (count != 0) print(separator);
      item();
    }
    return count;
  }

  /// After its `B`.
  template <typename Rule>
  void back_reference(Rule rule) {
    const std::size_t own_position = next_ - 1;
    const std::uint64_t target = take_base62();
    if (target >= own_position) throw Unreadable();
    if (!is_printing_) return;
    const std::size_t after = std::exchange(next_, target);
    rule();
    next_ = after;
  }

  void skip_path() {
    const bool was_printing = std::exchange(is_printing_, false);
    path(Context::type);
    is_printing_ = was_printing;
  }

  /// Returns whether it left its generic arguments open, as it does in a trait object.
  bool path(Context context) {
    return allowance_.nested([&] {
      bool is_open = false;
      switch (const char tag = take()) {
        case 'C':
          take_optional_base62('s');
          print(take_identifier());
          break;
        case 'N': nested_path(context); break;
        case 'M':
        case 'X':
        case 'Y': impl_path(tag); break;
        case 'I':
          path(inner(context));
          print(context == Context::value ? "::<" : "<");
          list(", ", [this] { generic_argument(); });
          is_open = context == Context::trait_object;
          if (!is_open) print(">");
          break;
        case 'B': back_reference([&] { is_open = path(context); }); break;
        default: throw Unreadable();
      }
      return is_open;
    });
  }

  static Context inner(Context context) { return std::min(context, Context::type); }

  void nested_path(Context context) {
    const char space = take();
    path(inner(context));
    const std::uint64_t number = take_optional_base62('s');
    const std::string name = take_identifier();
    if (is_between(space, 'a', 'z')) return print(name.empty() ? name : "::" + name);
    if (!is_between(space, 'A', 'Z')) throw Unreadable();
    print("::{");
    print(space == 'C' ? "closure" : space == 'S' ? "shim" : std::string_view(&space, 1));
    print(name.empty() ? name : ":" + name);
    print("#" + std::to_string(number) + "}");
  }

  /// `M` is an inherent impl, `X` a trait's impl, and `Y` a trait's own definition.
  void impl_path(char tag) {
    if (tag != 'Y') {
      take_optional_base62('s');
      skip_path();
    }
    print("<");
    type();
    if (tag != 'M') {
      print(" as ");
      path(Context::type);
    }
    print(">");
  }

  void generic_argument() {
    if (take_if('L')) return print(lifetime(take_base62()));
    if (take_if('K')) return constant();
    type();
  }

  /// `index` counts outwards from the last one bound.
  std::string lifetime(std::uint64_t index) const {
    if (index == 0) return "'_";
    if (index > bound_lifetimes_) throw Unreadable();
    const std::uint64_t depth = bound_lifetimes_ - index;
    return depth < 26 ? std::string{'\'', static_cast<char>('a' + depth)} : "'z" + std::to_string(depth - 25);
  }

  /// Reads `rule` within an optional `for<…>`.
  template <typename Rule>
  void binder(Rule rule) {
    const std::uint64_t count = take_optional_base62('G');
    for (std::uint64_t bound = 0; bound < count; ++bound) {
      ++bound_lifetimes_;
      print((bound == 0 ? "for<" : ", ") + lifetime(1));
    }
    if (count != 0) print("> ");
    rule();
    bound_lifetimes_ -= count;
  }

  void type() {
    allowance_.nested([this] {
      const char tag = take();
      if (is_between(tag, 'a', 'z') && !basic_types[tag - 'a'].empty()) return print(basic_types[tag - 'a']);
      switch (tag) {
        case 'A':
        case 'S': return array_type(tag == 'A');
        case 'T': print("("); return print(list(", ", [this] { type(); }) == 1 ? ",)" : ")");
        case 'R':
        case 'Q': return reference_type(tag == 'Q');
        case 'P':
        case 'O': print(tag == 'P' ? "*const " : "*mut "); return type();
        case 'F': return binder([this] { function_type(); });
        case 'D': return trait_object();
        case 'B': return back_reference([this] { type(); });
        default: --next_; path(Context::type);
      }
    });
  }

  void array_type(bool has_length) {
    print("[");
    type();
    if (has_length) {
      print("; ");
      constant();
    }
    print("]");
  }

  void reference_type(bool is_mutable) {
    print("&");
    if (const std::uint64_t index = take_if('L') ? take_base62() : 0) print(lifetime(index) + " ");
    if (is_mutable) print("mut ");
    type();
  }

  void function_type() {
    if (take_if('U')) print("unsafe ");
    if (take_if('K')) {
      std::string convention = take_if('C') ? "C" : take_identifier();
      std::ranges::replace(convention, '_', '-');
      print("extern \"" + convention + "\" ");
    }
    print("fn(");
    list(", ", [this] { type(); });
    print(")");
    if (take_if('u')) return;
    print(" -> ");
    type();
  }

  void trait_object() {
    print("dyn ");
    binder([this] { list(" + ", [this] { trait_with_bindings(); }); });
    if (!take_if('L')) throw Unreadable();
    if (const std::uint64_t index = take_base62()) print(" + " + lifetime(index));
  }

  void trait_with_bindings() {
    bool is_open = path(Context::trait_object);
    for (; take_if('p'); is_open = true) {
      print((is_open ? ", " : "<") + take_identifier() + " = ");
      type();
    }
    if (is_open) print(">");
  }

  /// Of the types that stable Rust allows.
  void constant() {
    const char tag = take();
    if (tag == 'p') return print("_");
    if (tag == 'B') return allowance_.nested([this] { back_reference([this] { constant(); }); });
    if (take_if('n')) print("-");
    std::string hex;
    while (!take_if('_')) hex += take();
    if (tag == 'b') return print(parse_hex(hex) != 0 ? "true" : "false");
    if (tag == 'c') return print(quoted_character(hex));
    if (!std::string_view("ahijlmnostxy").contains(tag)) throw Unreadable();
    print(hex.size() <= 16 ? std::to_string(parse_hex(hex)) : "0x" + hex);
  }

  Allowance allowance_;
  std::string_view input_;  // from after `_R` to any vendor's suffix
  std::size_t next_ = 0;
  std::string output_;
  bool is_printing_ = true;
  std::uint64_t bound_lifetimes_ = 0;
};

}  // namespace

std::string demangle_rust_v0(std::string_view name) { return RustPrinter(name).symbol(); }

}  // namespace wasmscope::symbols
