package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/queries"
)

// Record loads the facts of a history that the judge needs under a policy.
func (s *Store) Record(ctx context.Context, h *History, policy *judge.Policy) (r *judge.Record, err error) {
	id := sql.Named("id", h.ID)
	r = &judge.Record{Head: h.Position.V.Head}
	if r.Commits, err = s.headers(ctx, id, policy.SummaryKeys()); err != nil {
		return nil, err
	}
	if r.Readings, err = queries.All[facts.Reading](ctx, s.db, "store/readings", id, sql.Named("key", policy.Source.ReadingKey())); err != nil {
		return nil, err
	}
	r.Rollbacks, err = queries.All[facts.Rollback](ctx, s.db, "store/rollbacks", id)
	return r, err
}

// SignOffs returns a history's sign-offs, as readings of the manual watermark. It leaves out
// those that fell with a commit which the record, having been read anew, no longer has.
func (s *Store) SignOffs(ctx context.Context, h *History, record *judge.Record) (readings []facts.Reading, _ error) {
	all, err := queries.All[facts.SignOff](ctx, s.db, "store/signoffs", sql.Named("id", h.ID))
	for _, signed := range all {
		if !signed.Fallen || record.Commits[signed.Head] != nil {
			readings = append(readings, signed.Reading())
		}
	}
	return readings, err
}

var jsonPointer = strings.NewReplacer("~", "~0", "/", "~1")

func (s *Store) headers(ctx context.Context, id sql.NamedArg, summaryKeys []string) (map[int64]*facts.Header, error) {
	pointers := make([]string, len(summaryKeys))
	for i, key := range summaryKeys {
		pointers[i] = "/" + jsonPointer.Replace(key)
	}
	rows, err := queries.Rows(ctx, s.db, "store/headers", id, sql.Named("pointers", pointers))
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	headers := map[int64]*facts.Header{}
	for rows.Next() {
		h := &facts.Header{Summary: map[string]string{}}
		var values []any // the driver's form of a list
		if err := rows.Scan(&h.Seq, &h.SnapshotID, &h.Follows, &h.Sequence, (*int64)(&h.ArrivedAt), &h.Operation, &h.AfterUnread,
			&h.FileRows, &h.ArrivedRows, &h.Newest, &h.NewestExact, &values); err != nil {
			return nil, err
		}
		for i, value := range values {
			if text, ok := value.(string); ok {
				h.Summary[summaryKeys[i]] = text
			}
		}
		headers[h.SnapshotID] = h
	}
	return headers, rows.Err()
}

// Day numbers the UTC day of an arrival.
func Day(t chrono.Instant) int64 { return int64(t) / int64(chrono.FromDays(1)) }

// RecordsByDay counts a history's late records by their Day, from that of since on.
func (s *Store) RecordsByDay(ctx context.Context, h *History, since chrono.Instant) (map[int64]int, error) {
	days, err := queries.All[struct {
		Day     int64
		Records int
	}](ctx, s.db, "store/records_by_day", sql.Named("id", h.ID), sql.Named("since", chrono.FromDays(Day(since))))
	counts := map[int64]int{}
	for _, d := range days {
		counts[d.Day] = d.Records
	}
	return counts, err
}
