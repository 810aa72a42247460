package store

import (
	"context"
	"slices"
	"sync"

	"github.com/tidemark-audit/tidemark/queries"
)

// index is the histories in memory, so that finding a table unchanged takes no query. No other
// process can write to the database while it is open. It changes only under the Store's mu.
type index struct {
	mu  sync.RWMutex
	all []*History // by id; nil until it is loaded
}

// stale has it loaded again, after a write that is too rare to be followed here.
func (x *index) stale() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.all = nil
}

// change alters a history, which is added if it is new.
func (x *index) change(id int32, alter func(*History)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.all == nil {
		return
	}
	i, found := slices.BinarySearchFunc(x.all, id, func(h *History, id int32) int { return int(h.ID - id) })
	if !found {
		x.all = slices.Insert(x.all, i, &History{ID: id})
	}
	alter(x.all[i])
}

// find returns copies, or false if it is not loaded.
func (x *index) find(wanted func(*History) bool) (found []*History, loaded bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, h := range x.all {
		if wanted(h) {
			found = append(found, new(*h))
		}
	}
	return found, x.all != nil
}

// Histories returns all histories.
func (s *Store) Histories(ctx context.Context) ([]*History, error) {
	return s.find(ctx, func(*History) bool { return true })
}

// Like returns the histories that share an identity, a name or a target with h.
func (s *Store) Like(ctx context.Context, h History) ([]*History, error) { return s.find(ctx, like(h)) }

func like(h History) func(*History) bool {
	return func(o *History) bool { return o.Identity == h.Identity || o.Name == h.Name || o.Target == h.Target }
}

func (s *Store) find(ctx context.Context, wanted func(*History) bool) ([]*History, error) {
	if found, loaded := s.index.find(wanted); loaded {
		return found, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.reopen(ctx); err != nil {
		return nil, err
	}
	found, err := s.held(context.WithoutCancel(ctx), wanted)
	s.broken = s.writable && fatal(err)
	return found, err
}

// held is find for a caller that holds the Store's mu. It sees that caller's transaction.
func (s *Store) held(ctx context.Context, wanted func(*History) bool) ([]*History, error) {
	if found, loaded := s.index.find(wanted); loaded {
		return found, nil
	}
	var db queries.DB = s.db
	if s.writer != nil {
		db = s.writer
	}
	all, err := queries.All[*History](ctx, db, "store/histories")
	if err != nil {
		return nil, err
	}
	s.index.mu.Lock()
	s.index.all = append([]*History{}, all...)
	s.index.mu.Unlock()
	found, _ := s.index.find(wanted)
	return found, nil
}
