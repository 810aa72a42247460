package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/tidemark-audit/tidemark/queries"
)

// Clients that do not read must not pin a server's memory. Small answers are always sent.
const (
	maxHeldBytes = 4 * queries.MaxAnswerBytes
	smallBytes   = 1 << 20
	sendWithin   = 5 * time.Minute
)

var heldBytes atomic.Int64

// Answer holds what a server will send until it is whole, so that an error never passes for a short result.
type Answer struct {
	buffer bytes.Buffer
	held   atomic.Int64
	ended  context.Context
}

// NewAnswer counts towards the server's memory until its request ends.
func NewAnswer(request context.Context) *Answer {
	a := &Answer{ended: request}
	context.AfterFunc(request, a.release)
	return a
}

func (a *Answer) release() { heldBytes.Add(-a.held.Swap(0)) }

func (a *Answer) Write(p []byte) (int, error) {
	size := a.buffer.Len() + len(p)
	if size > queries.MaxAnswerBytes {
		return 0, fmt.Errorf("the result is larger than the server's limit of %d MB: ask for less", queries.MaxAnswerBytes>>20)
	}
	if size > smallBytes {
		all := heldBytes.Add(int64(len(p)))
		if a.held.Add(int64(len(p))); all > maxHeldBytes || a.ended.Err() != nil {
			a.release()
			return 0, errors.Join(queries.ErrBusy, a.ended.Err())
		}
	}
	return a.buffer.Write(p)
}

// Send writes it.
func (a *Answer) Send(w http.ResponseWriter) error {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(sendWithin))
	_, err := a.buffer.WriteTo(w)
	return err
}
