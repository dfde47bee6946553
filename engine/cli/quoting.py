"""Writing a word so that it can be pasted into this system's terminal."""

import re
import shlex
import sys

_EXPANDED_BY_POWERSHELL = re.compile(r"\$[\w({$?^]|[`“”„]")


def quoted(word: str) -> str:
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w-]+", word):
        return word
    if _EXPANDED_BY_POWERSHELL.search(word):  # no form suits both shells, and PowerShell is the usual one
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # A quote is doubled, and so are backslashes before one.
    return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""') + '"'
