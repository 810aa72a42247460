package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// The parts of the benchmark that time a running server.

const (
	// nthDurationQuery takes an index among the runs that read one commit.
	nthDurationQuery = `
		SELECT duration_seconds
		FROM audit_runs
		WHERE commits_read = 1
		ORDER BY started_at
		LIMIT 1 OFFSET %d`

	// enoughRunsQuery has no row until there are so many runs.
	enoughRunsQuery = "SELECT count(*) AS runs FROM audit_runs HAVING runs >= %d"

	// secondRunsEndQuery gives seconds since 1970. It has no row until so many tables have had that run.
	// A third is left out: among a thousand tables, some have their daily turn just after the pass.
	secondRunsEndQuery = `
		SELECT max(epoch(started_at) + duration_seconds) AS ended
		FROM (FROM audit_runs QUALIFY row_number() OVER (PARTITION BY table_name ORDER BY started_at) = 2)
		HAVING count(*) = %d`

	// undisturbedFor is how long a pass is left alone. To ask for its end again and again would double its time.
	undisturbedFor = 15 * time.Second

	readyQuery = "SELECT 1 AS ready"
)

// nextCommit has a server audit one commit after another, and takes its word for how long each took.
func (b *bench) nextCommit(part string, lake dataset) error {
	first := b.auditing(lake.request())
	if err := b.race(first); err != nil {
		return err
	}
	medians, err := b.timeHeldBackCommits(lake)
	if err != nil {
		return err
	}
	for _, build := range b.builds() {
		if err := build.check(b.ctx, lake.ledger.Held[lake.shape.heldBack-1]); err != nil {
			return err
		}
	}
	took := medians[0]
	report(part, "one new commit takes %.1f%% of the first audit (%.0f ms; first %v)",
		100*took.over(first.median()), 1000*took.seconds, first.median())
	b.reportAgainst(part, aFirstAudit, first.medians())
	b.reportAgainst(part, "one new commit", medians)
	if lake.shape.upsert {
		return b.reportStore(part, lake)
	}
	return nil
}

// timeHeldBackCommits returns the median for each of the builds. Their servers run side by side and
// poll once a second, so their audits, which are far shorter than that, seldom overlap.
func (b *bench) timeHeldBackCommits(lake dataset) (medians []cost, err error) {
	var servers []*server
	defer func() {
		for _, running := range servers {
			err = errors.Join(err, running.stop())
		}
	}()
	for _, build := range b.builds() {
		started, err := build.serve(b.ctx, lake.folder, "1s")
		if err != nil {
			return nil, err
		}
		servers = append(servers, started)
		if _, err := started.await(b.ctx, readyQuery); err != nil {
			return nil, err
		}
	}
	costs := make([][]cost, len(servers))
	for commit := range lake.shape.heldBack {
		if err := lake.release(commit + 1); err != nil {
			return nil, err
		}
		for i, running := range servers {
			seconds, err := running.await(b.ctx, fmt.Sprintf(nthDurationQuery, commit))
			if err != nil {
				return nil, err
			}
			costs[i] = append(costs[i], cost{seconds: seconds})
		}
	}
	for _, ofServer := range costs {
		medians = append(medians, medianOf(ofServer))
	}
	return medians, nil
}

// fleet times the pass that a server makes over all its tables when it starts. Each build runs once, as it takes long.
func (b *bench) fleet(part string, lake dataset) error {
	var firstAudits, passes []cost
	for _, build := range b.builds() {
		took, err := build.firstAudit(b.ctx, lake.request())
		if err != nil {
			return err
		}
		firstAudits = append(firstAudits, took)
	}
	if err := lake.release(1); err != nil {
		return err
	}
	for _, build := range b.builds() {
		took, err := timeFirstPass(b.ctx, build, lake)
		if err != nil {
			return err
		}
		passes = append(passes, took)
	}
	seconds := passes[0].seconds
	report(part, "a pass takes %.0f%% of a minute (%.1f s; first audit %v)", 100*seconds/60, seconds, firstAudits[0])
	b.reportAgainst(part, aFirstAudit, firstAudits)
	b.reportAgainst(part, "a pass", passes)
	return nil
}

// timeFirstPass takes a database that has one run for each table, and waits for the second.
func timeFirstPass(ctx context.Context, build build, lake dataset) (cost, error) {
	began := time.Now()
	running, err := build.serve(ctx, lake.folder, "24h")
	if err != nil {
		return cost{}, err
	}
	time.Sleep(undisturbedFor)
	ended, err := running.await(ctx, fmt.Sprintf(secondRunsEndQuery, lake.shape.tables))
	took := cost{seconds: ended - float64(began.UnixMilli())/1000}
	if err := errors.Join(err, running.stop()); err != nil {
		return cost{}, err
	}
	return took, build.check(ctx, lake.ledger.Held[0])
}
