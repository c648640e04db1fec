package table

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// kind is what a cell holds.
type kind uint8

const (
	number kind = iota
	missing
	text
)

// unknownMark is the decimal mark of a file whose numbers do not show one.
// A point is then a decimal point, and 1,234 is refused.
const unknownMark = 0

var powersOfTen = [...]float64{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22}

// scanNumber reads the plain number at the start of s, and returns its length, or 0 if there is none.
// It finds the number's end and nearly always its value in a single pass, where strconv would make a second.
func scanNumber(s string, mark byte) (float64, int) {
	const maxDigits = 19 // So many fit a uint64, after any leading zeros.
	var sign, mantissa uint64
	i := 0
	if len(s) > 0 && s[0] == '-' {
		i, sign = 1, 1<<63
	} else if len(s) > 0 && s[0] == '+' {
		i = 1
	}
	start := i
	for ; i < len(s) && s[i]-'0' < 10; i++ {
		mantissa = mantissa*10 + uint64(s[i]-'0')
	}
	digits, exponent, standard := i-start, 0, true
	if i < len(s) && s[i] == mark {
		start, standard = i+1, mark == '.'
		for i++; i < len(s) && s[i]-'0' < 10; i++ {
			mantissa = mantissa*10 + uint64(s[i]-'0')
		}
		digits, exponent = digits+i-start, start-i
	}
	if digits == 0 {
		return 0, 0
	}
	if i+1 < len(s) && (s[i]|0x20 == 'e' || s[i]|0x20 == 'd') {
		power, length := scanExponent(s[i+1:])
		if length > 0 {
			exponent, standard, i = exponent+power, standard && s[i]|0x20 == 'e', i+1+length
		}
	}
	for k := 0; digits > maxDigits && (s[k] < '1' || s[k] > '9') && s[k] < 'A'; k++ {
		if s[k] == '0' {
			digits--
		}
	}
	x, exact := scale(mantissa, exponent)
	if digits > maxDigits || !exact {
		return roundNumber(s[:i], standard), i
	}
	return math.Float64frombits(math.Float64bits(x) | sign), i
}

// scale returns mantissa * 10^exponent, and whether that is sure to be correctly rounded.
func scale(mantissa uint64, exponent int) (float64, bool) {
	switch short := mantissa <= 1<<53; {
	case exponent <= -len(powersOfTen) || exponent >= len(powersOfTen) || !short && exponent > 0:
		return 0, false
	case short && exponent > 0:
		return float64(int64(mantissa)) * powersOfTen[exponent], true
	case short:
		return float64(int64(mantissa)) / powersOfTen[-exponent], true
	}
	// The mantissa is the sum of two exact parts, and the remainder of a division is exact too. So only
	// the small correction is rounded, and that matters only if moving it a little changes the sum.
	high, low, power := 2048*float64(int64(mantissa>>11)), float64(int64(mantissa&2047)), powersOfTen[-exponent]
	quotient := high / power
	correction := (math.FMA(-quotient, power, high) + low) / power
	x := quotient + correction*(1+0x1p-40)
	return x, x == quotient+correction*(1-0x1p-40)
}

func scanExponent(s string) (power, length int) {
	i := 0
	if s[0] == '-' || s[0] == '+' {
		i++
	}
	start := i
	for ; i < len(s) && s[i]-'0' < 10; i++ {
		power = min(power*10+int(s[i]-'0'), 1<<20)
	}
	switch {
	case i == start:
		return 0, 0
	case s[0] == '-':
		return -power, i
	default:
		return power, i
	}
}

// roundNumber converts a number that scanNumber has delimited. One that overflows is NaN.
func roundNumber(s string, standard bool) float64 {
	if !standard {
		var room [40]byte
		respelled := append(room[:0], s...)
		for i, c := range respelled {
			if c == ',' {
				respelled[i] = '.'
			} else if c|0x20 == 'd' {
				respelled[i] = 'e'
			}
		}
		s = string(respelled)
	}
	x, _ := strconv.ParseFloat(s, 64)
	return finite(x)
}

// ParseNumber reads a finite number with a decimal point, in any spelling that a table may have.
func ParseNumber(cell string) (float64, bool) {
	x, k := parseCell(cell, unknownMark)
	return x, k == number && !math.IsNaN(x)
}

// parseCell reads a cell in any spelling. Whatever is not a number gives NaN.
func parseCell(cell string, mark byte) (float64, kind) {
	cell = strings.TrimSpace(cell)
	if mark != ',' {
		if x, n := scanNumber(cell, '.'); n == len(cell) && n > 0 {
			return x, number
		}
	}
	const longest = 400 // The largest float64, written out.
	if len(cell) > longest {
		return math.NaN(), text
	}
	cell = strings.ToLower(cell)
	switch {
	case cell == "true":
		return 1, number
	case cell == "false":
		return 0, number
	case isMissing(cell):
		return math.NaN(), missing
	case strings.IndexFunc(cell, unicode.IsDigit) < 0 || cell[0] >= 'a' && cell[0] <= 'z':
		return math.NaN(), text
	case strings.ContainsFunc(cell, func(r rune) bool { return unicode.Is(unicode.No, r) }):
		return math.NaN(), text // Respelled, 10³ would be 103.
	}
	if plain, ok := respell(cell, mark); ok {
		if x, n := scanNumber(plain, '.'); n == len(plain) && n > 0 {
			return x, number
		}
	}
	return math.NaN(), text
}

// isMissing reports whether a cell in lower case is one of the ways in which programs and people write "no value".
func isMissing(cell string) bool {
	switch cell = strings.TrimLeft(cell, "+-"); cell {
	case "", ".", "?", "\u2013", "\u2014", "\u221e", "na", "n/a", "n.a.", "<na>", "nan", "nan(ind)", "nanq", "inf", "infinity",
		"null", "none", "nil", "missing", "fail", "failed", "error", "crash", "crashed",
		"#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!":
		return true
	}
	// The first is Microsoft's C library, and the second Fortran's overflow of a field.
	return strings.HasPrefix(cell, "1.#") || strings.Trim(cell, "*") == ""
}

// respell rewrites a number from a spreadsheet, a document or Fortran with a plain sign, digits, point and exponent.
func respell(cell string, mark byte) (string, bool) {
	cell = strings.ReplaceAll(norm.NFKC.String(cell), "\u2212", "-")
	sign := ""
	if cell[0] == '-' || cell[0] == '+' {
		sign, cell = cell[:1], cell[1:]
	}
	exponent := ""
	if i := strings.IndexAny(cell, "ed"); i >= 0 {
		cell, exponent = cell[:i], cell[i:]
	} else if i := len(cell) - 4; i > 1 && (cell[i] == '-' || cell[i] == '+') && strings.IndexByte(cell[:2], '.') >= 0 {
		cell, exponent = cell[:i], "e"+cell[i:] // Fortran drops the letter from an exponent of three digits.
	}
	point, group := ".", ","
	if mark == ',' {
		point, group = ",", "."
	}
	whole, fraction, _ := strings.Cut(cell, point)
	if i := strings.IndexAny(whole, group+" '"); i >= 0 {
		if !grouped(whole, whole[i:i+1]) || mark == unknownMark && markOf(cell) != '.' && whole[i] == ',' {
			return "", false
		}
		whole = strings.ReplaceAll(whole, whole[i:i+1], "")
	}
	return sign + whole + "." + fraction + exponent, true
}

// grouped reports whether a whole number is in groups of thousands.
func grouped(whole, separator string) bool {
	groups := strings.Split(whole, separator)
	for i, group := range groups {
		if len(group) != 3 && (i > 0 || len(group) == 0 || len(group) > 3) {
			return false
		}
	}
	return whole[0] != '0'
}

// markOf returns the decimal mark that a number proves. One like 1,234 or 1.234 proves none.
func markOf(cell string) byte {
	cell = strings.TrimLeft(cell, " +-\u2212")
	last := strings.LastIndexAny(cell, ".,")
	if last < 0 {
		return unknownMark
	}
	mark := cell[last]
	switch first := strings.IndexAny(cell, ".,"); {
	case cell[first] == mark && first != last:
		return '.' + ',' - mark
	case first == last && grouped(cell, string(mark)):
		return unknownMark
	default:
		return mark
	}
}
