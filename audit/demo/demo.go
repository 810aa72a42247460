// Package demo writes a small lake whose tables each tell a story, and keeps it alive.
package demo

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/sim"
)

const (
	// History is how far back the demo's tables reach.
	History = 14 * 24 * time.Hour

	pastStep = 30 * time.Minute // between the commits of the history

	// A lake that runs for days expires snapshots, as a real one does.
	keptSnapshots = 1000
)

// Lake is the demo's tables.
type Lake struct{ streams []*stream }

// Write creates the tables in a folder, with a history of that length that ends now.
func Write(ctx context.Context, folder string, now time.Time, history time.Duration) (*Lake, error) {
	end := chrono.FromMillis(now.UnixMilli())
	lake := &Lake{}
	group, ctx := errgroup.WithContext(ctx)
	for i, st := range stories {
		start := end.Add(-history)
		st.options.Batched, st.options.Seed, st.options.MergeAt = true, uint64(i), 30
		s := &stream{
			story: st, end: end, last: start, random: rand.New(rand.NewPCG(uint64(i), 1)),
			table: sim.Create(filepath.Join(folder, st.namespace, st.name), start, st.options),
		}
		lake.streams = append(lake.streams, s)
		group.Go(func() error {
			for at := start.Add(pastStep); at <= end && ctx.Err() == nil; at = at.Add(pastStep) {
				s.commit(at.Add(-time.Duration(s.random.IntN(20_000)) * time.Millisecond))
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			return s.table.Publish()
		})
	}
	return lake, group.Wait()
}

// Straggle has the healthy table's next commit bring rows that are hours late.
func (l *Lake) Straggle() {
	s := l.streams[0]
	for range 40 {
		s.nextID++
		row := sim.Row{ID: s.nextID, EventTime: s.last.Add(-3 * time.Hour), ChangedAt: s.last, Region: regions[0], Cents: 2500}
		s.waiting = append(s.waiting, delayed{row, s.last})
	}
}

// Commit gives each table the rows of the time since its last commit.
func (l *Lake) Commit(now time.Time) error {
	at := chrono.FromMillis(now.UnixMilli())
	for _, s := range l.streams {
		s.commit(at)
		if err := s.table.Publish(); err != nil {
			return err
		}
		if all := s.table.Snapshots(); len(all) > keptSnapshots+100 {
			s.table.Expire(at, all[len(all)-keptSnapshots])
		}
	}
	return nil
}
