package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/queries"
)

// Record loads the facts of a history that the judge needs under a policy.
func (s *Store) Record(ctx context.Context, h *History, policy *judge.Policy) (r *judge.Record, err error) {
	id := sql.Named("id", h.ID)
	r = &judge.Record{Head: h.Position.V.Head, Commits: map[int64]*facts.Header{}, Frozen: map[int32]*judge.Frozen{}}
	if err := s.loadHeaders(ctx, r, id, policy.SummaryKeys()); err != nil {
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

func (s *Store) loadHeaders(ctx context.Context, r *judge.Record, id sql.NamedArg, summaryKeys []string) error {
	pointers := make([]string, len(summaryKeys))
	for i, key := range summaryKeys {
		pointers[i] = "/" + jsonPointer.Replace(key)
	}
	return queries.Each(ctx, s.db, "store/headers", queries.Args{id, sql.Named("pointers", pointers)}, func(row *sql.Rows) error {
		h := &facts.Header{Summary: map[string]string{}}
		var frozen string
		var values []any // the driver's form of a list
		if err := row.Scan(&h.Seq, &h.SnapshotID, &h.Follows, &h.Sequence, (*int64)(&h.ArrivedAt), &h.Operation, &h.AfterUnread,
			&h.FileRows, &h.ArrivedRows, &h.Newest, &h.NewestExact, &h.Doubt, &frozen, &values); err != nil {
			return err
		}
		for i, value := range values {
			if text, ok := value.(string); ok {
				h.Summary[summaryKeys[i]] = text
			}
		}
		if r.Commits[h.SnapshotID] = h; frozen == "" {
			return nil
		}
		r.Frozen[h.Seq] = &judge.Frozen{}
		return json.Unmarshal([]byte(frozen), r.Frozen[h.Seq])
	})
}
