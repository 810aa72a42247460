// Package chart describes the pages' charts with go-echarts. static/charts.js draws them.
package chart

import (
	"encoding/json"
	"time"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/tidemark-audit/tidemark/audit/chrono"
)

// Colours are custom properties of the style sheet, which the browser looks up for the theme in use.
const (
	accent = "--accent"
	late   = "--late-fill"
	bad    = "--bad-fill"
	grey   = "--grey"
	muted  = "--muted"
	violet = "--violet"
	ink    = "--text"
)

// Chart is a chart as the browser takes it. The name of each point is its tooltip.
type Chart struct {
	Option string // for ECharts, as JSON
	Unit   string // of its axis of values
	Zoom   bool   // dragging across it narrows the page's range
	Nines  bool   // its vertical axis counts the nines of a share, and ends at all
}

func finish(c *charts.RectChart, unit string) Chart {
	c.Colors = nil
	option, _ := json.Marshal(c.JSON()) // of finite numbers and text
	return Chart{Option: string(option), Unit: unit}
}

func frame(x opts.XAxis, y opts.YAxis, more ...charts.GlobalOpts) []charts.GlobalOpts {
	grid := opts.Grid{Left: "8", Right: "24", Top: "36", Bottom: "4", ContainLabel: opts.Bool(true)}
	if x.Type == "time" { // fixed margins, so that two charts of one range line up
		grid = opts.Grid{Left: "56", Right: "16", Top: "22", Bottom: "24"}
	}
	return append([]charts.GlobalOpts{
		charts.WithXAxisOpts(x), charts.WithYAxisOpts(y), charts.WithGridOpts(grid),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "axis"}),
	}, more...)
}

func legend() charts.GlobalOpts {
	return charts.WithLegendOpts(opts.Legend{Show: opts.Bool(true), Type: "scroll", Left: "0", ItemWidth: 12, ItemHeight: 12, TextStyle: &opts.TextStyle{Color: muted}})
}

func colour(name string) charts.SeriesOpts {
	return charts.WithItemStyleOpts(opts.ItemStyle{Color: name})
}

// Timeline is the stretch of time that a chart shows, by the clock of a zone.
type Timeline struct {
	chrono.Span
	Zone *time.Location
}

// x places an instant on the axis. ECharts knows only UTC and the browser's
// zone, so it is given the reading of the zone's clock as if that were UTC.
func (l Timeline) x(t chrono.Instant) float64 {
	_, offset := t.Time().In(l.Zone).Zone()
	return float64(t.Time().UnixMilli() + int64(offset)*1000)
}

func (l Timeline) axis() opts.XAxis {
	return opts.XAxis{Type: "time", Min: l.x(l.Start), Max: l.x(l.End)}
}

const day = 24 * time.Hour

// Step returns a round number of hours that cuts a span into no more than about so many parts.
func Step(span chrono.Span, parts int) time.Duration {
	least := span.End.Sub(span.Start) / time.Duration(parts)
	for _, hours := range []time.Duration{1, 2, 3, 6, 12} {
		if hours*time.Hour >= least {
			return hours * time.Hour
		}
	}
	return (least + day - 1).Truncate(day)
}

// steps returns the parts of the timeline that lie in each step of time, and the label of each.
func (l Timeline) steps(step time.Duration) (spans []chrono.Span, labels []string) {
	layout := "Jan 2 15:04"
	if l.End.Sub(l.Start) > 300*day {
		layout = "2006-01-02"
	} else if step >= day {
		layout = "Jan 2"
	}
	for at := l.Start.Floor(step); at < l.End; at = at.Add(step) {
		span := chrono.Span{Start: max(at, l.Start), End: min(at.Add(step), l.End)}
		spans, labels = append(spans, span), append(labels, span.Start.Time().In(l.Zone).Format(layout))
	}
	return spans, labels
}

func (l Timeline) stepOf(t chrono.Instant, step time.Duration) int {
	return int(int64(t-l.Start.Floor(step)) / step.Microseconds())
}

func (l Timeline) describe(s chrono.Span) string {
	return s.Start.Time().In(l.Zone).Format("Jan 2 15:04") + " to " + s.End.Time().In(l.Zone).Format("Jan 2 15:04 MST")
}
