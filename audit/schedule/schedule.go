// Package schedule audits tables again and again, for the server.
package schedule

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

const (
	// Listing a lake costs more than finding each of its tables unchanged.
	intervalsToList = 5
	pruneEvery      = time.Hour
)

// Plan is what to audit, and how often.
type Plan struct {
	Targets  []audit.Target
	Interval time.Duration
	Budget   int64
}

// Scheduler audits each table once an interval, at a moment of its own.
type Scheduler struct {
	auditor *audit.Auditor
	log     *slog.Logger
	plan    func(context.Context) (Plan, error)

	quick, slow lane
	replan      chan struct{}

	mu      sync.Mutex
	current Plan
	planned bool
	tables  map[string]*watched
}

// New returns a Scheduler that asks plan every few intervals, and so picks up new tables.
func New(auditor *audit.Auditor, log *slog.Logger, plan func(context.Context) (Plan, error)) *Scheduler {
	return &Scheduler{
		auditor: auditor, log: log, plan: plan, replan: make(chan struct{}, 1), tables: map[string]*watched{},
		quick: lane{slots: make(chan struct{}, 4), slice: 2 * time.Second, patience: 3 * time.Second},
		slow:  lane{slots: make(chan struct{}, 2), slice: 20 * time.Second, patience: 2 * time.Minute},
	}
}

// Replan has the plan asked for again at once.
func (s *Scheduler) Replan() {
	select {
	case s.replan <- struct{}{}:
	default:
	}
}

// Plan returns the plan in force, and false before there is one.
func (s *Scheduler) Plan() (Plan, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current, s.planned
}

// Run audits until ctx ends, and returns once all audits have.
func (s *Scheduler) Run(ctx context.Context) {
	var loops sync.WaitGroup
	defer loops.Wait()
	for pruned := time.Now(); ; {
		plan, err := s.plan(ctx)
		wait := plan.Interval
		whole := err == nil && !slices.ContainsFunc(plan.Targets, func(t audit.Target) bool { return t.Fault != nil })
		if err == nil {
			s.follow(ctx, &loops, plan, whole)
		}
		if whole {
			wait, err = intervalsToList*wait, s.auditor.ForgetUnread(ctx, plan.Targets)
		}
		if err == nil && time.Since(pruned) >= pruneEvery {
			pruned, err = time.Now(), s.auditor.Prune(ctx)
		}
		if err != nil && ctx.Err() == nil {
			s.log.Error("cannot update the list of tables", "error", err)
		}
		select {
		case <-time.After(wait):
		case <-s.replan:
		case <-ctx.Done():
			return
		}
	}
}

// follow starts a loop for each new target. It stops those of tables that are
// gone, unless some could not be listed: then they may be there yet.
func (s *Scheduler) follow(ctx context.Context, loops *sync.WaitGroup, plan Plan, whole bool) {
	s.mu.Lock()
	s.current, s.planned = plan, true
	listed := map[string]bool{}
	for _, t := range plan.Targets {
		key := t.Address + "\x00" + t.Given.Flags[settings.Branch]
		if listed[key] = true; s.tables[key] == nil {
			own, stop := context.WithCancel(ctx)
			w := &watched{key: key, stop: stop, wake: make(chan struct{}, 1), done: make(chan struct{})}
			s.tables[key] = w
			loops.Go(func() { s.watch(own, w) })
		}
		s.tables[key].update(t)
	}
	var stopped []*watched
	for key, w := range s.tables {
		if !listed[key] && (whole || w.target.Fault != nil) {
			w.stop()
			delete(s.tables, key)
			stopped = append(stopped, w)
		}
	}
	s.mu.Unlock()
	for _, w := range stopped {
		<-w.done // or its last failure could go on record after it was forgotten
	}
}
