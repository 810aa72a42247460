package judge

import (
	"fmt"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
)

const (
	doubtFirst    = "the watermark before the oldest commit on record is unknown"
	doubtGap      = "the watermark may have moved in commits that expired before they were audited"
	doubtProperty = "the metadata files that held the watermark at that time are gone"
	doubtColumn   = "an earlier commit expired before its watermark column was read"
	doubtDerived  = "the newest event time of an earlier commit was not read"
)

// timeline is a replay in progress.
type timeline struct {
	Judgement
	policy  *Policy
	lineage []*facts.Header
	index   int // of the commit being replayed

	ceiling             chrono.Instant // how high rows that were not read may have taken a derived one
	regression, invalid int            // the open incident of that kind, or -1
}

func replay(record *Record, head int64, policy *Policy) *timeline {
	t := &timeline{policy: policy, lineage: record.Lineage(head), ceiling: chrono.None, regression: -1, invalid: -1}
	t.Watermark, t.Verdicts = chrono.None, make([]Verdict, len(t.lineage))
	var readings []placed
	betweenCommits := policy.Source.Kind == watermark.Property || policy.Source.Kind == watermark.Manual
	if betweenCommits || policy.Source.Kind == watermark.Column {
		readings = place(record, t.lineage, betweenCommits)
	}
	for i, c := range t.lineage {
		t.index = i
		v := &t.Verdicts[i]
		*v = Verdict{Commit: c, FinalThrough: policy.FinalThrough(t.Watermark), Backfill: policy.Backfills.Marks(c), Published: chrono.None}
		if c.AfterUnread && i == 0 && policy.Source.Kind != watermark.Manual { // all sign-offs are on record
			t.Doubt = doubtFirst
		} else if c.AfterUnread && !betweenCommits {
			t.Doubt = doubtGap
		}
		switch v.Doubt = t.Doubt; policy.Source.Kind {
		case watermark.Clock:
			// A row that arrives at the very moment of finality is on time.
			v.FinalThrough, v.Doubt, t.Doubt = policy.FinalThrough(c.ArrivedAt)-1, "", ""
			t.Watermark = max(t.Watermark, c.ArrivedAt)
		case watermark.Derived:
			t.derive(c)
		case watermark.Summary:
			if text, ok := c.Summary[policy.Source.Key]; ok && c.Operation != "replace" {
				v.Published = t.publish(text, c.ArrivedAt)
			}
		case watermark.Column:
			if v.Backfill {
				break // its job's watermark says nothing of the stream
			}
			if with := readings[i].with; len(with) > 0 {
				v.Published = t.publish(with[0].Value, c.ArrivedAt)
			} else if watermark.Streamed(c.Summary) && c.Operation != "replace" {
				t.Doubt = doubtColumn
			}
		default:
			t.read(v, &readings[i])
			continue
		}
		v.Watermark = t.Watermark
	}
	return t
}

func (t *timeline) derive(c *facts.Header) {
	if !c.NewestExact {
		t.Doubt = doubtDerived
	}
	if !c.NewestExact || c.AfterUnread {
		t.ceiling = max(t.ceiling, c.ArrivedAt)
	}
	if c.Newest > t.Watermark {
		t.raise(c.Newest, c.ArrivedAt)
	}
	if t.Watermark >= t.ceiling {
		t.Doubt = ""
	}
}

func (t *timeline) raise(mark, at chrono.Instant) {
	t.Watermark = mark
	t.Steps = append(t.Steps, Step{At: at, Watermark: mark, FinalThrough: t.policy.FinalThrough(mark), Doubt: t.Doubt, commit: t.index})
}

// publish takes in a published value, and returns it if it is one.
func (t *timeline) publish(text string, at chrono.Instant) chrono.Instant {
	value, err := t.policy.Parser.Parse(text, at)
	if err != nil {
		t.open(&t.invalid, KindInvalid, at, fmt.Sprintf("The value %.80q of %s %s, so it was ignored.", text, t.policy.Source.Key, err))
		return chrono.None
	}
	if t.close(&t.invalid, at); !value.Known() {
		return chrono.None
	}
	if value < t.Watermark {
		t.open(&t.regression, KindRegression, at, fmt.Sprintf("The published watermark went back by %s, from %s to %s. The higher value stays in force.",
			chrono.Human(t.Watermark.SecondsSince(value)), t.Watermark, value))
		return value
	}
	if t.close(&t.regression, at); value > t.Watermark {
		t.raise(value, at)
	}
	t.Doubt = ""
	return value
}

// read takes in the changes of a property, or the sign-offs, made with a commit and after it.
func (t *timeline) read(v *Verdict, p *placed) {
	if p.blind && t.index > 0 {
		v.Doubt = doubtProperty
	}
	take := func(r facts.Reading) chrono.Instant {
		if r.BlindSince.Known() && t.index > 0 {
			t.Doubt = doubtProperty
		}
		if t.index == 0 {
			r.At = max(r.At, v.Commit.ArrivedAt)
		}
		return t.publish(r.Value, r.At)
	}
	for _, r := range p.with {
		v.Published = take(r)
	}
	v.Watermark = t.Watermark
	for _, r := range p.after {
		take(r)
	}
}
