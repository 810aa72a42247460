package policy

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

// judging settles the settings that verdicts depend on. Their values have been checked.
func (r *resolver) judging() (err error) {
	j := &r.Judge
	if j.Source, j.Window = r.source(), r.Plan.Grid.Window.Usual(); j.Source.Kind == watermark.Column {
		if j.Source.Column, err = r.named(j.Source.Key, asBound); err != nil {
			return r.chosen[settings.Watermark].Explain(err)
		}
	}
	if j.Source.Estimated() {
		*r.chosen[settings.Inclusive] = Choice{}
	} else {
		j.Source.Inclusive, _ = settings.ParseBool(r.orDefault(settings.Inclusive, strconv.FormatBool(j.Source.Inclusive)))
	}
	j.Parser = j.Source.Parser(r.Plan.Grid.Zone, r.Plan.EventTime)
	r.Plan.NeedNewest = j.Source.Kind == watermark.Derived

	defaultGrace := j.Source.DefaultGrace(cmp.Or(r.Plan.ChangeTime, r.Plan.EventTime))
	j.Grace, _ = chrono.ParseDuration(r.orDefault(settings.Grace, chrono.FormatDuration(defaultGrace)))
	r.chosen[settings.Grace].Value = chrono.FormatDuration(j.Grace)

	j.MaxLateShare, _ = settings.ParseShare(r.orDefault(settings.MaxLateShare, "0.1%"))
	j.StallAfter, _ = chrono.ParseDuration(r.chosen[settings.StallAfter].Value)
	j.Backfills, _ = judge.ParseBackfills(settings.SplitList(r.chosen[settings.Backfill].Value))
	return nil
}

// source settles the watermark. Auto keeps what it chose, since a change would
// quietly judge all history anew.
func (r *resolver) source() watermark.Source {
	c := r.chosen[settings.Watermark]
	source, _ := watermark.ParseSource(cmp.Or(c.Given, string(watermark.Auto)))
	if source.Kind == watermark.Auto {
		found := watermark.Detect(r.Table, r.History)
		source, *c = found, Choice{Key: settings.Watermark, Origin: Detected}
		if earlier := r.Earlier.Of(settings.Watermark); earlier.Origin == Detected && !r.Afresh {
			source, _ = watermark.ParseSource(earlier.Value)
		}
		if found.Outranks(source) {
			r.notice("The table now publishes a better watermark. To judge by it, use --watermark %s.", found)
		}
	}
	switch {
	case source.Estimated() || source.Kind == watermark.Manual || source.In(r.Table, r.History):
	case source.Kind == watermark.Column:
		r.SourceNotices = []string{fmt.Sprintf("No commit in the table's present metadata is from Flink, and only those give %s a value.", source)}
	default:
		r.SourceNotices = []string{fmt.Sprintf("The table's present metadata has no value for %s. Check the key, or use --watermark derived.", source)}
	}
	r.Notices = append(r.Notices, r.SourceNotices...)
	c.Value = source.String()
	return source
}
