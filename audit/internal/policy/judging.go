package policy

import (
	"cmp"
	"strconv"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

// judging settles the settings that verdicts depend on. Their values have been checked.
func (r *resolver) judging() {
	j := &r.Judge
	j.Source = r.source()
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
	if !source.Estimated() && !source.In(r.Table, r.History) {
		r.notice("The table's present metadata has no value for %s. Check the key, or use --watermark derived.", source)
	}
	c.Value = source.String()
	return source
}
