package store

import (
	"context"
	"database/sql"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/audit/internal/lake"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
	"github.com/tidemark-audit/tidemark/queries"
)

// judge hands a judgement to the SQL in queries/judge, which sums rows under it.
func (s *Store) judge(ctx context.Context, id int32, u *Update) error {
	j, plan := u.Judgement, &u.Policy.Plan
	if err := s.load(func(l *loader) { l.judgement(j) }); err != nil {
		return err
	}
	firstOpen := chrono.Span{Start: chrono.None}
	if j.FinalThrough.Known() {
		firstOpen = plan.Grid.At(j.FinalThrough)
	}
	again, clockGrace := j.Again, sql.NullInt64{}
	if grace := u.Policy.Judge.Grace; u.Policy.Judge.Source.Kind == watermark.Clock {
		again, clockGrace = firstOpen.End.Add(grace), sql.NullInt64{Int64: grace.Microseconds(), Valid: true}
	}
	args := queries.Args{
		sql.Named("id", id), sql.Named("now", u.Now), sql.Named("again", again),
		sql.Named("has_event_time", plan.EventTime != nil), sql.Named("has_amount", plan.EventTime != nil && plan.Amount != nil),
		sql.Named("watermark", j.Watermark), sql.Named("final_through", firstOpen.Start), sql.Named("clock_grace_us", clockGrace),
		sql.Named("doubt", j.Doubt), sql.Named("max_late_share", u.Policy.Judge.MaxLateShare), sql.Named("max_late_amount", u.Policy.Judge.MaxLateAmount),
	}
	for _, name := range []string{"commits", "hours", "partitions", "rollbacks", "changelog", "overdue", "incidents", "table"} {
		if (name == "rollbacks" && len(j.Reversals) == 0) || (name == "overdue" && u.Policy.Judge.FinalWithin == 0) {
			continue
		}
		if err := queries.Exec(ctx, s.writer, "judge/"+name, args...); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) judgement(j *judge.Judgement) {
	for _, v := range j.Verdicts {
		l.stage("staged_verdicts", v.Commit.Seq, v.Commit.ArrivedAt.Time(), v.Commit.SnapshotID, v.FinalThrough.Nullable(), v.Backfill,
			v.Published.Nullable(), v.Watermark.Nullable(), unless(v.Doubt, ""))
	}
	for _, s := range j.Steps {
		l.stage("staged_steps", s.At.Time(), s.FinalThrough.Time(), unless(s.Doubt, ""))
	}
	for _, end := range j.Overdue {
		l.stage("staged_overdue", end.Time())
	}
	for _, i := range j.Incidents {
		l.incident(i)
	}
	for _, r := range j.Reversals {
		l.incident(r.Incident)
		l.stage("staged_reversals", r.StartedAt.Time(), r.Abandoned, r.FinalBefore.Nullable(), r.FinalAfter.Nullable())
	}
}

func (l *loader) incident(i judge.Incident) {
	l.stage("staged_incidents", i.Kind, unless(i.SnapshotID, lake.NoSnapshot), i.StartedAt.Time(), i.EndedAt.Nullable(), i.Detail, i.Quiet)
}
