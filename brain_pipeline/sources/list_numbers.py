"""Reads a list item's number from markup, and writes it in letters or Roman numerals, as Word and browsers do."""

_ROMAN = dict(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)
_LARGEST = 3999


def integer_or(attribute: str | None, default: int) -> int:
    return int(attribute) if attribute and attribute.isdecimal() and len(attribute) < 10 else default


def numeral(number: int, style: str) -> str:
    """`style` is how one is written: `a`, `A`, `i`, `I` or `01`. Any other gives digits."""
    if not 0 < number <= _LARGEST or style.lower() not in ("a", "i"):
        return f"{number:02}" if style == "01" else str(number)
    text = ""
    if style.lower() == "a":
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    else:
        for value, letters in _ROMAN.items():
            count, number = divmod(number, value)
            text += letters * count
    return text.upper() if style.isupper() else text
