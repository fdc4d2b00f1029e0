#include "runtime/wasm/names.hpp"

#include "binary.hpp"
#include "support/wat.hpp"

namespace wasmscope::wasm {
namespace {

FunctionNames names_given(const Bytes& subsections) {
  static const Bytes stripped = assemble(R"((module
    (import "env" "imported" (func)) (import "env" "hidden" (func))
    (func (export "first") (export "second")) (func (export ""))
    (export "reexported" (func 1))))",
                                         {.names = false});
  return FunctionNames(*load_module(stripped + section(SectionId::custom, sized(bytes_of("name")) + subsections)));
}

std::string joined(const FunctionNames& names) {
  std::string text;
  for (std::uint32_t function = 0; function < names.size(); ++function) text += names[function] + ";";
  return text;
}

Bytes name_entry(std::uint32_t function, std::string_view name) { return leb(function) + sized(bytes_of(name)); }

}  // namespace

TEST_CASE("the name section comes first, and its names are kept as they are") {
  const Bytes module_name = Bytes{0} + sized(sized(bytes_of("app")));
  const Bytes entries =
      Bytes{4} + name_entry(0, "") + name_entry(2, "main") + name_entry(3, "a\xff\n") + name_entry(9, "x");
  const FunctionNames names = names_given(module_name + Bytes{1} + sized(entries));
  CHECK(names.has_name_section());
  CHECK(joined(names) == "imported;reexported;main;a\xff\n;");
}

TEST_CASE("without a sound name section, a function takes its export's name, its import's, or its index") {
  const Bytes cut_short = Bytes{1} + sized(Bytes{2} + name_entry(2, "main") + Bytes{3, 50, 'x'});
  for (const Bytes& subsections : {Bytes{}, Bytes{0, 1, 0}, Bytes{1, 99}, cut_short}) {
    const FunctionNames names = names_given(subsections);
    CHECK_FALSE(names.has_name_section());
    CHECK(joined(names) == "imported;reexported;first;wasm-function[3];");
  }
}

}  // namespace wasmscope::wasm
