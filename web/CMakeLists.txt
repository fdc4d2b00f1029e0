# The page, in build/web/. It takes the package from dist/, as any application would.
cmake_path(REPLACE_FILENAME PROJECT_BINARY_DIR web OUTPUT_VARIABLE site)
set(dist ${PROJECT_SOURCE_DIR}/dist)
set(examples ${PROJECT_SOURCE_DIR}/examples)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.ts *.py *.css *.html *.svg *.cmake notices.txt ${examples}/scripts/* ${examples}/*.sql)

add_custom_command(
  OUTPUT ${site}/index.html
  COMMAND ${CMAKE_COMMAND} -DSITE=${site} -DGUESTS=$<TARGET_FILE_DIR:guest_sqlite>
          -P ${CMAKE_CURRENT_SOURCE_DIR}/assemble.cmake
  DEPENDS ${sources} npm_package ${dist}/index.js ${dist}/lua/index.js ${dist}/pyodide/index.js
          guest_sqlite guest_raytrace
  COMMENT "Bundling build/web/"
  VERBATIM)
add_custom_target(page DEPENDS ${site}/index.html)
