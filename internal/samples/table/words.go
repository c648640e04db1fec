package table

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"example.com/surrogate-operator/api/recipe"
)

// Kind is what a cell holds.
type Kind uint8

// The kinds of cell. Missing is an empty one, a number that is not finite, or a mark such as NA.
const (
	Number Kind = iota
	Missing
	Text
)

// Word is a cell that a float64 cannot hold: text, a mark of no value, or a whole number with too many digits.
type Word struct {
	Text string
	Kind Kind
}

// Words holds the words of a file. A row has a word's index as the payload of a NaN, so that
// text takes no room in a table of numbers, and moves with its cell.
type Words struct {
	list  []Word
	known map[string]float64
	// HasText says that some cell is text or padding.
	HasText bool
	// bytes counts the memory that has not been reserved yet.
	bytes int
	// given is the decimal mark that the user gave, and seen that of the numbers which were stored as text so far.
	given, seen byte
}

const (
	wordBits = 0x7ffc << 48
	// MaxWhole is the size from which a float64 no longer tells whole numbers apart.
	MaxWhole = 1 << 53
)

// Every file has these words. padding fills the places that a list lacks, where others are longer.
var empty, padding = math.Float64frombits(wordBits), math.Float64frombits(wordBits | 1)

func newWords(decimal recipe.Decimal) *Words {
	return &Words{list: []Word{{"", Missing}, {"a shorter list than in other rows", Text}}, given: marks[decimal]}
}

// IsEmpty reports whether a cell holds nothing at all.
func IsEmpty(x float64) bool { return math.Float64bits(x) == wordBits }

// IsPadding reports whether a cell lies beyond the end of its list.
func IsPadding(x float64) bool { return math.Float64bits(x) == wordBits|1 }

// Word returns what a cell holds. Its text is empty for a plain number.
func (w *Words) Word(x float64) Word {
	if isNumber(x) {
		return Word{}
	}
	if i := math.Float64bits(x) ^ wordBits; i < uint64(len(w.list)) {
		return w.list[i]
	}
	return Word{"NaN", Missing}
}

// Number returns a cell's value, or NaN if it has none.
func (w *Words) Number(x float64) float64 {
	if !isNumber(x) && w.Word(x).Kind == Number {
		x, _ = strconv.ParseFloat(w.Word(x).Text, 64)
	}
	return x
}

// Label returns a cell as a key or a level, in a form in which 7, 007 and 7.0 are the same.
// It is empty for no value. "None" and "Na" are labels, as a coating may be none and a coolant sodium.
func (w *Words) Label(x float64) string {
	if isNumber(x) {
		return strconv.FormatFloat(x+0, 'f', -1, 64) // Adding zero takes the sign off a zero.
	}
	if word := w.Word(x); word.Kind != Missing || strings.EqualFold(word.Text, "none") || word.Text == "Na" {
		return word.Text
	}
	return ""
}

// Cell returns the cell for text among typed values, where no first rows show a decimal mark.
// A number whose mark disagrees with those before it is text, so that 1.234 is never misread beside 0,5.
func (w *Words) Cell(text string) float64 {
	text = strings.TrimSpace(text)
	mark := cmp.Or(w.given, markOf(text))
	if mark == unknownMark && w.seen == ',' && strings.Contains(text, ",") {
		mark = ','
	}
	x, k := parseCell(text, mark)
	if k == Number && w.given == unknownMark && strings.ContainsAny(text, ".,") {
		if w.seen != unknownMark && w.seen != orPoint(mark) {
			return w.value(text, math.NaN(), Text)
		}
		w.seen = orPoint(mark)
	}
	return w.value(text, x, k)
}

// value returns the cell for some text, which has been parsed as x of kind k.
func (w *Words) value(text string, x float64, k Kind) float64 {
	// Labels of runs never repeat, and there is no gain in looking for them.
	const maxKnown, overhead = 4096, 32
	if k == Number && (!(math.Abs(x) >= MaxWhole) || !isWhole(strings.TrimPrefix(text, "-"))) {
		return x
	} else if text == "" {
		return empty
	}
	if cell, ok := w.known[text]; ok && w.Word(cell).Kind == k {
		return cell
	}
	cell, word := math.Float64frombits(wordBits|uint64(len(w.list))), Word{CleanName(text), k}
	w.list, w.bytes, w.HasText = append(w.list, word), w.bytes+len(word.Text)+overhead, w.HasText || k == Text
	if w.known == nil {
		w.known = map[string]float64{}
	}
	if len(w.known) < maxKnown && text == word.Text {
		w.known[word.Text] = cell
	}
	return cell
}

// cost returns the memory of the words that are new since the last call, counted in values.
func (w *Words) cost() int {
	values := w.bytes / 8
	w.bytes -= 8 * values
	return values
}

// Excerpt shortens a user's text for a message.
func Excerpt(text string) string {
	const length = 60
	if len(text) > length {
		text = text[:length] + "..."
	}
	return strings.ToValidUTF8(text, "?")
}

var invisible = strings.NewReplacer("\ufeff", "", "\u200b", "", "\x00", "", "\u00a0", " ", "\t", " ", "\r", " ",
	"\n", " ")

// CleanName returns a name or a label as it is matched and shown, and in memory of its own.
func CleanName(name string) string {
	name = strings.TrimSpace(invisible.Replace(norm.NFC.String(name[:min(len(name), maxName)])))
	// An apostrophe keeps a spreadsheet from taking such a name for a formula.
	if len(name) > 1 && name[0] == '\'' && strings.IndexByte("=+-@", name[1]) >= 0 {
		name = name[1:]
	}
	return strings.Clone(strings.ToValidUTF8(name, "?"))
}

// Pattern compiles a regular expression on first use, so that a program that reads no samples does not wait for it.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var punctuation = strings.NewReplacer("_", "", "-", "", ".", "", ":", "", "#", "", "%", "", "[", "", "]", "", " ", "")

// Plain returns a name in lower case without its punctuation.
func Plain(name string) string { return punctuation.Replace(strings.ToLower(name)) }

var identifier = Pattern(`^(id|idx|index|number|` +
	`(run|case|sample|eval|job|sim|simulation|trial|row|design|realization)(id|idx|index|number|no|nr|num|name)?)$`)

// IsIdentifier reports whether a column's name says that it numbers or labels the runs.
func IsIdentifier(name string) bool { return identifier().MatchString(Plain(name)) }
