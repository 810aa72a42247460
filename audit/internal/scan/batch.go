package scan

import (
	"context"
	"iter"
	"slices"

	"github.com/tidemark-audit/tidemark/audit/internal/lake"
	"github.com/tidemark-audit/tidemark/audit/internal/ordered"
	"github.com/tidemark-audit/tidemark/audit/internal/trino"
)

// The limits of the commits that go to Trino together. They bound memory, and what a failure loses.
const (
	batchCommits = 500
	batchRows    = 2_000_000_000
	batchRecords = 20_000
)

// throughTrino has the parts of commits counted, and then the late rows among them listed.
func (s *Scanner) throughTrino(ctx context.Context, works iter.Seq2[*work, error]) iter.Seq2[*work, error] {
	counted := s.inBatches(ctx, works, s.countParts, func(w *work) (share float64) {
		for _, p := range w.parts {
			share += max(float64(p.Bytes())/trino.MaxPathBytes, float64(p.most)/batchRows)
		}
		if !w.onlyAppends {
			return max(share, float64(len(w.parts))/trino.MaxReads)
		}
		return share
	})
	return s.inBatches(ctx, counted, s.listParts, func(w *work) (share float64) {
		for _, p := range w.parts {
			share += float64(p.late) / batchRecords
		}
		return share
	})
}

// inBatches has fn work on runs of commits whose shares add up to at most 1.
func (s *Scanner) inBatches(ctx context.Context, works iter.Seq2[*work, error], fn func(context.Context, []*work) error, share func(*work) float64) iter.Seq2[*work, error] {
	batches := func(yield func([]*work, error) bool) {
		var batch []*work
		var full float64
		for w, err := range works {
			if err != nil {
				_ = yield(batch, nil) && yield(nil, err)
				return
			}
			size := max(share(w), 1.0/batchCommits)
			if full += size; full > 1 && len(batch) > 0 {
				if !yield(batch, nil) {
					return
				}
				batch, full = nil, size
			}
			batch = append(batch, w)
		}
		yield(batch, nil)
	}
	done := ordered.Map(ctx, s.Trino.MaxQueries(), batches, func(ctx context.Context, batch []*work) ([]*work, error) { return batch, fn(ctx, batch) })
	return func(yield func(*work, error) bool) {
		for batch, err := range done {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, w := range batch {
				if !yield(w, nil) {
					return
				}
			}
		}
	}
}

func (s *Scanner) trinoPlan() trino.Plan {
	p := &s.Plan
	plan := trino.Plan{
		Table: s.Table.Metadata, EventTime: p.EventTime, ChangeTime: p.ChangeTime, Grid: p.Grid,
		KeptValues: keptValues, MaxValueBytes: maxValueBytes, MaxRecords: p.MaxRecords,
	}
	if !p.CountsOnly && p.EventTime != nil {
		plan.Lateness, plan.Amount, plan.Key, plan.By = true, p.Amount, p.Key, p.By
	}
	return plan
}

func (s *Scanner) countParts(ctx context.Context, batch []*work) error {
	shareSnapshots(batch)
	var parts []*trino.Part
	for _, w := range batch {
		for _, p := range w.parts {
			parts = append(parts, &p.Part)
		}
	}
	err := s.Trino.Count(ctx, s.trinoPlan(), parts)
	for i := 0; i < len(batch) && err == nil; i++ {
		err = batch[i].explain(ctx, batch[i].takeGroups())
	}
	return err
}

// shareSnapshots has arrivals read in the last snapshot that only appends lead to. They are the same rows there, and one read serves all.
func shareSnapshots(batch []*work) {
	var at *lake.Snapshot
	for i, w := range slices.Backward(batch) {
		if i+1 == len(batch) || !batch[i+1].onlyAppends || !batch[i+1].remote() || batch[i+1].job.Snapshot.Parent() != w.commit.SnapshotID {
			at = w.job.Snapshot
		}
		for _, p := range w.parts {
			if p.role == arriving && p.Old == nil {
				p.Snapshot = at
			}
		}
	}
}

func (s *Scanner) listParts(ctx context.Context, batch []*work) error {
	var parts []*trino.Part
	for _, w := range batch {
		for _, p := range w.parts {
			if p.late > 0 {
				parts = append(parts, p.narrowed())
			}
		}
	}
	err := s.Trino.List(ctx, s.trinoPlan(), parts)
	for i := 0; i < len(batch) && err == nil; i++ {
		err = batch[i].explain(ctx, batch[i].takeRecords())
	}
	return err
}

// narrowed leaves out the files whose bounds rule out a late row. A copy has the time of its twin, so a difference still holds.
func (p *part) narrowed() *trino.Part {
	p.Paths = nil
	for _, t := range p.tasks {
		if !t.event.span.Empty() && t.event.span.Start < p.Limit {
			p.Paths = append(p.Paths, t.file.Path)
		}
	}
	return &p.Part
}
