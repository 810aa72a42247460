package queries

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"
)

// The limits on users' queries in a server.
const (
	MaxAnswerBytes = 128 << 20

	queryTimeout  = time.Minute
	queriesAtOnce = 2
)

// ErrBusy means that a query never got its turn.
var ErrBusy = errors.New("other queries kept the server busy: try again")

// Gate is the way of users' queries into a server's database, from the API and the page alike.
type Gate struct {
	db    *sql.DB
	turns chan struct{}
}

// NewGate returns the gate of a database.
func NewGate(db *sql.DB) *Gate { return &Gate{db, make(chan struct{}, queriesAtOnce)} }

// Run waits for a turn, and hands the query's result to read.
func (g *Gate) Run(ctx context.Context, query string, read func(*Result) error) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	select {
	case g.turns <- struct{}{}:
		defer func() { <-g.turns }()
	case <-ctx.Done():
		return ErrBusy
	}
	result, err := AdHoc(ctx, g.db, query)
	if err == nil {
		defer result.Close()
		err = read(result)
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("the query was stopped at the server's limit of %s", queryTimeout)
	}
	return err
}
