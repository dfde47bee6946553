#!/bin/sh
# Put Ensemble Lab in this user's menu, and let it open .elab and .elmodel files. With --remove, undo that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/ensemble-lab.desktop
types=$data/mime/packages/ensemble-lab.xml
icon=$data/icons/hicolor/scalable/apps/ensemble-lab.svg

mkdir -p "${entry%/*}" "${types%/*}" "${icon%/*}"
if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$types" "$icon"
    echo "Ensemble Lab is no longer in the menu."
else
    # A desktop entry has escapes of its own, on top of a shell's.
    program=$(printf '%s' "$here/ensemble-lab" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v '^Exec=' "$here/desktop/ensemble-lab.desktop"; printf 'Exec="%s" --desktop %%f\n' "$program"; } >"$entry"
    cat "$here/desktop/ensemble-lab.xml" >"$types"
    cat "$here/desktop/ensemble-lab.svg" >"$icon"
    echo "Ensemble Lab is in the menu. Run this again if you move its folder."
fi
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
