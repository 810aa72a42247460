package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/queries"
)

// summand is the facts of a commit that sums.Add takes.
type summand struct {
	*facts.Commit
	records map[chrono.Span]int64
}

func summandOf(c *facts.Commit) *summand {
	s := &summand{Commit: c, records: map[chrono.Span]int64{}}
	for _, r := range c.Records {
		s.records[r.Window]++
	}
	return s
}

// summands returns the facts of each verdict's commit, and reads back those that are not fresh.
func (m *summing) summands(ctx context.Context, verdicts []judge.Verdict, fresh map[int32]*summand) ([]*summand, error) {
	all, wanted := make([]*summand, len(verdicts)), map[int32]*summand{}
	for i, v := range verdicts {
		if all[i] = fresh[v.Commit.Seq]; all[i] == nil {
			all[i] = summandOf(&facts.Commit{Header: *v.Commit})
			wanted[v.Commit.Seq] = all[i]
		}
	}
	if len(wanted) == 0 {
		return all, nil
	}
	// Parents come first, so the range holds them all. It may hold abandoned commits too.
	args := queries.Args{m.id, sql.Named("first", verdicts[0].Commit.Seq), sql.Named("last", verdicts[len(verdicts)-1].Commit.Seq)}
	var seq int32
	read := func(name string, keep func(*summand), into ...any) error {
		into = append([]any{&seq}, into...)
		return queries.Each(ctx, m.writer, name, args, func(row *sql.Rows) error {
			err := row.Scan(into...)
			if s := wanted[seq]; s != nil {
				keep(s)
			}
			return err
		})
	}
	var c facts.Commit
	var lateness JSON[facts.Histogram]
	var change facts.Change
	var doubt facts.Doubt
	var window chrono.Span
	var records int64
	return all, errors.Join(
		read("store/counts", func(s *summand) {
			c.Header, c.Lateness = s.Header, lateness.V
			*s.Commit = c
		}, &c.EqualityDeletes, &c.UnauditedRows, &c.NullTimeRows, &c.FutureRows, &c.UnmeasuredRows, &lateness),
		read("store/commit_changes", func(s *summand) { s.Changes = append(s.Changes, change) },
			(*int64)(&change.Window.Start), (*int64)(&change.Window.End), &change.Spread,
			&change.ArrivedRows, &change.ArrivedAmount, &change.RemovedRows, &change.RemovedAmount, (*int64)(&change.LastAt)),
		read("store/commit_doubts", func(s *summand) { s.Doubts = append(s.Doubts, doubt) }, &doubt.Span.Start, &doubt.Span.End, &doubt.Reason, &doubt.IfFinal),
		read("store/commit_records", func(s *summand) { s.records[window] = records }, &window.Start, &window.End, &records),
	)
}
