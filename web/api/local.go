package api

import (
	"context"
	"crypto/subtle"
	"errors"
	"io"
	"net/http"

	"github.com/tidemark-audit/tidemark/audit/service"
	"github.com/tidemark-audit/tidemark/queries/export"
)

// The routes below /api/local/ are how a command hands its work to the server that holds its
// database. They need that server's token, and are no part of the API.
const localPrefix = "/api/local/"

func (a *API) localRoutes() map[string]handler {
	return map[string]handler{
		"POST " + localPrefix + "check":    local(a, a.Service.Check),
		"POST " + localPrefix + "publish":  local(a, a.Service.Publish),
		"POST " + localPrefix + "finalize": local(a, a.Service.Finalize),
		"POST " + localPrefix + "silence":  local(a, a.Service.Silence),
	}
}

func (a *API) hasToken(r *http.Request) bool {
	return a.Token != "" && subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+a.Token)) == 1
}

func local[Request, Answer any](a *API, do func(context.Context, Request) (Answer, error)) handler {
	return func(w io.Writer, r *http.Request) (export.Format, error) {
		if !a.hasToken(r) {
			return "", statusError{http.StatusForbidden, errors.New("that cannot be done from afar: run the command on the server's machine, with its --db")}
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

// Finalize is service.Service.Finalize.
func (c *Client) Finalize(ctx context.Context, r service.FinalizeRequest) (service.Outcome, error) {
	return post[service.Outcome](ctx, c, localPrefix+"finalize", r)
}

// Silence is service.Service.Silence.
func (c *Client) Silence(ctx context.Context, r service.SilenceRequest) (string, error) {
	return post[string](ctx, c, localPrefix+"silence", r)
}
