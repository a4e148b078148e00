#!/usr/bin/env bash
# install-godot4.sh DIR: make DIR/bin/godot, from Debian unstable's packages. Stable has only Godot 3.
# The packages are unpacked into DIR, so the system's own stay as they are.
set -euo pipefail
dir=$(realpath -m "${1:?usage: install-godot4.sh DIR}")
is_installed() { [[ $("$dir/bin/godot" --headless --version 2>/dev/null) == 4.* ]]; }
is_installed && exit

# shellcheck disable=SC2016 # apt fills in the field
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -E '/debian/?$' | sed -n 1p) ||
  { echo "install-godot4: apt has no Debian mirror among its sources" >&2; exit 1; }

# An apt of its own, in which nothing is installed, also fetches the C library that Godot was built for.
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
mkdir -p "$apt"/{lists/partial,archives/partial,empty} "$dir"/{bin,root}
: >"$apt/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror unstable main" >"$apt/sources.list"
cat >"$apt/apt.conf" <<END
Dir::Cache "$apt";
Dir::State::Lists "$apt/lists";
Dir::State::Status "$apt/status";
Dir::State::Extended_States "$apt/extended_states";
Dir::Etc::SourceList "$apt/sources.list";
Dir::Etc::SourceParts "$apt/empty";
Dir::Etc::Preferences "$apt/status";
Dir::Etc::PreferencesParts "$apt/empty";
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
#clear APT::Update;
#clear Acquire::IndexTargets::deb::DEP-11;
END
apt-get -qq -c "$apt/apt.conf" --error-on=any update
apt-get -qq -c "$apt/apt.conf" --download-only --no-install-recommends install godot
for package in "$apt"/archives/*.deb; do dpkg-deb --extract "$package" "$dir/root"; done

loaders=("$dir"/root/usr/lib/*/ld-linux*)
libraries=$(dirname "${loaders[0]}")
printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' \
  "${loaders[0]}" "$libraries:$libraries/pulseaudio" "$dir/root/usr/bin/godot" >"$dir/bin/godot"
chmod +x "$dir/bin/godot"
is_installed || { echo "install-godot4: $dir/bin/godot does not run Godot 4" >&2; exit 1; }
