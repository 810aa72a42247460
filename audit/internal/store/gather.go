package store

import (
	"context"
	"database/sql"

	"github.com/tidemark-audit/tidemark/queries"
)

// gatheredAtOnce is how many commits one transaction moves, so that audits need not wait long.
const gatheredAtOnce = 50_000

// Gather stores each table's commits side by side, which keeps reading one
// table quick among many. store/scattered.sql says why.
func (s *Store) Gather(ctx context.Context) error {
	for moved := gatheredAtOnce; moved == gatheredAtOnce; {
		err := s.write(ctx, func(ctx context.Context) (err error) {
			if err = queries.Exec(ctx, s.writer, "store/scattered", sql.Named("limit", gatheredAtOnce)); err != nil {
				return err
			}
			if moved, err = queries.One[int](ctx, s.writer, "store/count_scattered"); err != nil || moved == 0 {
				return err
			}
			return queries.Exec(ctx, s.writer, "store/gather")
		})
		if err != nil {
			return err
		}
	}
	return nil
}
