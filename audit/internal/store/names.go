package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
)

// Naming is the name that a history is to have.
type Naming struct {
	Name string

	// Claimed says that the user or a catalog gave the name, so that another
	// table which has it must be this one's dropped predecessor.
	Claimed bool

	// Qualifier is put before the name if that belongs to another table that lives on.
	Qualifier string
}

// name gives h a name that no other history has. A table that was dropped and
// made again takes the name, and its old history is retired under another.
func (s *Store) name(ctx context.Context, h *History, want Naming, now chrono.Instant) error {
	others, err := s.held(ctx, like(History{Name: want.Name, Target: h.Target}))
	if err != nil {
		return err
	}
	name := want.Name
	for _, other := range others {
		switch {
		case other.ID == h.ID || other.Retired:
		case other.Identity != h.Identity && (other.Target == h.Target || (other.Name == name && want.Claimed)):
			if other.Target == h.Target && other.Branch == h.Branch && !want.Claimed {
				name = other.Name
			}
			if err := s.retire(ctx, other, now); err != nil {
				return err
			}
		case other.Name == name:
			name = strings.TrimPrefix(want.Qualifier+"."+want.Name, ".")
		}
	}
	h.Name, err = s.freeName(ctx, h.ID, name)
	return err
}

func (s *Store) retire(ctx context.Context, h *History, now chrono.Instant) error {
	defer s.index.stale()
	if h.Identity == "" { // it stood for a table that could never be read
		return queries.Exec(ctx, s.writer, "store/drop_history", sql.Named("id", h.ID))
	}
	name, err := s.freeName(ctx, h.ID, h.Name+"~"+now.Time().Format("20060102"))
	if err != nil {
		return err
	}
	s.memory.take(h.ID) // its incidents end
	return queries.Exec(ctx, s.writer, "store/retire", sql.Named("id", h.ID), sql.Named("name", name), sql.Named("now", now))
}

func (s *Store) freeName(ctx context.Context, id int32, stem string) (string, error) {
	for n, name := 2, stem; ; n, name = n+1, fmt.Sprintf("%s~%d", stem, n) {
		holders, err := s.held(ctx, like(History{Name: name}))
		if err != nil || !slices.ContainsFunc(holders, func(h *History) bool { return h.Name == name && h.ID != id }) {
			return name, err
		}
	}
}
