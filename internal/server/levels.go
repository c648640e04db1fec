package server

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/surrogate-operator/api/recipe"
	"example.com/surrogate-operator/model/manifest"
)

// categories has, for each of a model's inputs and then its constants, the levels if it is categorical.
type categories []*category

type category struct {
	*recipe.Categorical
	// numbered says that the levels are all numbers.
	// A number in a request is then a level, and otherwise the index of one.
	numbered bool
}

func newCategories(m *manifest.Manifest) categories {
	all := make(categories, len(m.Inputs)+len(m.Constants))
	add := func(i int, c *recipe.Categorical) {
		all[i] = &category{c, !slices.ContainsFunc(c.Levels, func(level recipe.Level) bool {
			_, err := strconv.ParseFloat(string(level), 64)
			return err != nil
		})}
	}
	for i, in := range m.Inputs {
		if in.Law.Categorical != nil {
			add(i, in.Law.Categorical)
		}
	}
	for k, c := range m.Constants {
		if c.Level != "" {
			add(len(m.Inputs)+k, &recipe.Categorical{Levels: []recipe.Level{recipe.Level(c.Level)}})
		}
	}
	return all
}

// resolve replaces the levels among some values by their indices. The values are rows of
// so many of the model's inputs, from the first on.
func (cs categories) resolve(v *values, first, width int) error {
	if v.texts == nil && !slices.ContainsFunc(cs[first:first+width], func(c *category) bool { return c != nil }) {
		return nil
	}
	for j, x := range v.numbers {
		c := cs[first+j%width]
		switch text, isText := v.texts[j]; {
		case isText && c == nil:
			return fmt.Errorf("value %d is %.40q, and must be a finite number", j+1, text)
		case isText:
			v.numbers[j] = float64(c.Index(text))
		case c != nil && c.numbered:
			v.numbers[j] = float64(c.Index(string(recipe.NumberLevel(x))))
		}
	}
	return nil
}

// values is a JSON array of numbers and levels, or of such arrays, read in order.
type values struct {
	numbers numbers
	// texts has the levels that were given as text, by their positions among the numbers.
	texts map[int]string
}

// A level takes far more memory than its shortest text, so a request may have only so many.
const mostLevels = 1 << 18

func (v *values) addLevel(level string) error {
	if v.texts == nil {
		v.texts = map[int]string{}
	}
	if len(v.texts) == mostLevels {
		return fmt.Errorf("it has more than %d levels as text: send fewer points at a time, or the levels' indices",
			mostLevels)
	}
	v.texts[len(v.numbers)], v.numbers = level, append(v.numbers, manifest.Unseen)
	return nil
}

// UnmarshalJSON is given valid JSON.
func (v *values) UnmarshalJSON(text []byte) error {
	if text[0] != '[' || !bytes.Contains(text, []byte{'"'}) {
		return v.numbers.UnmarshalJSON(text)
	}
	for d := jsontext.NewDecoder(bytes.NewBuffer(text)); ; {
		token, err := d.ReadToken()
		if err != nil {
			return err
		}
		switch kind := token.Kind(); {
		case kind == ']' && d.StackDepth() == 0:
			return nil
		case kind == '"':
			err = v.addLevel(token.String())
		case kind != '[' && kind != ']':
			var number float64
			if number, err = strconv.ParseFloat(token.String(), 64); err != nil {
				err = fmt.Errorf("value %d is %.40s, and must be a finite number", len(v.numbers)+1, token)
			}
			v.numbers = append(v.numbers, number)
		}
		if err != nil {
			return err
		}
	}
}

// readLevels reads the binary form of a BYTES tensor, in which each text follows its length.
func (v *values) readLevels(raw []byte) error {
	const prefix = 4
	for len(raw) > 0 {
		if len(raw) < prefix || uint64(binary.LittleEndian.Uint32(raw)) > uint64(len(raw)-prefix) {
			return fmt.Errorf("its binary data ends inside value %d", len(v.numbers)+1)
		}
		end := prefix + int(binary.LittleEndian.Uint32(raw))
		if err := v.addLevel(string(raw[prefix:end])); err != nil {
			return err
		}
		raw = raw[end:]
	}
	return nil
}
