# Puts the pinned toolchain on PATH, creating it on first use: source emsdk-env.sh (bash or zsh).
# It lives in a per-user cache; WASMSCOPE_CACHE chooses another folder.

wasmscope_create_prefix() {
  local prefix=$1 installer
  shift
  [ -f "$prefix/.complete" ] && return 0
  for installer in micromamba mamba conda ""; do
    command -v "$installer" >/dev/null 2>&1 && break
  done
  if [ -z "$installer" ]; then
    echo "wasmscope: install micromamba (https://mamba.readthedocs.io), mamba or conda, which fetches the toolchain" >&2
    return 1
  fi
  echo "Installing $1 into $prefix (first use only)" >&2
  rm -rf "$prefix"
  mkdir -p "$(dirname "$prefix")"
  if ! "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" \
    >"$prefix.log" 2>&1; then
    cat "$prefix.log" >&2
    echo "wasmscope: $installer could not create the toolchain" >&2
    return 1
  fi
  touch "$prefix/.complete"
}

wasmscope_activate() {
  local packages=(
    emscripten=4.0.9 clang-tools=21.1.8 compiler-rt=21.1.8 cmake=4.4.4 ninja=1.13.2 nodejs=24.16.0
    nlohmann_json=3.12.0 catch2=3.16.0 cpp-httplib=0.43.2 cli11=2.7.2 zlib=1.3.2 wabt=1.0.40
  )
  local cache=${WASMSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/wasmscope}
  # The folder is named after the pins, so changing one makes a new toolchain.
  local prefix
  prefix=$cache/toolchain-$(echo "${packages[@]}" | cksum | cut -d' ' -f1)
  # Emscripten's package brings Binaryen 117, which rejects the flags of an -O3 link.
  local binaryen=$cache/binaryen-121
  wasmscope_create_prefix "$prefix" "${packages[@]}" || return 1
  wasmscope_create_prefix "$binaryen" binaryen=121 || return 1

  export WASMSCOPE_CACHE=$cache WASMSCOPE_TOOLCHAIN=$prefix
  export EMSCRIPTEN_ROOT=$prefix/lib/emscripten-4.0.9
  export EM_BINARYEN_ROOT=$binaryen EM_LLVM_ROOT=$prefix/bin EM_NODE_JS=$prefix/bin/node
  export EM_CACHE=$prefix/emscripten-cache EMSDK_PYTHON=$prefix/bin/python3
  case ":$PATH:" in
    *":$prefix/bin:"*) ;;
    *) export PATH=$binaryen/bin:$prefix/bin:$PATH ;;
  esac
}

wasmscope_activate
