# The page, in build/web/. It takes the package from dist/, as any application would.
cmake_path(REPLACE_FILENAME PROJECT_BINARY_DIR web OUTPUT_VARIABLE site)
set(dist ${PROJECT_SOURCE_DIR}/dist)
set(query ${PROJECT_SOURCE_DIR}/examples/sqlite/query.sql)
file(GLOB sources CONFIGURE_DEPENDS *.ts *.css *.html *.svg ${PROJECT_SOURCE_DIR}/examples/scripts/*)
set(pyodide pyodide.mjs pyodide.asm.mjs pyodide.asm.wasm python_stdlib.zip pyodide-lock.json)
list(TRANSFORM pyodide PREPEND ${PROJECT_SOURCE_DIR}/node_modules/pyodide/)

add_custom_command(
  OUTPUT ${site}/index.html
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${site}
  COMMAND ${PROJECT_SOURCE_DIR}/node_modules/.bin/esbuild main.ts python-worker.ts style.css --bundle --splitting
          --format=esm --target=es2023 --minify-syntax --minify-whitespace --log-level=warning
          --alias:wasmscope=${dist}/index.js --alias:wasmscope/pyodide=${dist}/pyodide/index.js
          --loader:.sql=text --loader:.lua=text --loader:.py=text --outdir=${site}
  COMMAND ${CMAKE_COMMAND} -E copy index.html icon.svg ${dist}/wasmscope.wasm ${dist}/worker.js ${dist}/lua/lua.wasm
          $<TARGET_FILE:guest_sqlite> $<TARGET_FILE:guest_raytrace> ${site}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${site}/pyodide
  COMMAND ${CMAKE_COMMAND} -E copy ${pyodide} ${site}/pyodide
  DEPENDS ${sources} ${query} npm_package ${dist}/index.js ${dist}/lua/index.js ${dist}/pyodide/index.js
          guest_sqlite guest_raytrace
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling build/web/"
  VERBATIM)
add_custom_target(page DEPENDS ${site}/index.html)
