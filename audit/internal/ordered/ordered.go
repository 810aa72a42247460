// Package ordered runs a function over a stream in parallel and keeps the order.
package ordered

import (
	"context"
	"iter"
	"sync"
)

// Map yields fn's result for each item of in, in order, running up to workers
// calls at once and a bounded number ahead of the consumer. It ends after the
// first error, from in or from fn, and leaves no goroutine behind.
func Map[In, Out any](ctx context.Context, workers int, in iter.Seq2[In, error], fn func(context.Context, In) (Out, error)) iter.Seq2[Out, error] {
	type task struct {
		in   In
		out  Out
		err  error
		done chan struct{}
	}
	return func(yield func(Out, error) bool) {
		work, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()

		todo, inOrder := make(chan *task, 4*workers), make(chan *task, 4*workers)
		running.Go(func() {
			defer close(todo)
			defer close(inOrder)
			for item, err := range in {
				t := &task{in: item, err: err, done: make(chan struct{})}
				select {
				case inOrder <- t:
				case <-work.Done():
					return
				}
				if todo <- t; err != nil {
					return
				}
			}
		})
		for range workers {
			running.Go(func() {
				for t := range todo {
					if t.err == nil {
						t.err = work.Err()
					}
					if t.err == nil {
						t.out, t.err = fn(work, t.in)
					}
					close(t.done)
				}
			})
		}
		for t := range inOrder {
			if <-t.done; !yield(t.out, t.err) || t.err != nil {
				return
			}
		}
		if err := ctx.Err(); err != nil {
			var zero Out
			yield(zero, err)
		}
	}
}

// Each is a stream of the items of a slice.
func Each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}
