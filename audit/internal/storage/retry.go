package storage

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/cenkalti/backoff/v5"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
)

// attempts is on top of the few that each cloud's client makes by itself.
const attempts = 6

type withStatus interface {
	error
	HTTPStatusCode() int
}

// StatusError gives an error the HTTP status that it amounts to.
type StatusError struct {
	Status int
	Err    error
}

func (e StatusError) Error() string { return e.Err.Error() }
func (e StatusError) Unwrap() error { return e.Err }

// HTTPStatusCode has the name that AWS's errors use.
func (e StatusError) HTTPStatusCode() int { return e.Status }

// Status returns the HTTP status behind an error, or 0.
func Status(err error) int {
	if e, ok := errors.AsType[withStatus](err); ok {
		return e.HTTPStatusCode()
	}
	if e, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return e.StatusCode
	}
	if e, ok := errors.AsType[*googleapi.Error](err); ok {
		return e.Code
	}
	return 0
}

// Retry calls fn, each time under a timeout, until it succeeds, is refused for
// good, or has failed too often. The waits between grow from 0.1 s to 3 s.
func Retry(ctx context.Context, timeout time.Duration, fn func(context.Context) error) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5, MaxInterval: 3 * time.Second}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		attempt, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		err := fn(attempt)
		status := Status(err)
		passing := status < 300 || status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
		if err != nil && (!passing || errors.Is(err, ErrTooLarge) || gcerrors.Code(err) == gcerrors.NotFound) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(attempts), backoff.WithMaxElapsedTime(2*timeout))
	return err
}
