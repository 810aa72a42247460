package api

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/klauspost/compress/gzhttp"

	"github.com/tidemark-audit/tidemark/audit/access"
	"github.com/tidemark-audit/tidemark/audit/service"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// The routes below /api/local/ are how a command hands its work to the server that holds its
// database. They need that server's token, and are no part of the API.
const localPrefix = "/api/local/"

func (a *API) localRoutes() map[string]handler {
	return map[string]handler{
		"POST " + localPrefix + "check":    local(a.Service.Check),
		"POST " + localPrefix + "publish":  local(a.Service.Publish),
		"POST " + localPrefix + "finalize": local(a.Service.Finalize),
		"POST " + localPrefix + "silence":  local(a.Service.Silence),
		"GET " + localPrefix + "alive":     local(func(context.Context, struct{}) (bool, error) { return true, nil }),
	}
}

var errNotOwner = statusError{http.StatusForbidden, errors.New("that cannot be done from afar: run the command on the server's machine, with its --db")}

// backup is too large to hold until it is whole.
func (a *API) backup(w http.ResponseWriter, r *http.Request) {
	if access.Of(r).Role < access.Owner {
		fail(w, errNotOwner)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set(gzhttp.HeaderNoCompression, "1")
	sent := &tracked{Writer: w}
	if err := a.Service.Backup(r.Context(), sent); err != nil && sent.begun {
		panic(http.ErrAbortHandler) // a cut connection, so that half a file does not pass for a whole one
	} else if err != nil {
		fail(w, err)
	}
}

type tracked struct {
	io.Writer
	begun bool
}

func (t *tracked) Write(p []byte) (int, error) {
	t.begun = true
	return t.Writer.Write(p)
}

func local[Request, Answer any](do func(context.Context, Request) (Answer, error)) handler {
	return func(w io.Writer, r *http.Request) (export.Format, error) {
		if access.Of(r).Role < access.Owner {
			return "", errNotOwner
		}
		var request Request
		if err := decode(r, &request); err != nil {
			return "", err
		}
		answer, err := do(r.Context(), request)
		return inJSON(w, answer, err)
	}
}

// Check is service.Service.Check.
func (c *Client) Check(ctx context.Context, r service.GateRequest) ([]service.Answer, error) {
	return post[[]service.Answer](ctx, c, localPrefix+"check", r)
}

// Publish is service.Service.Publish.
func (c *Client) Publish(ctx context.Context, r service.PublishRequest) ([]service.Outcome, error) {
	return post[[]service.Outcome](ctx, c, localPrefix+"publish", r)
}

// Backup is service.Service.Backup.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	return c.call(ctx, w, localPrefix+"backup", nil)
}
