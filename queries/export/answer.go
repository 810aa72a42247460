package export

import (
	"bytes"
	"fmt"
	"io"

	"github.com/tidemark-audit/tidemark/queries"
)

// Answer holds what a server will send until it is whole, so that an error never passes for a short result.
type Answer struct{ buffer bytes.Buffer }

func (a *Answer) Write(p []byte) (int, error) {
	if a.buffer.Len()+len(p) > queries.MaxAnswerBytes {
		return 0, fmt.Errorf("the result is larger than the server's limit of %d MB: ask for less", queries.MaxAnswerBytes>>20)
	}
	return a.buffer.Write(p)
}

// WriteTo sends it.
func (a *Answer) WriteTo(w io.Writer) (int64, error) { return a.buffer.WriteTo(w) }
