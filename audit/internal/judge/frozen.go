package judge

import (
	"fmt"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
)

const doubtFrozen = "the commits before it were rolled up under another watermark"

// Frozen is the judgement of a run of commits that was rolled up into its last. A
// replay takes it as it is, under any policy. Its JSON is part of the database's format.
type Frozen struct {
	Commits int64
	PeakLag *float64 `json:",omitempty"`

	// Its Verdict.
	FinalThrough, Published, Watermark chrono.Instant
	Backfill                           bool   `json:",omitempty"`
	Doubt                              string `json:",omitempty"`

	Steps     []Step           `json:",omitempty"` // those that made a partition final, and the last few before a roll-up ended
	Incidents []Incident       `json:",omitempty"`
	Overdue   []chrono.Instant `json:",omitempty"`

	Rule  string // what it was judged by
	After state
}

// state is what a replay carries from one commit to the next.
type state struct {
	Watermark, FinalThrough chrono.Instant
	Ceiling, Floor          chrono.Instant
	Doubt                   string `json:",omitempty"`

	calm bool // no regression and no invalid value is open
}

func (p *Policy) rule() string { return fmt.Sprintf("%s|%s|%t", p.Source, p.Grace, p.Source.Inclusive) }

// thaw replays a rolled-up run. What was final after it stays final under any other policy.
func (t *timeline) thaw(c *facts.Header, f *Frozen) {
	t.Verdicts[t.index] = Verdict{
		Commit: c, Frozen: f, FinalThrough: f.FinalThrough, Backfill: f.Backfill, Published: f.Published, Watermark: f.Watermark, Doubt: f.Doubt,
	}
	for _, step := range f.Steps {
		step.commit = t.index
		t.Steps = append(t.Steps, step)
	}
	t.Watermark, t.ceiling, t.Floor, t.Doubt = f.After.Watermark, f.After.Ceiling, f.After.Floor, f.After.Doubt
	t.RolledUp, t.firstLive = t.index+1, max(0, len(t.Steps)-1)
	if f.Rule == t.rule {
		return
	}
	t.Floor = f.After.FinalThrough
	if !strings.HasPrefix(f.Rule, t.policy.Source.String()+"|") {
		t.Watermark, t.ceiling, t.Doubt, t.firstLive = chrono.None, chrono.None, doubtFrozen, len(t.Steps)
	}
}

// regrace adds the step that a shorter grace than that of the rolled-up commits makes at once.
func (t *timeline) regrace() {
	if n := len(t.Steps) - 1; n >= 0 && n == t.firstLive && !t.Steps[n].ByClock && t.finalThrough(t.Watermark) > t.Steps[n].FinalThrough {
		step := t.Steps[n]
		step.FinalThrough, step.commit = t.finalThrough(t.Watermark), min(t.RolledUp, len(t.lineage)-1)
		t.Steps, t.firstLive = append(t.Steps, step), n+1
	}
}
