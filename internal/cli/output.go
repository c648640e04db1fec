package cli

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"
	"sigs.k8s.io/yaml"
)

func writeHeader(w io.Writer, names []string) error {
	cells := make([]string, len(names))
	for i, name := range names {
		cells[i] = asText(name)
	}
	return csv.NewWriter(w).WriteAll([][]string{cells})
}

// asText keeps a spreadsheet from taking a cell for a formula, by the leading apostrophe that marks text there.
func asText(cell string) string {
	if strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}

// rowWriter writes numbers with the fewest digits that read back exactly.
// That takes longer than predicting them, so each core does a share.
type rowWriter struct{ shares [][]byte }

func (r *rowWriter) write(w io.Writer, values *mat.Dense) error {
	if r.shares == nil {
		r.shares = make([][]byte, runtime.GOMAXPROCS(0))
	}
	rows, _ := values.Dims()
	var group sync.WaitGroup
	for k := range r.shares {
		group.Go(func() {
			text := r.shares[k][:0]
			for i := k * rows / len(r.shares); i < (k+1)*rows/len(r.shares); i++ {
				for _, v := range values.RawRowView(i) {
					text = append(strconv.AppendFloat(text, v, 'g', -1, 64), ',')
				}
				text[len(text)-1] = '\n'
			}
			r.shares[k] = text
		})
	}
	group.Wait()
	for _, text := range r.shares {
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// Format is the value of an --output flag: json, yaml, or empty for text.
type Format string

// AddTo gives a command the flag.
func (f *Format) AddTo(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "print json or yaml in place of text")
	_ = cmd.RegisterFlagCompletionFunc("output",
		cobra.FixedCompletions([]string{"json", "yaml"}, cobra.ShellCompDirectiveNoFileComp))
}

// Set implements pflag.Value.
func (f *Format) Set(value string) error {
	if *f = Format(strings.ToLower(value)); *f != "json" && *f != "yaml" {
		return errors.New("it must be json or yaml")
	}
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type implements pflag.Value.
func (*Format) Type() string { return "format" }

// Print writes the value in the format, or calls text if there is none.
func (f *Format) Print(w io.Writer, value any, text func(*Page)) error {
	if *f == "" {
		return PrintPage(w, text)
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if data = append(data, '\n'); err == nil && *f == "yaml" {
		data, err = yaml.JSONToYAML(data)
	}
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// Page is text for people, with the cells of adjacent rows aligned.
type Page struct{ writer *tabwriter.Writer }

// PrintPage writes the page that text fills.
func PrintPage(w io.Writer, text func(*Page)) error {
	var filled strings.Builder
	page := &Page{tabwriter.NewWriter(&filled, 0, 0, 3, ' ', 0)}
	text(page)
	_ = page.writer.Flush()
	_, err := io.WriteString(w, filled.String())
	return err
}

// Row adds a line. A float has three significant digits, and a nil one is a dash.
func (p *Page) Row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		if pointer, ok := cell.(*float64); ok {
			if cell = "-"; pointer != nil {
				cell = *pointer
			}
		}
		if number, ok := cell.(float64); ok {
			cell = strconv.FormatFloat(number, 'g', 3, 64)
		}
		texts[i] = strings.ReplaceAll(Printable(fmt.Sprint(cell)), "\n", " ")
	}
	fmt.Fprintln(p.writer, strings.Join(texts, "\t"))
}

// Linef adds a line that is no part of a table.
func (p *Page) Linef(format string, args ...any) { p.Row(fmt.Sprintf(format, args...)) }

// Printable keeps the names in users' files from driving the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
