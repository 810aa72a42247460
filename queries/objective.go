package queries

import "context"

// Objective is a row of the view "objectives", for a scope.
type Objective struct {
	Table, Objective, Target, Unit string
	Met, Missed, Unknown           int64
	MetShare                       *float64
}

// Objectives returns them by table.
func Objectives(ctx context.Context, db DB, scope Scope) ([]Objective, error) {
	return All[Objective](ctx, db, "read/objectives", scope.with()...)
}
