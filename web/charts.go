package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// Colours are custom properties of app.css, which app.js looks up for the theme in use.
const (
	accent = "--accent"
	good   = "--good"
	late   = "--late"
	grey   = "--grey"
)

// chart is a chart as app.js takes it. The name of each point is its tooltip.
type chart struct {
	option string // for ECharts, as JSON
	unit   string // of its vertical axis
	links  string // where each point leads, as JSON, if anywhere
}

func frame(x opts.XAxis, y opts.YAxis) []charts.GlobalOpts {
	return []charts.GlobalOpts{
		charts.WithXAxisOpts(x), charts.WithYAxisOpts(y),
		charts.WithLegendOpts(opts.Legend{Show: opts.Bool(false)}),
		charts.WithTooltipOpts(opts.Tooltip{Show: opts.Bool(true), Trigger: "axis"}),
		charts.WithGridOpts(opts.Grid{Left: "4", Right: "28", Top: "14", Bottom: "4", ContainLabel: opts.Bool(true)}),
	}
}

func optionOf(c *charts.RectChart) string {
	option, _ := json.Marshal(c.JSON()) // of finite numbers and text
	return string(option)
}

// shownEdges are round edges of the stored buckets, so the bars are exact sums.
var shownEdges = []int64{
	0, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600,
	86400, 2 * 86400, 4 * 86400, 8 * 86400, 32 * 86400, 128 * 86400, 512 * 86400,
}

// histogramChart has a logarithmic axis, on which a tail of a few rows shows beside millions.
func histogramChart(buckets []queries.Bucket) chart {
	rows := make([]int64, len(shownEdges))
	var total int64
	var last int
	for _, b := range buckets {
		above, _ := slices.BinarySearch(shownEdges, b.LowerSeconds+1)
		last, total = above-1, total+b.Rows
		rows[last] += b.Rows
	}
	var labels []string
	var bars []opts.BarData
	for i, n := range rows[:last+1] {
		label, span := "≥ "+chrono.Human(float64(shownEdges[i])), chrono.Human(float64(shownEdges[i]))+" or more"
		if i+1 < len(shownEdges) {
			upper := chrono.Human(float64(shownEdges[i+1]))
			label, span = "< "+upper, chrono.Human(float64(shownEdges[i]))+" to "+upper
		}
		share := float64(n) / float64(total)
		bar := opts.BarData{Name: fmt.Sprintf("%s\n%s, %s", span, export.Counted(n, "row"), export.Share(&share)), Value: "-"}
		if n > 0 {
			bar.Value = n
		}
		labels, bars = append(labels, label), append(bars, bar)
	}
	c := charts.NewBar()
	c.SetGlobalOptions(frame(opts.XAxis{Data: labels, AxisLabel: &opts.AxisLabel{Show: opts.Bool(true), Interval: "0", Rotate: 45}}, opts.YAxis{Type: "log", Min: 0.1})...)
	c.AddSeries("rows", bars, charts.WithItemStyleOpts(opts.ItemStyle{Color: accent}))
	return chart{option: optionOf(&c.RectChart), unit: "rows"}
}

func peakLag(lags []queries.Lag) queries.Lag {
	return slices.MaxFunc(lags, func(a, b queries.Lag) int { return cmp.Compare(a.Seconds, b.Seconds) })
}

func lagChart(lags []queries.Lag, zone *time.Location) chart {
	unit, size := "seconds", 1.0
	switch peak := peakLag(lags).Seconds; {
	case peak >= 3*86400:
		unit, size = "days", 86400
	case peak >= 3*3600:
		unit, size = "hours", 3600
	case peak >= 180:
		unit, size = "minutes", 60
	}
	points := make([]opts.LineData, len(lags))
	for i, lag := range lags {
		_, offset := lag.At.Time().In(zone).Zone() // the axis is drawn in UTC
		points[i] = opts.LineData{
			Name:  lag.At.In(zone) + "\n" + chrono.Human(lag.Seconds) + " behind",
			Value: []float64{float64(lag.At.Time().UnixMilli() + int64(offset)*1000), lag.Seconds / size},
		}
	}
	c := charts.NewLine()
	c.SetGlobalOptions(frame(opts.XAxis{Type: "time"}, opts.YAxis{})...)
	c.AddSeries("lag", points,
		charts.WithLineChartOpts(opts.LineChart{ShowSymbol: opts.Bool(len(points) < 30)}),
		charts.WithItemStyleOpts(opts.ItemStyle{Color: accent}), charts.WithLineStyleOpts(opts.LineStyle{Width: 1.5}),
		charts.WithAreaStyleOpts(opts.AreaStyle{Opacity: opts.Float(0.12)}))
	return chart{option: optionOf(&c.RectChart), unit: unit}
}

// completenessChart hangs a bar from 100% for what each partition lacked when
// it became final. One that is open or not exact is grey from top to bottom.
func completenessChart(t subject, partitions []queries.Partition) chart {
	var labels, links []string
	var missing, unknown []opts.BarData
	worst := 0.1
	for _, p := range partitions {
		if p.Completeness != nil {
			worst = max(worst, 100*(1-*p.Completeness))
		}
	}
	step := math.Pow(10, math.Floor(math.Log10(worst)))
	bottom := min(100, math.Ceil(worst/step)*step)
	for _, p := range partitions {
		tip := export.Minute(p.WindowStart, t.zone) + "\n" + strings.ReplaceAll(story(p, t.zone), ". ", ".\n")
		var lacked, doubt float64
		if p.Completeness != nil {
			lacked, tip = 100*(1-*p.Completeness), tip+"\n"+export.Share(p.Completeness)+" complete when final."
		}
		if p.InexactReason != "" {
			tip += "\nNot exact."
		}
		if p.Completeness == nil || p.InexactReason != "" {
			doubt = bottom - lacked
		}
		bar := opts.BarData{Name: tip, Value: lacked}
		if lacked == 0 && doubt == 0 {
			bar.Value, bar.ItemStyle = bottom/60, &opts.ItemStyle{Color: good} // a tick, so that it differs from no partition
		} else if lacked > 0 {
			bar.Value = max(lacked, bottom/60)
		}
		missing, unknown = append(missing, bar), append(unknown, opts.BarData{Value: doubt})
		labels, links = append(labels, p.WindowStart.Time().In(t.zone).Format("Jan 2 15:04")), append(links, partitionURL(t.Name, p.WindowStart))
	}
	c := charts.NewBar()
	c.SetGlobalOptions(frame(opts.XAxis{Data: labels, Position: "bottom"}, opts.YAxis{Inverse: opts.Bool(true), Max: bottom})...)
	stacked := charts.WithBarChartOpts(opts.BarChart{Stack: "partition", BarCategoryGap: "15%"})
	c.AddSeries("late", missing, stacked, charts.WithItemStyleOpts(opts.ItemStyle{Color: late})).
		AddSeries("open or not exact", unknown, stacked, charts.WithItemStyleOpts(opts.ItemStyle{Color: grey, Opacity: opts.Float(0.35)}))
	encoded, _ := json.Marshal(links)
	return chart{option: optionOf(&c.RectChart), unit: "complete", links: string(encoded)}
}
