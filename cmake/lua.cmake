# Lua's source, fetched once into the per-user cache.
include_guard(GLOBAL)

set(WASMSCOPE_LUA_URL https://www.lua.org/ftp/lua-5.4.4.tar.gz CACHE STRING "Where to get Lua 5.4.4's tarball")

# Where lua.org is out of reach, the same tarball is in Debian 12's source package. apt gets it from the mirror that
# this machine already uses, with its state in `folder`, so it needs no root and leaves the system's lists alone.
function(wasmscope_fetch_lua_through_apt folder tarball)
  find_program(apt_get apt-get NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
  if(NOT apt_get)
    return()
  endif()
  cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_CODENAME)
  execute_process(COMMAND ${apt_get} indextargets --no-release-info --format "$(REPO_URI)"
    "Release: ${release}" "Component: main" OUTPUT_VARIABLE mirrors)
  string(REGEX MATCH "[^\n]+" mirror "${mirrors}")
  file(MAKE_DIRECTORY ${folder}/lists/partial ${folder}/empty)
  file(WRITE ${folder}/sources.list "deb-src ${mirror} bookworm main\n")
  set(apt ${apt_get} -qq -o Dir::Etc::SourceList=${folder}/sources.list -o Dir::Etc::SourceParts=${folder}/empty
    -o Dir::State::Lists=${folder}/lists -o Dir::Cache=${folder})
  execute_process(COMMAND ${apt} update OUTPUT_QUIET ERROR_QUIET)
  execute_process(COMMAND ${apt} source --download-only lua5.4 WORKING_DIRECTORY ${folder} OUTPUT_QUIET ERROR_QUIET)
  file(RENAME ${folder}/lua5.4_5.4.4.orig.tar.gz ${tarball} RESULT missing)
endfunction()

# Sets `include_dir` to the folder of Lua's headers, and `sources` to the .c files of its library.
function(wasmscope_find_lua include_dir sources)
  set(sha256 164c7849653b80ae67bec4b7473b884bf5cc8d2dca05653475ec2ed27b9ebf61)
  set(cache $ENV{WASMSCOPE_CACHE})
  if(NOT cache)
    set(cache ${PROJECT_BINARY_DIR}/_deps)
  endif()
  set(root ${cache}/lua-5.4.4)
  file(LOCK ${root}.lock GUARD FUNCTION)

  if(NOT EXISTS ${root})
    message(STATUS "Fetching Lua 5.4.4 into ${root} (first use only)")
    set(scratch ${root}.partial)
    set(tarball ${scratch}/lua.tar.gz)
    file(REMOVE_RECURSE ${scratch})
    file(DOWNLOAD ${WASMSCOPE_LUA_URL} ${tarball} TIMEOUT 30 STATUS status)
    file(SHA256 ${tarball} found)
    if(NOT found STREQUAL sha256)
      wasmscope_fetch_lua_through_apt(${scratch}/apt ${tarball})
      file(SHA256 ${tarball} found)
    endif()
    if(NOT found STREQUAL sha256)
      list(GET status 1 reason)
      message(FATAL_ERROR "Neither ${WASMSCOPE_LUA_URL} (${reason}) nor apt gave a tarball with SHA-256 ${sha256}. "
        "Set WASMSCOPE_LUA_URL to a copy of it.")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${tarball} DESTINATION ${scratch})
    file(RENAME ${scratch}/lua-5.4.4 ${root})
    file(REMOVE_RECURSE ${scratch})
  endif()

  file(GLOB library ${root}/src/*.c)
  list(FILTER library EXCLUDE REGEX "/luac?\\.c$")
  set(${include_dir} ${root}/src PARENT_SCOPE)
  set(${sources} ${library} PARENT_SCOPE)
endfunction()
