package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/audit/internal/policy"
	"github.com/tidemark-audit/tidemark/queries"
)

// Update is one step of an audit.
type Update struct {
	History *History
	Naming  *Naming // nil to keep the name
	Forget  bool    // the facts on record are replaced

	Working   *Working // whose Record has these too
	Commits   []*facts.Commit
	Readings  []facts.Reading
	Rollbacks []facts.Rollback
	SignOff   *facts.SignOff

	Policy    *policy.Policy
	Judgement *judge.Judgement // nil for a table that could not be read
	Now       chrono.Instant
}

// Save writes new facts, the position that they bring the audit to, and the
// verdicts that follow, in one transaction. It fills in the History's ID and Name.
// After an error the Working is of no further use.
func (s *Store) Save(ctx context.Context, u *Update) error {
	h := *u.History
	err := s.writeThen(ctx, func(ctx context.Context) (err error) {
		if h.ID == 0 {
			if h.ID, err = queries.One[int32](ctx, s.writer, "store/next_history"); err != nil {
				return err
			}
		}
		if u.Naming != nil {
			if err := s.name(ctx, &h, *u.Naming, u.Now); err != nil {
				return err
			}
		}
		if err = s.saveHistory(ctx, &h); err == nil && u.Judgement != nil {
			err = s.saveFacts(ctx, &h, u)
		}
		return err
	}, func() {
		s.index.change(h.ID, func(known *History) {
			failing := known.Failing // another audit may have failed since this one looked
			*known = h.asStored()
			known.Failing = failing
		})
	})
	if err == nil {
		*u.History = h
	}
	return err
}

func (s *Store) saveFacts(ctx context.Context, h *History, u *Update) (err error) {
	m := s.newSumming(h.ID, u)
	if err = m.begin(ctx); err == nil && u.Forget && m.stored {
		err = queries.Exec(ctx, s.writer, "store/forget", sql.Named("id", h.ID))
	}
	if err == nil {
		err = s.load(func(l *loader) { l.facts(h.ID, u) })
	}
	if err == nil {
		err = m.finish(ctx)
	}
	h.JudgeAgainAt, h.HasRows = m.again, m.sums != nil && m.sums.ArrivedRows+m.sums.UnauditedRows > 0
	return err
}

func (l *loader) facts(id int32, u *Update) {
	for _, c := range u.Commits {
		l.commit(id, c)
	}
	for _, r := range u.Readings {
		l.store("readings", id, len(u.Working.readings), r.Key, r.At.Time(), r.Head, r.WithHead, r.Value, r.BlindSince.Nullable())
		u.Working.readings = append(u.Working.readings, r)
	}
	for _, r := range u.Rollbacks {
		l.store("rollbacks", id, r.At.Time(), r.From, r.To)
	}
	if s := u.SignOff; s != nil {
		l.store("signoffs", id, s.At.Time(), s.Head, s.Through.Time(), s.By, s.Note, false)
	}
}

func (l *loader) commit(id int32, c *facts.Commit) {
	l.store("commits", id, c.Seq, c.SnapshotID, c.Follows, c.Sequence, c.ArrivedAt.Time(), unless(c.Operation, ""), c.Summary,
		c.AfterUnread, unless(c.FileRows, facts.Unknown), c.ArrivedRows, c.Newest.Nullable(), c.NewestExact,
		c.CountedBy, unless(c.Doubt, ""), c.RemovedRows, c.EqualityDeletes, c.UnauditedRows,
		unless(c.NullTimeRows, facts.Unknown), unless(c.FutureRows, facts.Unknown), c.UnmeasuredRows, c.Lateness.Buckets, c.Lateness.Rows, nil)
	for _, ch := range c.Changes {
		l.store("changes", id, c.Seq, ch.Window.Start.Time(), ch.Window.End.Time(), ch.Spread,
			ch.ArrivedRows, amount(ch.ArrivedAmount), ch.RemovedRows, amount(ch.RemovedAmount), nil)
	}
	for _, d := range c.Doubts {
		l.store("doubts", id, c.Seq, d.Span.Start.Time(), d.Span.End.Time(), d.Reason, d.IfFinal)
	}
	for _, s := range c.Splits {
		ends := make([]int64, len(s.WindowEnds))
		for i, end := range s.WindowEnds {
			ends[i] = int64(end)
		}
		l.store("splits", id, c.Seq, s.Column, orNull(s.Value), s.Pooled, s.Partial, s.Rows, ends, s.WindowRows, s.Lateness.Buckets, s.Lateness.Rows)
	}
	for _, r := range c.Records {
		l.store("records", id, c.Seq, r.Window.Start.Time(), r.Window.End.Time(), r.EventTime.Time(), r.Key, amount(r.Amount),
			strings.ToValidUTF8(r.File, "\ufffd"), unless(r.Position, facts.Unknown), nil)
	}
}
