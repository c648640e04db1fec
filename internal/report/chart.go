package report

import (
	"html/template"
	"image/color"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// The blue and the orange can be told apart with any common kind of colour blindness.
var (
	ink      = color.NRGBA{0x3b, 0x44, 0x51, 0xff}
	grey     = color.NRGBA{0x9a, 0xa3, 0xaf, 0xff}
	faint    = color.NRGBA{0xe8, 0xeb, 0xef, 0xff}
	blue     = color.NRGBA{0x1f, 0x63, 0xb5, 0xff}
	dotBlue  = color.NRGBA{0x1f, 0x63, 0xb5, 0xb0}
	paleBlue = color.NRGBA{0xb4, 0xcf, 0xee, 0xff}
	orange   = color.NRGBA{0xc8, 0x5a, 0x0a, 0xff}
)

// The size of a plot, in points. The page scales it.
const plotWidth, plotHeight = 340, 250

// Liberation Sans has the widths of Arial and Helvetica, and the page scales any other font to them, so it needs none
// of its own.
var labelFont = font.Font{Typeface: "Liberation", Variant: "Sans", Size: 11}

// measured is gonum's handler for text in labelFont, with a memory: a plot measures each of its labels many times.
type measured struct {
	text.Handler
	extents font.Extents
	widths  map[string]vg.Length
}

func (m *measured) Extents(font.Font) font.Extents { return m.extents }

func (m *measured) Box(line string, f font.Font) (width, height, depth vg.Length) {
	width, ok := m.widths[line]
	if !ok {
		width, _, _ = m.Handler.Box(line, f)
		m.widths[line] = width
	}
	return width, m.extents.Ascent, m.extents.Descent
}

// chart is a plot in the page's style. Its layers are drawn in order, on axes that are set before.
type chart struct {
	*plot.Plot
	x, y  axis
	label text.Style
}

func newChart(x, y axis) *chart {
	handler := &measured{plot.DefaultTextHandler, plot.DefaultTextHandler.Extents(labelFont), map[string]vg.Length{}}
	c := &chart{Plot: plot.New(), x: x, y: y, label: text.Style{Color: ink, Font: labelFont, Handler: handler}}
	c.BackgroundColor = nil
	for a, setting := range map[*plot.Axis]axis{&c.X: x, &c.Y: y} {
		// The plot's own axes run from 0 to 1, because gonum misplaces the label of a logarithmic one.
		var ticks plot.ConstantTicks
		for _, tick := range setting.ticks {
			ticks = append(ticks, plot.Tick{Value: setting.place(tick.Value), Label: tick.Label})
		}
		a.Min, a.Max, a.Label.Text, a.Tick.Marker = 0, 1, setting.label, ticks
		a.Padding, a.Label.Padding, a.Color = 0, 4, grey
		a.Tick.Color, a.Tick.Length = grey, 3
		for _, style := range []*text.Style{&a.Label.TextStyle, &a.Tick.Label} {
			style.Font, style.Color, style.Handler = labelFont, ink, handler
		}
	}
	grid := &plotter.Grid{}
	if !x.nominal {
		grid.Vertical = draw.LineStyle{Color: faint, Width: 0.7}
	}
	if !y.nominal {
		grid.Horizontal = draw.LineStyle{Color: faint, Width: 0.7}
	}
	c.Add(grid)
	return c
}

// layer is a plotter that leaves the axes as they are.
type layer func(draw.Canvas)

func (l layer) Plot(canvas draw.Canvas, _ *plot.Plot) { l(canvas) }

// mapped returns the positions of points on the canvas.
func (c *chart) mapped(canvas draw.Canvas, points ...plotter.XY) []vg.Point {
	onCanvas := make([]vg.Point, len(points))
	for i, xy := range points {
		onCanvas[i] = vg.Point{X: canvas.X(c.x.place(xy.X)), Y: canvas.Y(c.y.place(xy.Y))}
	}
	return onCanvas
}

func solid(c color.Color) draw.LineStyle { return draw.LineStyle{Color: c, Width: 1.8} }

func thin(c color.Color) draw.LineStyle { return draw.LineStyle{Color: c, Width: 1} }

func dashed(c color.Color) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: 1.1, Dashes: []vg.Length{4, 4}}
}

func (c *chart) line(style draw.LineStyle, points plotter.XYs) {
	c.Add(layer(func(canvas draw.Canvas) {
		canvas.StrokeLines(style, canvas.ClipLinesXY(c.mapped(canvas, points...))...)
	}))
}

// level draws a horizontal line with a name above its left end.
func (c *chart) level(y float64, name string, colour color.Color) {
	c.line(dashed(colour), plotter.XYs{{X: c.x.min, Y: y}, {X: c.x.max, Y: y}})
	c.note(plotter.XY{X: c.x.min, Y: y}, name, colour, text.XLeft, text.YBottom)
}

// note writes beside a point.
func (c *chart) note(xy plotter.XY, words string, colour color.Color, x text.XAlignment, y text.YAlignment) {
	style := c.label
	style.Color, style.XAlign, style.YAlign = colour, x, y
	c.Add(layer(func(canvas draw.Canvas) {
		aside := vg.Point{X: 10 * vg.Length(x-text.XCenter), Y: 4 * vg.Length(y-text.YCenter)}
		canvas.FillText(style, c.mapped(canvas, xy)[0].Add(aside), words)
	}))
}

// dots draws all points as one path of empty strokes, which the page's round line caps turn into discs.
func (c *chart) dots(colour color.Color, diameter vg.Length, points plotter.XYs) {
	c.Add(layer(func(canvas draw.Canvas) {
		path := make(vg.Path, 0, 2*len(points))
		for _, p := range c.mapped(canvas, points...) {
			path.Move(p)
			path.Close()
		}
		canvas.SetLineStyle(draw.LineStyle{Color: colour, Width: diameter})
		canvas.Stroke(path)
	}))
}

func (c *chart) area(colour color.Color, outline plotter.XYs) {
	c.Add(layer(func(canvas draw.Canvas) {
		canvas.FillPolygon(colour, c.mapped(canvas, outline...))
	}))
}

// bar draws a horizontal bar in a row of a nominal axis.
func (c *chart) bar(colour color.Color, row int, length float64) {
	const half = 0.34
	y := -float64(row)
	c.area(colour, plotter.XYs{{X: c.x.min, Y: y - half}, {X: length, Y: y - half}, {X: length, Y: y + half},
		{X: c.x.min, Y: y + half}})
}

// barNote writes at the end of a bar, or inside it where the plot ends.
func (c *chart) barNote(row int, length float64, words string, inside color.Color) {
	const room = 0.78
	if end := (plotter.XY{X: length, Y: -float64(row)}); c.x.place(length) < room {
		c.note(end, words, ink, text.XLeft, text.YCenter)
	} else {
		c.note(end, words, inside, text.XRight, text.YCenter)
	}
}

// svg returns the chart as markup. The canvas escapes all text.
func (c *chart) svg(width, height vg.Length) template.HTML {
	canvas := vgsvg.New(width, height)
	c.Draw(draw.Crop(draw.New(canvas), 1, -6, 1, -4))
	var document strings.Builder
	_, _ = canvas.WriteTo(&document) // A Builder does not fail.
	return template.HTML(document.String()[strings.Index(document.String(), "<svg"):])
}
