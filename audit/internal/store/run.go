package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strings"
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
)

// idleRunsKept is how long an audit that read no commit stays in audit_runs.
const idleRunsKept = 24 * time.Hour

// Run is one audit of one table.
type Run struct {
	StartedAt, AsOf                 chrono.Instant
	Duration, FreshFor              time.Duration
	Commits, Files, Requests, Bytes int64
	QueryIDs                        []string // in Trino; nil for the embedded engine

	CanWait bool // it found nothing new, and nobody is about to read the views
}

// idleRunsWait is how long audits that found their table unchanged wait for others, to go on record in one transaction.
const idleRunsWait = 250 * time.Millisecond

// idleRuns are those that wait. They are under the Store's mu.
type idleRuns struct {
	ids    []int32
	runs   []Run
	failed bool // the last write of them did
}

// SaveRun records an audit, which opens or closes the history's audit_failure.
func (s *Store) SaveRun(ctx context.Context, h *History, run Run, failure error) error {
	if h.PendingCommits > 0 {
		run.AsOf = chrono.None
	}
	if run.CanWait && failure == nil && !h.Failing && s.postpone(h.ID, run) {
		return nil
	}
	return s.write(ctx, func(ctx context.Context) error {
		if failure == nil {
			return s.succeeded(ctx, h, run)
		}
		s.index.change(h.ID, func(h *History) { h.Failing = true })
		message := strings.ToValidUTF8(failure.Error(), "\ufffd")
		if err := s.load(func(l *loader) { l.run(h.ID, run, message) }); err != nil {
			return err
		}
		return queries.Exec(ctx, s.writer, "store/run_failed", sql.Named("id", h.ID), sql.Named("started_at", run.StartedAt), sql.Named("error", message))
	})
}

func (l *loader) run(id int32, run Run, failure string) {
	var queryIDs driver.Value
	if run.QueryIDs != nil {
		queryIDs = run.QueryIDs
	}
	l.store("runs", id, run.StartedAt.Time(), run.Duration.Seconds(), run.Commits, run.Files, run.Requests, run.Bytes, unless(failure, ""), queryIDs)
}

func (s *Store) succeeded(ctx context.Context, h *History, run Run) error {
	if found, loaded := s.index.find(func(known *History) bool { return known.ID == h.ID && known.Failing }); len(found) > 0 || !loaded {
		s.index.change(h.ID, func(h *History) { h.Failing = false })
		if err := queries.Exec(ctx, s.writer, "store/run_recovered", sql.Named("id", h.ID), sql.Named("started_at", run.StartedAt)); err != nil {
			return err
		}
	}
	s.idle.ids, s.idle.runs = append(s.idle.ids, h.ID), append(s.idle.runs, run)
	return s.writeRuns(ctx)
}

func (s *Store) postpone(id int32, run Run) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.idle.failed { // so that the caller hears why
		return false
	}
	if s.idle.ids, s.idle.runs = append(s.idle.ids, id), append(s.idle.runs, run); len(s.idle.ids) == 1 {
		time.AfterFunc(idleRunsWait, func() { _ = s.flushRuns(context.Background()) })
	}
	return true
}

func (s *Store) flushRuns(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle.ids) == 0 {
		return nil
	}
	err := s.transact(ctx, s.writeRuns)
	s.idle = idleRuns{failed: err != nil}
	return err
}

// writeRuns records the audits that wait, all of which succeeded.
func (s *Store) writeRuns(ctx context.Context) error {
	ids, runs := s.idle.ids, s.idle.runs
	s.idle = idleRuns{}
	var asOf, fresh []int64
	for i, run := range runs {
		asOf, fresh = append(asOf, int64(run.AsOf)), append(fresh, int64(run.FreshFor.Seconds()))
		s.index.change(ids[i], func(h *History) { h.AuditedAt, h.FreshSeconds = max(h.AuditedAt, run.AsOf), fresh[i] })
	}
	err := s.load(func(l *loader) {
		for i, run := range runs {
			l.run(ids[i], run, "")
		}
	})
	if err != nil {
		return err
	}
	return queries.Exec(ctx, s.writer, "store/runs_succeeded", sql.Named("ids", ids), sql.Named("as_of", asOf), sql.Named("fresh_seconds", fresh))
}

// Unwatch marks the tables at a target as no longer watched.
func (s *Store) Unwatch(ctx context.Context, target string, now chrono.Instant) error {
	if err := s.flushRuns(ctx); err != nil {
		return err
	}
	return s.write(ctx, func(ctx context.Context) error {
		s.index.stale()
		return queries.Exec(ctx, s.writer, "store/unwatch", sql.Named("target", target), sql.Named("now", now))
	})
}

// PruneRuns forgets old audits that read no commit.
func (s *Store) PruneRuns(ctx context.Context, now chrono.Instant) error {
	return s.write(ctx, func(ctx context.Context) error {
		return queries.Exec(ctx, s.writer, "store/prune_runs", sql.Named("before", now.Add(-idleRunsKept)))
	})
}
