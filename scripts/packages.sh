# Sourced by the other scripts: makes sure that system packages are there.

# Each argument is PACKAGE:PROOF, where PROOF is a command or a library that the Debian package provides.
# On Debian and Ubuntu the missing ones are installed; elsewhere they are named.
need_packages() {
  local entry missing=()
  for entry in "$@"; do
    is_provided "${entry#*:}" || missing+=("${entry%%:*}")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0

  local as_root=()
  [[ $EUID -eq 0 ]] || as_root=(sudo)
  if ! command -v apt-get >/dev/null || ! command -v "${as_root[0]:-apt-get}" >/dev/null; then
    echo "These may be missing; install them, or what your system calls them: ${missing[*]}" >&2
    return 0
  fi
  echo "Installing missing system packages: ${missing[*]}" >&2
  ${as_root[@]+"${as_root[@]}"} apt-get update -qq >&2
  ${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

is_provided() {
  case $1 in
    vulkan-driver) compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null || compgen -G '/etc/vulkan/icd.d/*.json' >/dev/null ;;
    lib*) [[ $(/sbin/ldconfig -p 2>/dev/null) == *"$1"* ]] ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

need_rust() {
  [[ ! -f $HOME/.cargo/env ]] || command -v cargo >/dev/null || source "$HOME/.cargo/env"
  command -v cargo >/dev/null || {
    echo "Rust is missing. tilemist needs 1.95 or later: see https://rustup.rs" >&2
    exit 1
  }
}

# Prints the folder of the conda-forge environment NAME, after making it from the packages that follow if it is new.
conda_prefix() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/tilemist-$1 conda
  shift
  if [[ ! -d $prefix/lib ]]; then
    conda=$(command -v micromamba mamba conda | head -n 1 || true)
    [[ -n $conda ]] || { echo "This needs micromamba, mamba or conda, to install: $*" >&2 && return 1; }
    echo "Installing $* from conda-forge into $prefix" >&2
    "$conda" create -y -q -p "$prefix" --override-channels -c conda-forge "$@" >&2 || return 1
  fi
  echo "$prefix"
}

TO_RENDER=(build-essential:cc libvulkan1:libvulkan.so.1 mesa-vulkan-drivers:vulkan-driver)
FOR_X11=(libxkbcommon-x11-0:libxkbcommon-x11.so.0 libxcursor1:libXcursor.so.1 libxi6:libXi.so.6 libx11-xcb1:libX11-xcb.so.1)
FOR_WAYLAND=(libwayland-client0:libwayland-client.so.0 libxkbcommon0:libxkbcommon.so.0)
TO_VALIDATE=(vulkan-validationlayers:libVkLayer_khronos_validation.so)
