// Package advice works out from a table's record how long its readers should wait.
//
// replay.go says what each policy would have done to each partition, sample.go which
// partitions can be gone by, and this file picks. It reads nothing and keeps no state.
package advice

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

// DefaultTarget is the share of rows that a wait should catch, unless the user says.
const DefaultTarget = "99.9%"

// ParseTarget reads 99.9% or 0.999.
func ParseTarget(text string) (float64, error) {
	target, err := settings.ParseShare(cmp.Or(text, DefaultTarget))
	if err != nil || target < 0.5 || target >= 1 {
		return 0, fmt.Errorf("%.40q is not a target: write a share from 50%% to just below 100%%, such as 99.9%%", text)
	}
	return target, nil
}

// Advice is a replay and what follows from it.
type Advice struct {
	Table   string   `json:"table_name"`
	Target  float64  `json:"target"`
	Summary []string `json:"summary"` // sentences; why there is no recommendation, if there is none

	Recommended *Row   `json:"recommended"`
	Config      string `json:"config"` // to paste
	Dbt         string `json:"dbt"`

	Sample   Sample `json:"sample"`
	Policies []Row  `json:"policies"` // by source, and then by grace
}

// Row is one policy, and how it would have fared on the sample.
type Row struct {
	Watermark    string  `json:"watermark"`
	GraceSeconds float64 `json:"grace_seconds"`
	Estimated    bool    `json:"estimated"`
	Today        bool    `json:"today"`

	// InexactReason is set where the policy leaves some of the sample open or in doubt. It is then never recommended.
	InexactReason string `json:"inexact_reason"`

	All     Score `json:"all"`
	Earlier Score `json:"earlier"` // the two thirds that the pick is made on
	Later   Score `json:"later"`
}

// Score is what a policy would have missed of some partitions, and how long after their end they would have been final.
type Score struct {
	Rows              int64        `json:"rows"`
	MissedRows        int64        `json:"missed_rows"`
	MissedAmount      *json.Number `json:"missed_amount"`
	ChangedPartitions int64        `json:"changed_partitions"`
	MedianWait        float64      `json:"median_wait_seconds"`
	WorstWait         float64      `json:"worst_wait_seconds"`
}

// Completeness is the share of the rows that came in time.
func (s Score) Completeness() float64 { return 1 - float64(s.MissedRows)/float64(max(1, s.Rows)) }

// allowed is how many of some rows may be missed. The fraction keeps 99.9% of 1,000 rows from being 0.999… of one.
func allowed(rows int64, target float64) int64 {
	return int64(math.Floor(float64(rows)*(1-target) + 1e-6))
}

func (s Score) meets(target float64) bool { return s.MissedRows <= allowed(s.Rows, target) }

// Grace is the row's, as a duration.
func (r Row) Grace() time.Duration {
	return time.Duration(math.Round(r.GraceSeconds*1000)) * time.Millisecond
}

// From replays a past. The advice has no recommendation if the past is too short, or if no policy would do.
func From(past Past, target float64) Advice {
	a := Advice{Table: past.Table, Target: target, Policies: []Row{}}
	switch {
	case !past.CaughtUp:
		return a.decline("the audit has not caught up")
	case !past.HasEventTime:
		return a.decline("the table has no event-time column")
	}
	s, why := takeSample(&past, target)
	if a.Sample = s.Sample; why != "" {
		return a.decline(why)
	}
	for _, source := range past.Sources {
		done := false // a longer grace than one that misses nothing says nothing new
		for _, p := range s.policies {
			if p.Source.Source == source.Source && (!done || p.today) {
				row := s.row(p, past.HasAmount)
				a.Policies, done = append(a.Policies, row), done || row.All.ChangedPartitions == 0
			}
		}
	}
	if a.Recommended = a.shortest(func(r Row) bool { return r.Earlier.meets(target) }); a.Recommended == nil {
		return a.decline("none of the policies that were replayed would have met the target")
	}
	a.explain(past.Grid.Window)
	return a
}

func (a Advice) decline(why string) Advice {
	a.Summary = []string{"There is no advice, as " + why + "."}
	return a
}

// shortest returns the exact policy with the shortest wait among some. Of equals it takes the first, which is a writer's promise before an estimate.
func (a *Advice) shortest(among func(Row) bool) *Row {
	rows := slices.DeleteFunc(slices.Clone(a.Policies), func(r Row) bool { return r.InexactReason != "" || !among(r) })
	if len(rows) == 0 {
		return nil
	}
	slices.SortStableFunc(rows, func(x, y Row) int {
		return cmp.Or(cmp.Compare(x.Earlier.MedianWait, y.Earlier.MedianWait), cmp.Compare(x.Earlier.WorstWait, y.Earlier.WorstWait))
	})
	// A writer's promise is not given up for less than a minute.
	promised := slices.IndexFunc(rows, func(r Row) bool { return !r.Estimated && r.Earlier.MedianWait < rows[0].Earlier.MedianWait+60 })
	return &rows[max(0, promised)]
}

// Name calls a policy as its user would.
func (r Row) Name() string {
	switch {
	case r.Watermark == "clock":
		return "a fixed delay of " + chrono.Human(r.GraceSeconds)
	case r.GraceSeconds == 0:
		return "the watermark " + r.Watermark + " with no grace"
	default:
		return "the watermark " + r.Watermark + " with a grace of " + chrono.Human(r.GraceSeconds)
	}
}
