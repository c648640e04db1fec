package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
)

// The most entries that a document may have. A model of 10,000 outputs has a
// few tens of thousands in its lists, and under a million in all.
const (
	maxListed  = 150_000
	maxMembers = 20_000
	maxTokens  = 3_000_000
)

var errTooManyEntries = errors.New("too many entries")

// Unmarshal is json.Unmarshal for a tenant's document, which the shared
// operator reads. Two bytes in a list can decode to hundreds, so the entries
// are counted before any memory is given to them.
func Unmarshal(data []byte, value any) error {
	if len(data) > 64<<10 {
		if err := countEntries(data); err != nil {
			return err
		}
	}
	return json.Unmarshal(data, value)
}

func countEntries(data []byte) error {
	type container struct {
		isList bool
		// numbers marks the lists of the empirical laws, which are long and decode to 8 bytes an entry.
		numbers bool
		tokens  int
	}
	decoder, open, listed := json.NewDecoder(bytes.NewReader(data)), []container{{}}, 0
	var previous json.Token
	for range maxTokens {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if token == json.Delim(']') || token == json.Delim('}') {
			open, previous = open[:len(open)-1], token
			continue
		}
		in := &open[len(open)-1]
		if in.tokens++; in.isList && !in.numbers {
			listed++
		}
		if listed > maxListed || !in.isList && in.tokens > 2*maxMembers {
			break
		}
		if delimiter, ok := token.(json.Delim); ok {
			numbers := !in.isList && (previous == "values" || previous == "weights")
			open = append(open, container{isList: delimiter == '[', numbers: numbers})
		}
		previous = token
	}
	return errTooManyEntries
}
