"""The backslash escapes of `$'...'`."""

import re

from shall.bash.limits import Refused
from shall.effects import marks

_ESCAPE = re.compile(
    rb"\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|(u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8})|c([A-Za-z\[])|(x\{|.))",
    re.DOTALL,
)
_NAMED = dict(zip(b"abeEfnrtv\\'\"?", b"\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def decode_escapes(text: str) -> str:
    # Split at the marks, so that one which escapes spell out is told from one that was there.
    pieces = re.split("([\ufdd0-\ufdef]+)", text)
    for index in range(0, len(pieces), 2):
        decoded = _ESCAPE.sub(_byte_values, pieces[index].encode(errors="replace"))
        pieces[index] = decoded.decode(errors="replace")
        if not marks.is_known(pieces[index]):
            raise Refused("an escape for a Unicode noncharacter")
    return "".join(pieces).partition("\0")[0]


def _byte_values(escape: re.Match[bytes]) -> bytes:
    octal, hexadecimal, code_point, control, other = escape.groups()
    if octal or hexadecimal:
        return bytes([int(octal, 8) & 0xFF if octal else int(hexadecimal, 16)])
    if control:
        return bytes([control[0] & 0x1F])
    if code_point and (number := int(code_point[1:], 16)) <= 0x10FFFF:
        return chr(number).encode(errors="replace")
    if code_point or other in (b"c", b"x{"):
        raise Refused("an unusual escape in $'...'")
    return bytes([_NAMED[other[0]]]) if other[0] in _NAMED else escape[0]
