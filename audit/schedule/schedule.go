// Package schedule audits tables again and again, for the server.
package schedule

import (
	"context"
	"hash/fnv"
	"log/slog"
	"sync"
	"time"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/settings"
)

const (
	concurrentAudits = 4
	longestBackoff   = 15 * time.Minute
	pruneEvery       = time.Hour
)

// Scheduler audits each table once an interval, at a moment of its own.
type Scheduler struct {
	Auditor  *audit.Auditor
	Interval time.Duration
	Log      *slog.Logger

	// Targets lists the tables. It is asked once an interval, so new ones are picked up.
	Targets func(context.Context) ([]audit.Target, error)

	slots chan struct{}
}

// watched is the loop of one table.
type watched struct {
	mu     sync.Mutex
	target audit.Target
	stop   context.CancelFunc
}

// Run audits until ctx ends, and returns once all audits have.
func (s *Scheduler) Run(ctx context.Context) {
	s.slots = make(chan struct{}, concurrentAudits)
	var loops sync.WaitGroup
	defer loops.Wait()
	tables := map[string]*watched{}
	for pruned := time.Now(); ; {
		if targets, err := s.Targets(ctx); err == nil {
			s.follow(ctx, &loops, tables, targets)
		} else if ctx.Err() == nil {
			s.Log.Error("cannot list the tables; keeping the last list", "error", err)
		}
		if time.Since(pruned) >= pruneEvery {
			if pruned = time.Now(); ctx.Err() == nil {
				if err := s.Auditor.Prune(ctx); err != nil {
					s.Log.Error("cannot prune audit runs", "error", err)
				}
			}
		}
		if !sleep(ctx, s.Interval) {
			return
		}
	}
}

// follow starts and stops loops until there is one for each target.
func (s *Scheduler) follow(ctx context.Context, loops *sync.WaitGroup, tables map[string]*watched, targets []audit.Target) {
	listed := map[string]bool{}
	for _, t := range targets {
		key := t.Address + "\x00" + t.Given.Flags[settings.Branch]
		if listed[key] = true; tables[key] != nil {
			tables[key].mu.Lock()
			tables[key].target = t
			tables[key].mu.Unlock()
			continue
		}
		own, stop := context.WithCancel(ctx)
		w := &watched{target: t, stop: stop}
		tables[key] = w
		loops.Go(func() { s.watch(own, w, key) })
	}
	for key, w := range tables {
		if !listed[key] {
			w.stop()
			delete(tables, key)
		}
	}
}

func (s *Scheduler) watch(ctx context.Context, w *watched, key string) {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(key))
	offset := time.Duration(hash.Sum64() % uint64(s.Interval))
	var lastError string
	for backoff := s.Interval; ; {
		w.mu.Lock()
		target := w.target
		w.mu.Unlock()
		result, err := s.audit(ctx, target)
		wait := s.Interval - time.Duration(time.Now().Add(-offset).UnixNano())%s.Interval
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			if err.Error() != lastError {
				s.Log.Error("audit failed", "table", result.Name, "error", err)
			}
			wait, backoff, lastError = backoff, max(s.Interval, min(2*backoff, longestBackoff)), err.Error()
		case lastError != "":
			s.Log.Info("audit recovered", "table", result.Name)
			backoff, lastError = s.Interval, ""
		}
		for _, warning := range result.Warnings {
			s.Log.Warn(warning, "table", result.Name)
		}
		if !sleep(ctx, wait) {
			return
		}
	}
}

func (s *Scheduler) audit(ctx context.Context, target audit.Target) (audit.Result, error) {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
		return s.Auditor.Audit(ctx, target, audit.Options{Unattended: true})
	case <-ctx.Done():
		return audit.Result{}, ctx.Err()
	}
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
