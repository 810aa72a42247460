package store

import (
	"context"
	"database/sql"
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
}

// SaveRun records an audit, which opens or closes the history's audit_failure.
func (s *Store) SaveRun(ctx context.Context, h *History, run Run, failure error) error {
	name, message := "store/run_succeeded", ""
	if failure != nil {
		name, message = "store/run_failed", strings.ToValidUTF8(failure.Error(), "\ufffd")
	}
	return s.write(ctx, func(ctx context.Context) error {
		if err := s.load(func(l *loader) {
			l.store("runs", h.ID, run.StartedAt.Time(), run.Duration.Seconds(), run.Commits, run.Files, run.Requests, run.Bytes, unless(message, ""))
		}); err != nil {
			return err
		}
		return queries.Exec(ctx, s.writer, name, sql.Named("id", h.ID), sql.Named("started_at", run.StartedAt),
			sql.Named("as_of", run.AsOf), sql.Named("fresh_seconds", int64(run.FreshFor.Seconds())), sql.Named("caught_up", h.PendingCommits == 0), sql.Named("error", message))
	})
}

// Unwatch marks the tables at a target as no longer watched.
func (s *Store) Unwatch(ctx context.Context, target string, now chrono.Instant) error {
	return s.write(ctx, func(ctx context.Context) error {
		return queries.Exec(ctx, s.writer, "store/unwatch", sql.Named("target", target), sql.Named("now", now))
	})
}

// PruneRuns forgets old audits that read no commit.
func (s *Store) PruneRuns(ctx context.Context, now chrono.Instant) error {
	return s.write(ctx, func(ctx context.Context) error {
		return queries.Exec(ctx, s.writer, "store/prune_runs", sql.Named("before", now.Add(-idleRunsKept)))
	})
}
