// Package sandbox runs users' queries in other processes, which can be killed.
//
// DuckDB's limits hold for a whole instance, do not count strings and lists in
// the making, and cannot interrupt one long function call. So a query gets a
// process of its own, with no environment, on a read-only copy of the database.
package sandbox

import (
	"context"
	"database/sql"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/store"
	"github.com/tidemark-audit/tidemark/queries"
)

const (
	queriesAtOnce = 2
	drainFor      = 50 * time.Millisecond
	idleFor       = 5 * time.Minute // after which a worker is ended, to free its memory
)

// Sandbox is the workers of one store.
type Sandbox struct {
	store *store.Store
	turns chan struct{}

	mu    sync.Mutex
	slots [queriesAtOnce]slot // the first that is free is taken, so a second replica is made only if needed
}

type slot struct {
	busy    bool
	replica store.Replica
	worker  *worker
	idle    *time.Timer
}

// New starts no process yet.
func New(s *store.Store) *Sandbox {
	return &Sandbox{store: s, turns: make(chan struct{}, queriesAtOnce)}
}

// Run waits for a turn, and hands the query's result to read. An error says which limit cut it short, if one did.
func (s *Sandbox) Run(ctx context.Context, query string, limits queries.Limits, read func(*queries.Result) error) error {
	limits = limits.OrDefaults()
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-time.After(max(limits.Timeout, time.Minute)):
		return queries.ErrBusy
	case <-ctx.Done():
		return ctx.Err()
	}
	taken := s.take()
	defer s.give(taken)
	changed, err := s.store.Refresh(&taken.replica)
	if err != nil {
		return err
	}
	if taken.worker == nil {
		if taken.worker, err = startWorker(); err != nil {
			return fmt.Errorf("cannot start a process for the query: %w", err)
		}
	}
	sound, err := taken.worker.run(ctx, request{Path: taken.replica.Path, Changed: changed, Query: query, Limits: limits}, read)
	if !sound {
		taken.end()
	}
	return err
}

func (s *Sandbox) take() (free *slot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := 0; free == nil || free.busy; i++ {
		free = &s.slots[i]
	}
	if free.busy = true; free.idle != nil {
		free.idle.Stop()
	}
	return free
}

func (s *Sandbox) give(taken *slot) {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken.busy, taken.idle = false, time.AfterFunc(idleFor, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !taken.busy {
			taken.end()
		}
	})
}

func (t *slot) end() {
	if t.worker != nil {
		_ = t.worker.stop()
		t.worker = nil
	}
}

// Close ends the workers, once no query runs.
func (s *Sandbox) Close() {
	for range queriesAtOnce {
		s.turns <- struct{}{}
		defer func() { <-s.turns }()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.slots {
		if s.slots[i].end(); s.slots[i].idle != nil {
			s.slots[i].idle.Stop()
		}
	}
}

// worker is the parent's side of a process that runs serve.
type worker struct {
	process  *os.Process
	requests *gob.Encoder
	replies  *gob.Decoder
	stop     func() error // kills it, and tells how it ended
}

func startWorker() (*worker, error) {
	program, err := "/proc/self/exe", error(nil) // which an upgrade on disk does not change
	if runtime.GOOS != "linux" {
		if program, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	cmd := &exec.Cmd{Path: program, Args: []string{workerName}, Env: []string{}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setpgid: true}}
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, 5) // audits and pages come first
	return &worker{cmd.Process, gob.NewEncoder(in), gob.NewDecoder(out), sync.OnceValue(func() error {
		_ = cmd.Process.Kill()
		return cmd.Wait()
	})}, nil
}

// run reports whether the worker can take another query.
func (w *worker) run(caller context.Context, r request, read func(*queries.Result) error) (sound bool, _ error) {
	ctx, cancel := context.WithTimeout(caller, r.Limits.Timeout)
	defer cancel()
	spare := context.AfterFunc(ctx, func() { _ = w.process.Kill() })
	var last reply
	next := func() error {
		last = reply{}
		switch err := w.replies.Decode(&last); {
		case err == nil:
			return last.err(r.Limits)
		case caller.Err() != nil:
			return caller.Err()
		case ctx.Err() != nil:
			return fmt.Errorf("the query was stopped at the limit of %s: ask for less, or raise sql.timeout in the config", chrono.FormatDuration(r.Limits.Timeout))
		default:
			return w.explainEnd(r.Limits)
		}
	}
	_ = w.requests.Encode(r) // if it has ended, the reply tells why
	err := next()
	if err == nil {
		err = read(queries.NewResult(last.Columns, func(each func([]sql.NullString) error) (err error) {
			for err == nil {
				for i := 0; i < len(last.Rows) && err == nil; i++ {
					err = each(last.Rows[i])
				}
				if err != nil || last.Done {
					break
				}
				err = next()
			}
			return err
		}))
	}
	// A reader that has seen enough often leaves little, and that is quicker read than a process is started.
	soon := time.AfterFunc(drainFor, func() { _ = w.process.Kill() })
	for !last.Done && ctx.Err() == nil && next() == nil { //nolint:revive // next does the work
	}
	return soon.Stop() && spare() && last.Done && !last.OutOfMemory, err
}

func (w *worker) explainEnd(limits queries.Limits) error {
	err := w.stop()
	if ended, ok := errors.AsType[*exec.ExitError](err); ok && ended.ExitCode() == exitOutOfMemory {
		return reply{OutOfMemory: true}.err(limits)
	}
	return fmt.Errorf("the query's process ended unexpectedly: %w", err)
}

func (r reply) err(limits queries.Limits) error {
	switch {
	case r.OutOfMemory:
		return fmt.Errorf("the query was stopped at the limit of %s of memory: ask for less, or raise sql.memory in the config", humanize.Bytes(uint64(limits.Memory)))
	case r.Error != "":
		return errors.New(r.Error)
	default:
		return nil
	}
}
