# shellcheck shell=bash
# require PACKAGE...: installs the Debian packages that are missing, and says so.
# Without apt it names them and goes on, so that CMake can report what it does not find.
require() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# require_environment FOLDER SPECIFICATION...: makes a conda-forge environment in FOLDER, and says
# so. A specification is a package, or `--file` and an environment file. The environment is kept
# until those change.
require_environment() {
  local folder=$1 wanted
  shift
  wanted=$(if [[ $1 == --file ]]; then cat "$2"; else echo "$*"; fi)
  [[ -f $folder/specification && $(<"$folder/specification") == "$wanted" ]] && return
  echo "Installing $* into $folder, which needs micromamba" >&2
  micromamba create -y -q -p "$folder" --override-channels -c conda-forge "$@" >&2
  echo "$wanted" >"$folder/specification"
}
