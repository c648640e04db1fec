package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	strict "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// eachDocument passes on each YAML or JSON document as JSON.
// It uses kubectl's parser, so that a file means the same to both.
func eachDocument(r io.Reader, use func([]byte) error) error {
	decoder := yamlv2.NewDecoder(r)
	decoder.SetStrict(true)
	for {
		var document any
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && strings.Contains(err.Error(), "cannot start any token"):
			return fmt.Errorf("%w; indent with spaces, not tabs, and leave out any ``` line", err)
		case err != nil && strings.Contains(err.Error(), "alphabetic or numeric character"):
			return fmt.Errorf(`%w; put a pattern that starts with * in quotes, as in "*"`, err)
		case err != nil:
			return err
		}
		data, err := yamlv2.Marshal(document)
		if err == nil {
			data, err = yaml.YAMLToJSON(data)
		}
		if err == nil && document != nil {
			err = use(data)
		}
		if err != nil {
			return err
		}
	}
}

// decodeStrictly refuses what the API server would: a field that is unknown, of the wrong type, or required and absent.
func decodeStrictly(data []byte, object any) error {
	unknown, err := strict.UnmarshalStrict(data, object)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path also has the Go names of inlined structs.
		path := regexp.MustCompile(`\.[A-Z]\w*`).ReplaceAllString(mismatch.Field, "")
		return fmt.Errorf("%s must be %s, not this %s", path, describeKind(mismatch.Type.Kind()), mismatch.Value)
	}
	if err = errors.Join(append(unknown, err)...); err != nil {
		return err
	}
	// A required field is one that is encoded even when it is zero.
	var given, encoded struct{ Spec map[string]any }
	again, err := json.Marshal(object)
	if err = errors.Join(err, json.Unmarshal(again, &encoded), json.Unmarshal(data, &given)); err != nil {
		return err
	}
	// A fit on this machine can do without buckets.
	delete(encoded.Spec, "source")
	delete(encoded.Spec, "artifacts")
	// The schema refuses these zeros, which a recipe would take for no setting.
	for _, path := range []string{
		"fit.lambda", "network.tolerance", "pruning.maxTerms", "accuracy.confidence", "accuracy.target",
	} {
		group, name, _ := strings.Cut(path, ".")
		if fields, _ := given.Spec[group].(map[string]any); fields[name] == 0.0 {
			return fmt.Errorf("spec.%s must be above 0; leave it out for its default", path)
		}
	}
	return findAbsent("spec", encoded.Spec, given.Spec)
}

func describeKind(kind reflect.Kind) string {
	switch kind {
	case reflect.String:
		return "text (write y, n, on, off or digits in quotes)"
	case reflect.Bool:
		return "true or false"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "a mapping of fields"
	default:
		return "a whole number"
	}
}

// findAbsent reports the first part of want that got lacks.
func findAbsent(path string, want, got any) error {
	if got == nil {
		return fmt.Errorf("%s is required", path)
	}
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(want)) {
			if err := findAbsent(path+"."+name, want[name], fields[name]); err != nil {
				return err
			}
		}
	case []any:
		items, _ := got.([]any)
		for i := range min(len(want), len(items)) {
			if err := findAbsent(fmt.Sprintf("%s[%d]", path, i), want[i], items[i]); err != nil {
				return err
			}
		}
	}
	return nil
}
